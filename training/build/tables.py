"""Writes the lexicon and the bigram model in the form that the library maps into memory."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import marisa_trie
import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

from ...normalizer import lexicon, turkish
from ...normalizer.bigrams import PAIR_COUNT_BITS, PAIR_COUNT_STRIDE, PAIR_MARK, PAIR_SPREAD
from ...normalizer.candidate import Candidate
from ...normalizer.lexicon import (
    BLOCK_BITS,
    COUNT_FLOOR,
    COUNT_STEP,
    ID_BITS,
    SCORE_SHIFT,
    SCORE_STEP,
    key_hash,
    shortened_keys,
)
from ..data.standard import Words
from ..data.traits import traits_of
from ..data.vocabulary import Vocabulary
from ..ranker.ranking import Entries
from .language_model import LanguageModel

_KEYED_WORDS = 300_000
_TYPO_WORDS = 170_000
_MOST_KEY_SLOTS = 3_400_000
_UNKNOWN_NAME_CHANCE = 90
_MOST_CANDIDATES = 6
_MOST_WORDS = 3
_SLOTS_PER_PAIR = 2.5


def write_table(folder: Path, name: str, table: object) -> None:
    (folder / f"{name}.json").write_bytes(orjson.dumps(table, option=orjson.OPT_SORT_KEYS))


def write_lexicon(
    folder: Path,
    vocabulary: Vocabulary,
    words: Words,
    foreign_odds: Mapping[str, float],
    entries: Entries,
    model: LanguageModel,
) -> None:
    def save(name: str, values: ArrayLike, dtype: type) -> None:
        np.save(folder / f"{name}.npy", np.asarray(values).astype(dtype))

    entries = {form: _storable(options) for form, options in entries.items()}
    targets = {candidate.text for candidates in entries.values() for candidate in candidates}
    keys = [*vocabulary.forms, *words.standard, *foreign_odds, *entries, *targets, *model.groups]
    # A single trie is larger than nested ones, and faster.
    trie = marisa_trie.Trie(keys, num_tries=1, cache_size=marisa_trie.HUGE_CACHE)
    if len(trie) >> ID_BITS:
        raise ValueError(f"the corpus has {len(trie):,} forms, and a bundle holds {1 << ID_BITS:,} at most")
    trie.save(str(folder / "forms.marisa"))
    forms = [trie.restore_key(index) for index in range(len(trie))]
    id_of = np.array([trie[form] for form in vocabulary.forms])

    def by_id(values: NDArray[np.generic], default: ArrayLike = 0) -> NDArray[np.float64]:
        spread = np.full(len(trie), default, np.float64)
        spread[id_of] = values
        return spread

    chances = by_id(100 * words.capital_chances, [_UNKNOWN_NAME_CHANCE * ("'" in form) for form in forms])
    ranked = [entries.get(form, []) for form in forms]
    sizes = np.array([len(options) for options in ranked])
    starts = np.cumsum(sizes) - sizes
    block_starts = starts[:: 1 << BLOCK_BITS]
    columns: list[ArrayLike] = [
        traits_of(forms, vocabulary, words, foreign_odds) + lexicon.ACRONYM * by_id(words.acronyms),
        np.where(chances > 10, chances // 5 * 5, chances),
        _count_steps(by_id(model.counts)),
        [model.group_of(form) for form in forms],
        starts - block_starts[np.arange(len(forms)) >> BLOCK_BITS],
        sizes,
    ]
    save("form_rows", np.column_stack(columns), np.uint8)
    save("candidate_blocks", block_starts, np.uint32)
    candidates = [candidate for options in ranked for candidate in options]
    packed = [
        min(255, round(-option.score / SCORE_STEP)) << SCORE_SHIFT | option.kind << ID_BITS | trie[option.text]
        for option in candidates
    ]
    save("candidates", packed, np.uint32)
    save("candidate_methods", [option.methods for option in candidates], np.uint16)
    save("group_gains", model.group_gains.ravel(), np.float32)
    save("pairs", _pair_slots(id_of[model.lefts], id_of[model.rights], model.pair_counts), np.uint16)
    save("keys", _key_slots(words.standard, trie), np.uint32)
    write_table(folder, "bigrams", {"log_total": math.log(model.counts.sum())})
    write_table(folder, "morphology", asdict(words.morphology))
    write_table(folder, "odd_spellings", vocabulary.odd_spellings)


def _storable(options: list[Candidate]) -> list[Candidate]:
    """A bundle holds no run of more than three words."""
    return [option for option in options if option.text.count(" ") < _MOST_WORDS][:_MOST_CANDIDATES]


def _count_steps(counts: NDArray[np.floating]) -> NDArray[np.int64]:
    steps: NDArray[np.int64] = (
        ((np.log(counts + 1e-9) - COUNT_FLOOR) / COUNT_STEP).round().clip(0, 255).astype(np.int64)
    )
    return steps


def _pair_slots(lefts: NDArray[np.int64], rights: NDArray[np.int64], counts: NDArray[np.float32]) -> NDArray[np.uint16]:
    """A hash table without probing: where two pairs meet, the commoner wins."""
    slots = np.zeros(int(_SLOTS_PER_PAIR * len(counts)) | 1, dtype=np.uint16)
    steps = (_count_steps(counts) + PAIR_COUNT_STRIDE // 2).clip(0, 255) // PAIR_COUNT_STRIDE
    order = np.argsort(-counts, kind="stable")
    places, winners = np.unique(((lefts * PAIR_SPREAD + rights) % len(slots))[order], return_index=True)
    slots[places] = ((lefts & PAIR_MARK) << PAIR_COUNT_BITS | steps)[order][winners]
    return slots


def _key_slots(standard: Mapping[str, float], trie: marisa_trie.Trie) -> NDArray[np.uint32]:
    """A hash table without probing: where two keys meet, the commoner word wins, and a whole key wins most."""
    common = sorted(standard, key=standard.__getitem__, reverse=True)[:_KEYED_WORDS]
    keys = [turkish.loose_key(word).encode() for word in common]
    slots = np.zeros(min(_MOST_KEY_SLOTS, 16 * len(common)) | 1, dtype=np.uint32)
    hashed = [(key_hash(key, False), word) for key, word in zip(keys, common, strict=True)]
    hashed += [
        (key_hash(shorter, True), word)
        for key, word in zip(keys[:_TYPO_WORDS], common, strict=False)
        if len(key) > 4
        for shorter in shortened_keys(key)
    ]
    for code, word in reversed(hashed):
        slots[code % len(slots)] = code >> ID_BITS << ID_BITS | trie[word]
    return slots
