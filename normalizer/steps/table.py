"""Every token that has been read, and its options, as rows of arrays. All that a word alone decides is done here."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Growing, Indices, Mask, Records, best_in_each, bits, has, starts_of
from ..bundle.lexicon import COST_STEP, LIKELY_NAME, MOST_STEPS, OPTION, Lexicon, Option, Trait, cost_of, count_steps
from ..candidate import Candidate, Kind
from ..text.hashing import WHOLE, Hasher, Part
from ..text.orthography import to_form
from ..text.shapes import Shape, shape_of
from .tokens import Draft, Habit, Signal, Token

# The sentence model knows a token by parts of its likeliest reading, and an option by parts of its own text.
TOKEN_PARTS = {
    "whole": WHOLE,
    "stem": Part(first=5),
    "root": Part(first=3),
    "ending": Part(last=2),
    "long_ending": Part(last=4),
    "before_clitic": Part(last=5, skipped=2),
}
OPTION_PARTS = {"whole": WHOLE, "stem": Part(first=4), "ending": Part(last=3)}
_hash_tokens = Hasher(list(TOKEN_PARTS.values()), folded=True)
_hash_options = Hasher(list(OPTION_PARTS.values()), folded=False)
# Words that are rarer than this share one hash for their whole, and are known by their other parts.
_COMMON = count_steps(12)
_NO_WORD, _WORD = Option(0, 0, _COMMON), int(Signal.WORD)

_SEEN_SIGNALS = Signal.NUMBER.bit_length()
_NUMBERS = ("capital", "count_steps", "cost")
OPTION_FEATURES = (
    *(f"trait {trait.name}" for trait in Trait),
    *(f"kind {kind.name}" for kind in Kind),
    *_NUMBERS,
    "chance",
    "flips_negation",
)
TOKEN_FEATURES = (
    *(f"best option's {name}" for name in OPTION_FEATURES),
    *(f"signal {signal.name}" for signal in list(Signal)[:_SEEN_SIGNALS]),
    *(f"shape {shape.name}" for shape in Shape),
    *(f"habit {habit.name}" for habit in Habit),
    "chance of keeping",
)
_ONE_OF_KINDS, _ONE_OF_SHAPES = np.eye(len(Kind), dtype=np.uint8), np.eye(len(Shape), dtype=np.uint8)
_PERCENT_OF_COST = (100 * np.exp(-COST_STEP * np.arange(MOST_STEPS + 1))).round().astype(np.uint8)

OPTION_ROW = np.dtype(
    [
        ("about", OPTION),
        ("hashes", "u4", len(OPTION_PARTS)),
        ("features", "u1", len(OPTION_FEATURES)),
        ("is_as_typed", "?"),
    ]
)
TOKEN_ROW = np.dtype(
    [
        ("first_option", "i4"),
        ("options", "i4"),
        ("habits", "u4"),
        ("hashes", "u4", len(TOKEN_PARTS)),
        ("signals", "u2"),
        # Of the form as it is, and of its likeliest option.
        ("own_traits", "u2"),
        ("traits", "u2"),
        ("capital", "u1"),
        ("shape", "u1"),
    ]
)

_SURE = cost_of(np.log(0.8))
_HABIT_OF_KIND = np.full(len(Kind), Habit.OTHER_NOISE, np.uint32)
_HABIT_OF_KIND[[Kind.KEEP, Kind.ADD_LETTERS]] = 0, Habit.LOST_LETTERS
_HABIT_OF_KIND[[Kind.SWAP_LETTERS, Kind.SPLIT]] = Habit.SWAPPED_LETTERS, Habit.JOINED_WORDS
# By a word's shape and its chance of a capital, in percent.
_COMMON_WORD, _NAME = slice(0, 10), slice(80, None)
_HABIT_OF_CASE = np.zeros((len(Shape), 101), np.uint32)
_HABIT_OF_CASE[Shape.LOWER, _NAME] = Habit.NAME_WITHOUT_CAPITAL
_HABIT_OF_CASE[Shape.TITLE, _COMMON_WORD] = Habit.STRAY_CAPITAL
_HABIT_OF_CASE[Shape.TITLE, _NAME] = Habit.NAME_WITH_CAPITAL
_HABIT_OF_CASE[Shape.UPPER, : _NAME.start] = Habit.SHOUTED

# Gives each token its vector, from its hashes and features.
Encoder = Callable[[NDArray[np.uint32], NDArray[np.uint8]], NDArray[np.integer]]


class Table:
    """A token's first option is to keep its form."""

    def __init__(self, lexicon: Lexicon, encode: Encoder, vector: np.dtype[np.void]) -> None:
        self._lexicon, self._encode = lexicon, encode
        # As plain tuples, which the garbage collector looks at only once.
        self._tokens: list[tuple[Any, ...]] = []
        self.option_texts: list[str] = []
        self._rows, self._options, self._vectors = Growing(TOKEN_ROW), Growing(OPTION_ROW), Growing(vector)

    @property
    def rows(self) -> Records:
        return self._rows.rows

    @property
    def options(self) -> Records:
        return self._options.rows

    @property
    def vectors(self) -> Records:
        return self._vectors.rows

    def token(self, row: int) -> Token:
        return Token._make(self._tokens[row])

    def add(self, known: Sequence[Token], ids: Sequence[int], drafts: Sequence[Draft]) -> range:
        """The rows of these tokens: first of those whose forms have these ids in the lexicon, then of the drafts."""
        blocks = [self._lexicon.options_of(np.array(ids), [token.form for token in known])] if known else []
        if drafts:
            blocks.append(self._options_of(drafts))
        first, tokens = len(self._tokens), [*known, *[token for token, _ in drafts]]
        if tokens:
            sizes, options, texts = zip(*blocks, strict=True)
            self._append(tokens, np.concatenate(sizes), np.concatenate(options, dtype=OPTION), list(chain(*texts)))
        return range(first, len(self._tokens))

    def _options_of(self, drafts: Sequence[Draft]) -> tuple[Indices, Records, list[str]]:
        sizes, options, texts = [], list[Option](), []
        for token, candidates in drafts:
            changes = [candidate for candidate in candidates if candidate.text != token.form]
            scores = [candidate.score for candidate in candidates if candidate.text == token.form]
            listed = [Candidate(token.form, max(scores, default=-MOST_STEPS if changes else 0.0)), *changes]
            if token.method == "merge" and changes:
                # Staying apart is an option of the second word, not of the pair.
                options += [_NO_WORD, *[self._lexicon.option(token.form, each, Kind.JOIN) for each in changes]]
            elif token.signals & _WORD or changes:
                options += [self._lexicon.option(token.form, candidate) for candidate in listed]
            else:
                options.append(_NO_WORD)
            sizes.append(len(listed))
            texts += [candidate.text for candidate in listed]
        return np.array(sizes), np.array(options, OPTION), texts

    def _append(self, tokens: list[Token], sizes: Indices, about: Records, texts: list[str]) -> None:
        keeps = starts_of(sizes)
        best = best_in_each(~about["cost"], keeps, np.arange(len(sizes)).repeat(sizes))
        features = np.column_stack(
            [
                bits(about["traits"], len(Trait)),
                _ONE_OF_KINDS[about["kind"]],
                *(about[name] for name in _NUMBERS),
                _PERCENT_OF_COST[about["cost"]],
                about["flips_negation"],
            ]
        )
        option_hashes, hashes = _hash_options(texts), _hash_tokens([texts[index] for index in best.tolist()])
        option_hashes[:, 0] *= (is_common := about["count_steps"] >= _COMMON)
        hashes[:, 0] *= is_common[best]
        _, typed, _, signals, habits, _ = zip(*tokens, strict=True)
        rows, own, likeliest = np.zeros(len(tokens), TOKEN_ROW), about.take(keeps), about.take(best)
        rows["first_option"], rows["options"], rows["hashes"] = keeps + self._options.size, sizes, hashes
        rows["signals"], rows["shape"] = signals, list(map(shape_of, typed))
        rows["own_traits"], rows["traits"], rows["capital"] = own["traits"], likeliest["traits"], likeliest["capital"]
        is_as_typed = about["kind"] == Kind.KEEP.value
        for index in has(rows["signals"], Signal.DOUBTFUL_I).nonzero()[0].tolist():
            # `ISI` is looked up as `isi`, yet `ısı` changes none of its letters.
            dotless, first = to_form(typed[index]), keeps.item(index)
            for option in range(first, first + sizes.item(index)):
                is_as_typed[option] |= texts[option] == dotless
        rows["habits"] = np.array(habits, np.uint32) | _habits(rows, likeliest, is_as_typed[best])
        columns = [
            features[best],
            bits(rows["signals"], _SEEN_SIGNALS),
            _ONE_OF_SHAPES[rows["shape"]],
            bits(rows["habits"], len(Habit)),
            _PERCENT_OF_COST[own["cost"]],
        ]
        vectors = self._encode(hashes, np.column_stack(columns))
        # Nothing is stored until nothing can fail, so the lists and arrays stay in step.
        options = self._options.claim(len(about))
        options["about"], options["hashes"], options["features"] = about, option_hashes, features
        options["is_as_typed"] = is_as_typed
        self._rows.claim(len(rows))[:] = rows
        self._vectors.claim(len(rows))[:] = vectors
        self._tokens += map(tuple, tokens)
        self.option_texts += texts


