"""The word bigram model, counted on the corpus after the lexicon has cleaned its user text."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...normalizer.lexicon import MARKERS, stand_ins
from ..data.corpus import ASCII_KEYS, USER_REGISTERS
from ..data.pair_counts import PairCounts
from ..data.vocabulary import REGISTER_WEIGHTS, Vocabulary
from ..ranker.ranking import Entries
from .groups import group_words

_GROUPED_WORDS = 25_000
_MIN_WORDS_PER_ENDING = 25
_MOST_PAIRS = 1_700_000
_SURE = math.log(0.85)
_DOUBTFUL, _NOTHING = -1, -2


@dataclass
class LanguageModel:
    """Words are the vocabulary's ids. `groups` holds the common words, and the endings that stand in for the rest."""

    counts: NDArray[np.float64]
    lefts: NDArray[np.int64]
    rights: NDArray[np.int64]
    pair_counts: NDArray[np.float32]
    groups: dict[str, int]
    group_gains: NDArray[np.float32]

    def group_of(self, word: str) -> int:
        return self.groups[_representative(word, self.groups)]


def _representative(word: str, known: dict[str, int]) -> str:
    return word if word in known else next(ending for ending in stand_ins(word) if ending in known)


def train_language_model(vocabulary: Vocabulary, entries: Entries) -> LanguageModel:
    streams = [
        _cleaned(stream, vocabulary, entries, register == ASCII_KEYS) if register in USER_REGISTERS else stream
        for register, stream in enumerate(vocabulary.streams)
    ]
    pairs = PairCounts(streams, REGISTER_WEIGHTS.tolist())
    lefts, rights = pairs.lefts, pairs.rights
    counts = np.bincount(lefts, pairs.counts, len(vocabulary.forms)).astype(np.float64)
    common = [*MARKERS, *(vocabulary.forms[index] for index in np.argsort(-counts, kind="stable")[:_GROUPED_WORDS])]
    endings = Counter(ending for index in np.flatnonzero(counts) for ending in stand_ins(vocabulary.forms[index]))
    usual_endings = [ending for ending, words in endings.items() if words >= _MIN_WORDS_PER_ENDING]
    rows = {word: row for row, word in enumerate(dict.fromkeys([*common, "~", "~'", *usual_endings]))}
    row_of = np.array([rows[_representative(form, rows)] for form in vocabulary.forms])
    matrix = sparse.csr_array(
        (pairs.counts.astype(np.float64), (row_of[lefts], row_of[rights])), (len(rows), len(rows))
    )
    groups, gains = group_words(matrix, len(MARKERS))
    kept = np.argsort(-pairs.counts, kind="stable")[:_MOST_PAIRS]
    return LanguageModel(
        counts, lefts[kept], rights[kept], pairs.counts[kept], dict(zip(rows, groups.tolist(), strict=True)), gains
    )


def _cleaned(stream: NDArray[np.int32], vocabulary: Vocabulary, entries: Entries, wary: bool) -> NDArray[np.int32]:
    """Sure corrections are made. Doubtful words are left out, so that their noise does not pass for usage."""
    becomes = np.full((len(vocabulary.forms), 2), _NOTHING, dtype=np.int32)
    becomes[:, 0] = np.arange(len(vocabulary.forms))
    for form, (best, *_) in entries.items():
        if form in vocabulary.ids:
            words = [vocabulary.ids.get(word, _DOUBTFUL) for word in best.text.split(" ")]
            if (best.score < _SURE and (best.kind or wary)) or len(words) > 2:
                words = [_DOUBTFUL]
            becomes[vocabulary.ids[form], : len(words)] = words
    cleaned = becomes[stream].ravel()
    return np.compress(cleaned != _NOTHING, cleaned)
