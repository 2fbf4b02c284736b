"""What the sentence model is asked about a batch: the tokens that have something to decide, and their options."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Mask, Records, bits, has, ranges, starts_of
from ..bundle.lexicon import Trait
from ..result import Case
from ..text.shapes import Shape
from .batch import Reading
from .joins import NO_JOIN
from .table import OPTION_FEATURES, OPTION_PARTS, TOKEN_FEATURES, TOKEN_PARTS
from .tokens import Habit, Signal

# The model sees these neighbours one by one, and then the clause's last word, which in Turkish is its verb.
NEIGHBOURS = (-3, -2, -1, 0, 1, 2, 3)
SLOTS = len(NEIGHBOURS) + 1
_SLOT = {offset: slot for slot, offset in enumerate(NEIGHBOURS)} | {"verb": SLOTS - 1}
# It also sees the sum of this many tokens on each side.
REACH = 10
# A weight is learned for each of these pairs: a part of an option, and a part of a neighbour.
PAIRS = (
    ("whole", -1, "whole"),
    ("whole", 1, "whole"),
    ("stem", -1, "stem"),
    ("stem", 1, "stem"),
    ("stem", -2, "stem"),
    ("stem", 2, "stem"),
    ("ending", 1, "whole"),
    ("ending", "verb", "stem"),
)
HASH_BITS, PAIR_BITS = 17, 21
_HABITS = [f"{habit.name}, elsewhere in the post" for habit in Habit]
_PLACES = (
    "starts a sentence",
    "follows a sentence's start",
    "may join the word before",
    "shouted share",
    "foreign share",
)
SITUATION_FEATURES = (*_HABITS, *_PLACES)
AGREEMENT_FEATURES = ("differs from the word before in backness", "differs from the word before in rounding")
FEATURES = {
    "token parts": list(TOKEN_PARTS),
    "token": list(TOKEN_FEATURES),
    "neighbours": [*map(str, _SLOT), f"{REACH} before", f"{REACH} after"],
    "situation": list(SITUATION_FEATURES),
    "option parts": list(OPTION_PARTS),
    "option": [*OPTION_FEATURES, *AGREEMENT_FEATURES],
    "pairs": [" ".join(map(str, pair)) for pair in PAIRS],
}

# A word in lower case is looked at from this chance of a capital on, in percent.
_MAY_NEED_CAPITAL = 3
_OTHERWISE_CASED = Trait.ACRONYM | Trait.ODDLY_SPELLED
_OFFSETS = np.array([*NEIGHBOURS, 0])
_OPTION_PARTS = [list(OPTION_PARTS).index(part) for part, _, _ in PAIRS]
_PAIR_SLOTS = [_SLOT[slot] for _, slot, _ in PAIRS]
_NEIGHBOUR_PARTS = np.array([list(TOKEN_PARTS).index(part) for _, _, part in PAIRS])
# Odd, and another for each pair, so that pairs do not share their weights.
_MIXERS = np.arange(1, 2 * len(PAIRS), 2, dtype=np.uint32) * np.uint32(0x9E3779B1)
_WORDS, _SHOUTED, _FOREIGN = (list(Habit).index(habit) for habit in (Habit.WORD, Habit.SHOUTED, Habit.FOREIGN_WORD))
_HARMONY_COLUMNS = slice(Trait.BACK.bit_length() - 1, Trait.ROUNDED.bit_length())


class Inputs(NamedTuple):
    """The graph's inputs, beside the tokens' vectors. A token past the last stands for the edge of a post."""

    # For each question: the token in each slot; the start, middle and end of its surroundings; its situation.
    slots: Indices
    surroundings: Indices
    situations: NDArray[np.float32]
    # For each option: its question, and what is known of it.
    owners: Indices
    option_hashes: NDArray[np.int32]
    option_features: NDArray[np.uint8]
    pairs: NDArray[np.int32]


class Questions(NamedTuple):
    """A question's options are to keep its token, then the token's changes, then joins with the token before."""

    tokens: Indices
    first_options: Indices
    # For each option: its row in the table, what it is, and whether it leaves the writer's letters as they are.
    option_rows: Indices
    options: Records
    is_as_typed: Mask
    inputs: Inputs


def table_rows(hashes: NDArray[np.uint32], size_bits: int = HASH_BITS) -> NDArray[np.int32]:
    return (hashes >> (8 * hashes.itemsize - size_bits)).view(np.int32)


def undecided(reading: Reading, joins: Indices, case: Case) -> Indices:
    tokens, first = reading.tokens, reading.starts_sentence & (case == "restore")
    may_be_name = (tokens["capital"] >= _MAY_NEED_CAPITAL) | has(tokens["traits"], Trait.LISTED_NAME)
    is_plain = np.where(first, tokens["shape"] == Shape.TITLE.value, (tokens["shape"] == 0) & ~may_be_name)
    is_plain &= ~(may_be_name & has(tokens["traits"], _OTHERWISE_CASED))
    is_open = ~is_plain | (tokens["options"] > 1) | (joins != NO_JOIN) | has(reading.signals, Signal.ALTERED)
    is_open &= reading.signals & (Signal.WORD | Signal.FIXED).value == Signal.WORD.value
    return np.flatnonzero(is_open & ~reading.is_foreign[reading.posts])


def ask(reading: Reading, joins: Indices, asked: Indices) -> Questions:
    tokens, table, joins = reading.tokens, reading.table, joins[asked]
    own, joined, has_join = tokens.take(asked), table.rows.take(joins), joins != NO_JOIN
    firsts = np.column_stack([own["first_option"], joined["first_option"] + 1])
    sizes = np.column_stack([own["options"], (joined["options"] - 1) * has_join])
    option_rows, totals = ranges(firsts.ravel(), sizes.ravel()), sizes[:, 0] + sizes[:, 1]
    options, owners = table.options.take(option_rows), np.arange(len(asked)).repeat(totals)

    posts = reading.posts[asked]
    start, end = reading.bounds[posts], reading.bounds[posts + 1]
    clause_ends = np.append(
        has(reading.signals, Signal.ENDS_SENTENCE | Signal.PASSED_OVER | Signal.PAUSE), True
    ).nonzero()[0]
    slots = asked[:, None] + _OFFSETS
    slots[(slots < start[:, None]) | (slots >= end[:, None])] = len(tokens)
    slots[:, -1] = np.minimum(clause_ends[clause_ends.searchsorted(asked)], end) - 1
    surroundings = np.column_stack([np.maximum(asked - REACH, start), asked, np.minimum(asked + 1 + REACH, end)])

    counts = reading.count_elsewhere(asked).astype(np.float32)
    shares = counts[:, [_SHOUTED, _FOREIGN]] / (counts[:, [_WORDS]] + 1)
    follows_start = reading.starts_sentence[asked - 1] & (asked > start)
    situations = np.column_stack(
        [counts / (counts + 2), reading.starts_sentence[asked], follows_start, has_join, shares]
    )

    hashes = np.concatenate([tokens["hashes"], np.ones((1, len(TOKEN_PARTS)), np.uint32)])
    neighbours = hashes.take(slots[:, _PAIR_SLOTS] * len(TOKEN_PARTS) + _NEIGHBOUR_PARTS) * _MIXERS
    pairs = (options["hashes"][:, _OPTION_PARTS] ^ neighbours[owners]) * _MIXERS
    before = (tokens["traits"][asked - 1] * (asked > start))[owners]
    agreement = bits(options["about"]["traits"] ^ before, len(Trait))[:, _HARMONY_COLUMNS]
    features = np.concatenate([options["features"], agreement], axis=1)
    inputs = Inputs(
        slots, surroundings, situations, owners, table_rows(options["hashes"]), features, table_rows(pairs, PAIR_BITS)
    )
    return Questions(asked, starts_of(totals), option_rows, options["about"], options["is_as_typed"], inputs)