def _habits(rows: Records, likeliest: Records, is_as_typed: Mask) -> NDArray[np.uint32]:
    # A capital and an apostrophe together are the writer's word that this is a name, whatever its form mostly is.
    is_name = (rows["shape"] == Shape.TITLE.value) & (likeliest["kind"] == Kind.SWAP_LETTERS.value)
    own, kind = rows["own_traits"], likeliest["kind"] * ((likeliest["cost"] < _SURE) & ~is_as_typed & ~is_name)
    is_mended, is_ours = kind > 0, ~has(own, Trait.FOREIGN | Trait.SHARED | Trait.NEIGHBOURING)
    shown = {
        Habit.UNKNOWN_WORD: has(own, Trait.UNKNOWN) & ~has(rows["signals"], Signal.FIXED),
        Habit.TURKISH_WORD: is_ours & (is_mended | has(own, Trait.STANDARD) & (rows["capital"] < LIKELY_NAME)),
        Habit.FOREIGN_WORD: has(own, Trait.FOREIGN) & ~is_mended & ~has(rows["signals"], Signal.LONE_LETTER),
        Habit.NEIGHBOURING_WORD: has(own, Trait.NEIGHBOURING),
    }
    habits = _HABIT_OF_KIND[kind] | _HABIT_OF_CASE[rows["shape"], rows["capital"]]
    for habit, tokens in shown.items():
        habits |= tokens * np.uint32(habit)
    of_words: NDArray[np.uint32] = habits * has(rows["signals"], Signal.WORD)
    return of_words
