"""Harm costs more than a miss, so some changes need stronger evidence than the model's odds alone would ask."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, best_in_each, has
from ..bundle.lexicon import COST_STEP, LIKELY_NAME, Trait, cost_of
from ..candidate import Kind
from ..text.shapes import Shape
from .batch import Reading
from .questions import Questions
from .tokens import Habit, Signal


@dataclass(frozen=True)
class Caution:
    """What each sort of change must overcome, in nats. One nat asks for odds 2.7 times as high."""

    # `gormdum` as `gördüm`.
    flipping_negation: float = 3.0
    # `got` as `göt`.
    making_obscenity: float = 1.5
    # Any change to a real word or a name, where the rest of the post has no sign of haste.
    changing_careful_text: float = 3.0
    respacing_careful_text: float = 1.5
    recasing_careful_text: float = 3.0
    # A word of another language, or a name's suffix on one.
    changing_foreign_word: float = 1.0
    # These are for a capital inside a sentence, unless the post is careless with capitals: `Şok marketten`.
    respelling_name: float = 0.7
    lowering_name: float = 2.0
    # The same, beside those, for a listed brand, ticker or acronym: `SISE`, `VAR`, `Getir`.
    changing_listed_name: float = 5.0
    # `Sayın Bakanım` for `sayın bakanım`. News capitalizes such words far more than posts need.
    capitalizing_common_word: float = 0.3
    # This is no price but a share: of a respelling's own cost. The sentence model has met slang mostly as made-up
    # slips, and the word's ranker has met it as it is typed.
    share_of_prior: float = 1.0


CAUTION = Caution()

_HASTE = (
    Habit.LOST_LETTERS
    | Habit.SWAPPED_LETTERS
    | Habit.JOINED_WORDS
    | Habit.OTHER_NOISE
    | Habit.START_WITHOUT_CAPITAL
    | Habit.NAME_WITHOUT_CAPITAL
)
# Habits times this count each of these.
_SIGNS = (_HASTE, Habit.SHOUTED | Habit.STRAY_CAPITAL, Habit.TURKISH_LETTERS, Habit.WORD)
_SIGNS_OF_HABITS = np.array([[habit in sign for sign in _SIGNS] for habit in Habit], np.int32)
# A post is careless with capitals from this many needless ones on, if it is hasty too or they are this share of it.
_NEEDLESS_CAPITALS, _NEEDLESS_SHARE = 2, 0.4
_ALL_BUT_SURE = cost_of(math.log(0.95))
_LOWER, _TITLE, _UPPER, _ = map(int, Shape)
_IS_RESPELLING = np.isin(list(Kind), [Kind.UNSTRETCH, Kind.EXPAND, Kind.RESPELL, Kind.SPLIT])


class Stakes:
    """What each question's word is, and how carefully its post was written."""

    def __init__(self, reading: Reading, questions: Questions) -> None:
        asked, self._questions = questions.tokens, questions
        haste, capitals, lettered, words = (reading.count_elsewhere(asked) @ _SIGNS_OF_HABITS).T
        shapes, is_first = reading.tokens["shape"][asked], reading.starts_sentence[asked]
        own, before = questions.options.take(questions.first_options), reading.tokens.take(asked - 1)
        follows = asked > reading.bounds[reading.posts[asked]]
        self._typed_traits = traits = own["traits"]
        self._has_turkish_letters = lettered > 0

        believes_capitals = (capitals < _NEEDLESS_CAPITALS) | (haste == 0) & (capitals < _NEEDLESS_SHARE * words)
        self._is_name = believes_capitals & (shapes > is_first * _TITLE)
        self._is_listed = self._is_name & has(traits, Trait.LISTED_NAME)
        # `GALATASARAY` is a listed name too, but one that is shouted.
        self._has_own_case = self._is_listed & ((own["capital"] < LIKELY_NAME) | has(traits, Trait.ACRONYM))

        is_word = has(traits, Trait.STANDARD | Trait.VALID)
        # The capitals of `GOT` or of key-mashing are the writer's own.
        is_strange = has(traits, Trait.UNKNOWN | Trait.FOREIGN | Trait.SHARED) & ~has(traits, Trait.VALID)
        self._has_own_case |= believes_capitals & (shapes == _UPPER) & is_strange
        self._is_common = has(reading.tokens["traits"][asked], Trait.VALID) & (shapes == _LOWER) & ~is_first
        costs = questions.options["cost"]
        likeliest = questions.options.take(best_in_each(~costs, questions.first_options, questions.inputs.owners))
        self._least_costs = likeliest["cost"]
        self._is_noise = ~is_word & _IS_RESPELLING[likeliest["kind"]]

        looks_right = is_word | (shapes != _LOWER)
        self._is_careful = (
            (haste == 0) & believes_capitals & looks_right & ~has(reading.signals[asked], Signal.PARTICLE)
        )
        self._opens_post = is_first & ~(follows & has(before["signals"], Signal.ENDS_SENTENCE))
        is_suffix = follows & has(traits, Trait.LOOSE_SUFFIX)
        self._is_foreign = has(traits | before["own_traits"] * is_suffix, Trait.FOREIGN)

    def spelling_costs(self) -> NDArray[np.float32]:
        """For each option."""
        options, owners = self._questions.options, self._questions.inputs.owners
        kinds = options["kind"]
        is_spacing = (kinds == Kind.SPLIT.value) | (kinds == Kind.JOIN.value)
        # A careful writer may have no Turkish keys.
        is_unexpected = self._is_careful[owners] & (
            self._has_turkish_letters[owners] | (kinds != Kind.ADD_LETTERS.value)
        )
        # Or may not know that `uluslar arası` is one word.
        is_unexpected &= ~is_spacing | (options["cost"] > _ALL_BUT_SURE)
        costs = is_unexpected * np.where(is_spacing, CAUTION.respacing_careful_text, CAUTION.changing_careful_text)
        costs += CAUTION.changing_foreign_word * self._is_foreign[owners]
        of_common_word = CAUTION.respelling_name * self._is_name + CAUTION.changing_listed_name * self._is_listed
        costs += of_common_word[owners] * (options["capital"] < LIKELY_NAME)
        costs += CAUTION.flipping_negation * options["flips_negation"]
        costs += CAUTION.making_obscenity * has(options["traits"] & ~self._typed_traits[owners], Trait.OBSCENE)
        costs *= ~self._questions.is_as_typed
        costs += (
            CAUTION.share_of_prior * self._is_noise[owners] * (options["cost"] - self._least_costs[owners]) * COST_STEP
        )
        in_nats: NDArray[np.float32] = costs.astype(np.float32)
        return in_nats

    def lowering_costs(self) -> NDArray[np.float64]:
        """For each question, of lower case beside the other shapes."""
        costs: NDArray[np.float64] = (
            CAUTION.lowering_name * self._is_name - CAUTION.capitalizing_common_word * self._is_common
        )
        return costs

    def recasing_costs(self, chosen: Indices) -> NDArray[np.float64]:
        """For each question, of any shape but the writer's."""
        costs: NDArray[np.float64] = CAUTION.recasing_careful_text * (self._is_careful & ~self._opens_post)
        costs += CAUTION.changing_listed_name * self._has_own_case
        costs *= self._questions.is_as_typed[chosen]
        return costs
