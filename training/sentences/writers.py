"""Imagined writers. Each has habits that hold through a post, which is how the model learns to read them."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from ..channel.noise import NoiseSampler

Choice = TypeVar("Choice")
Shares = Mapping[Choice, float]


class Capitals(Enum):
    RIGHT = auto()
    NONE = auto()
    # As a phone gives them.
    FIRST_WORD = auto()
    SOME_NAMES = auto()
    STRAY = auto()
    EVERY_WORD = auto()
    SOME_SHOUTED = auto()
    ALL_SHOUTED = auto()


@dataclass(frozen=True, slots=True)
class Writer:
    """Each rate is the share of the words that could have that fault which do. The defaults make no mistake."""

    keyboard: dict[int, int] | None = None
    keyboard_rate: float = 0
    slip_rate: float = 0
    joined_clitic_rate: float = 0
    joined_question_rate: float = 0
    loose_suffix_rate: float = 0
    lost_apostrophe_rate: float = 0
    lost_comma_rate: float = 0
    capitals: Capitals = Capitals.RIGHT
    is_chatty: bool = False


@dataclass(frozen=True)
class Crowd:
    """How many writers in a hundred have each value of each habit."""

    is_flawless: Shares[bool]
    keyboard_rates: Shares[float]
    joined_rates: Shares[float]
    loose_rates: Shares[float]
    capitals: Shares[Capitals]

    def imagine(self, noise: NoiseSampler) -> Writer:
        chance = noise.chance
        if _pick(chance, self.is_flawless):
            return Writer()
        joined = _pick(chance, self.joined_rates)
        return Writer(
            keyboard=noise.keyboard(),
            keyboard_rate=_pick(chance, self.keyboard_rates),
            slip_rate=_pick(chance, _SLIP_RATES),
            joined_clitic_rate=joined,
            joined_question_rate=joined and _pick(chance, self.joined_rates),
            loose_suffix_rate=_pick(chance, self.loose_rates),
            lost_apostrophe_rate=_pick(chance, _APOSTROPHE_RATES),
            lost_comma_rate=_pick(chance, _COMMA_RATES),
            capitals=_pick(chance, self.capitals),
            is_chatty=_pick(chance, _CHATTY),
        )


_SLIP_RATES = {0: 55, 0.04: 23, 0.1: 15, 0.25: 7}
_APOSTROPHE_RATES = {0: 50, 1: 40, 0.5: 10}
_COMMA_RATES = {0: 55, 1: 45}
_CHATTY = {True: 25, False: 75}

# About as people write, for the last of the training.
TYPICAL = Crowd(
    is_flawless={True: 20, False: 80},
    keyboard_rates={0: 42, 1: 48, 0.5: 10},
    joined_rates={0: 42, 1: 43, 0.6: 15},
    loose_rates={0: 76, 0.3: 14, 0.8: 10},
    capitals=dict(zip(Capitals, (38, 27, 17, 8, 4, 1.5, 1.5, 3), strict=True)),
)
# A fault that is not made teaches nothing about the language, so the first training has more of them.
CARELESS = Crowd(
    is_flawless={True: 6, False: 94},
    keyboard_rates={0: 18, 1: 77, 0.5: 5},
    joined_rates={0: 24, 1: 68, 0.6: 8},
    loose_rates={0: 72, 0.3: 8, 0.8: 20},
    capitals=dict(zip(Capitals, (20, 47, 20, 4, 3, 2, 1, 3), strict=True)),
)


def _pick(chance: random.Random, shares: Shares[Choice]) -> Choice:
    roll = 100 * chance.random()
    for value, share in shares.items():
        if (roll := roll - share) < 0:
            return value
    raise ValueError("the shares add up to less than a hundred")
