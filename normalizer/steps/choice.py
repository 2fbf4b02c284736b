"""From the model's scores to decisions. Harm costs more than a miss, so some changes need stronger evidence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Records, best_in_each, has
from ..bundle.lexicon import Trait
from ..candidate import Kind, Source
from ..result import Case
from ..text.shapes import Shape
from .batch import Reading
from .questions import Questions
from .tokens import Habit


@dataclass(frozen=True)
class Caution:
    """What each sort of change must overcome, in nats. One nat asks for odds 2.7 times as high."""

    # `gormdum` as `gördüm`.
    flipping_negation: float = 3.0
    # `GOT` as `göt`.
    making_obscenity: float = 1.5
    # `SISE` as `şişe`, where the writer is not shouting.
    respelling_name: float = 1.0
    # `Şok marketten` as `şok marketten`, where the writer is not shouting.
    lowering_capital: float = 0.5


CAUTION = Caution()
# No edit of the model's is certain.
_SUREST = 0.999
_DIGITS = 3
_PROHIBITIVE = 1e4
_SHOUTED_WORDS = 2
_LIKELY_NAME = 50
_ALL_SOURCES = ~Source(0)


class Choices(NamedTuple):
    """For each question: the chosen option's index, the shape to give it, and the confidence in what that changes."""

    options: Indices
    shapes: NDArray[np.integer]
    confidences: NDArray[np.float64]
    # For each option.
    chances: NDArray[np.float32]


@dataclass(frozen=True)
class Chooser:
    case: Case
    min_confidence: float
    sources: Source

    def choose(self, reading: Reading, questions: Questions, scores: NDArray[np.float32]) -> Choices:
        options, keeps, owners = questions.options, questions.first_options, questions.inputs.owners
        is_calm = reading.count(Habit.SHOUTED)[reading.posts] < _SHOUTED_WORDS
        shapes = reading.tokens["shape"]
        is_name = is_calm & (shapes > reading.starts_sentence * Shape.TITLE.value)
        totals = scores[:, 0] - self._costs(
            options, options["traits"][keeps][owners], is_name[questions.tokens][owners]
        )
        best = best_in_each(totals, keeps, owners)
        # "None of these" scores zero.
        top = np.maximum(totals[best], 0)
        odds = np.exp(totals - top[owners])
        chances = odds / (np.add.reduceat(odds, keeps) + np.exp(-top))[owners]
        chosen = np.where(_rounded(chances[best]) >= self.min_confidence, best, keeps)
        spelling = _rounded(chances[chosen])
        # A join takes its capitals from its first word.
        heads = questions.tokens - (options["kind"][chosen] == Kind.JOIN.value)
        if self.case != "restore":
            # Lowering is what was asked for, and is never in doubt.
            spelling[(chosen == keeps) & (self.case == "lower")] = 1
            return Choices(chosen, shapes[heads] * (self.case == "keep"), spelling, chances)

        shape_scores = scores[chosen, 1:]
        shape_scores[:, Shape.LOWER] -= CAUTION.lowering_capital * is_name[heads]
        shape_odds = np.exp(shape_scores - shape_scores.max(axis=1, keepdims=True))
        both = _rounded(np.where(chosen == keeps, 1, spelling) / shape_odds.sum(axis=1))
        wanted = shape_scores.argmax(axis=1)
        is_recased = (wanted != shapes[heads]) & (both >= self.min_confidence)
        return Choices(
            chosen, np.where(is_recased, wanted, shapes[heads]), np.where(is_recased, both, spelling), chances
        )

    def _costs(
        self, options: Records, typed_traits: NDArray[np.uint16], is_name: NDArray[np.bool_]
    ) -> NDArray[np.float32]:
        is_change = options["kind"] != Kind.KEEP.value
        costs: NDArray[np.float32] = options["flips_negation"] * np.float32(CAUTION.flipping_negation)
        costs += has(options["traits"] & ~typed_traits, Trait.OBSCENE) * np.float32(CAUTION.making_obscenity)
        is_common_word = options["capital"] < _LIKELY_NAME
        costs += (is_change & is_name & is_common_word) * np.float32(CAUTION.respelling_name)
        if self.sources != _ALL_SOURCES:
            costs[is_change & ~has(options["sources"], self.sources)] = _PROHIBITIVE
        return costs


def _rounded(chances: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.minimum(chances.astype(np.float64).round(_DIGITS), _SUREST)
