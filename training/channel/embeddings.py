"""Contextual normalization (Göker 2018, 4.1): noisy words are found among a canonical word's CBOW neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from gensim.models import Word2Vec
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein

from ...normalizer.text import turkish

NEIGHBOURS = 100
_DIMENSIONS = 96
_MIN_COUNT = 4
_PASSAGE_LENGTH = 1000
_MIN_SIMILARITY = 0.3


@dataclass
class Embeddings:
    """Unit vectors, a row for each word."""

    rows: dict[str, int]
    vectors: NDArray[np.float32]

    def cosine(self, first: str, second: str) -> float:
        if first not in self.rows or second not in self.rows:
            return float("nan")
        return float(self.vectors[self.rows[first]] @ self.vectors[self.rows[second]])


@dataclass
class _Passages:
    forms: Sequence[str]
    stream: NDArray[np.int32]

    def __iter__(self) -> Iterator[list[str]]:
        for start in range(0, len(self.stream), _PASSAGE_LENGTH):
            yield [self.forms[index] for index in self.stream[start : start + _PASSAGE_LENGTH].tolist()]


def train_embeddings(forms: Sequence[str], stream: NDArray[np.int32], seed: int) -> Embeddings:
    if not len(stream) or np.bincount(stream).max() < _MIN_COUNT:
        return Embeddings({}, np.zeros((0, _DIMENSIONS), np.float32))
    # One worker, because more would make the result depend on thread timing.
    model = Word2Vec(
        _Passages(forms, stream),
        vector_size=_DIMENSIONS,
        window=3,
        min_count=_MIN_COUNT,
        epochs=6,
        seed=seed,
        workers=1,
    )
    # Rare words all lean one way; without centring, that is all their cosine would show.
    vectors = model.wv.vectors - model.wv.vectors.mean(axis=0)
    return Embeddings(dict(model.wv.key_to_index), vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def skeletons(word: str) -> tuple[str, str, str]:
    """The thesis's three: all consonants, those of the first five letters, and the first three."""
    word = turkish.fold(word)
    consonants = turkish.consonants(word)
    return consonants, turkish.consonants(word[:5]), consonants[:3]


def sim_costs(noisy: str, canonical: str) -> list[float]:
    """LCSR over the edit distance of each pair of skeletons. One is added to it, since it is often zero."""
    ratio = LCSseq.normalized_similarity(turkish.fold(noisy), turkish.fold(canonical))
    return [
        ratio / (1 + Levenshtein.distance(first, second))
        for first, second in zip(skeletons(noisy), skeletons(canonical), strict=True)
    ]


def similar_canonical_words(
    embeddings: Embeddings, canonical: Sequence[str], noisy: Sequence[str]
) -> dict[str, list[str]]:
    """The thesis's lexicon: for a noisy word, the canonical words that it is near and looks like, best first."""
    canonical = [word for word in canonical if word in embeddings.rows]
    noisy = [word for word in noisy if word in embeddings.rows]
    if not noisy:
        return {}
    noisy_vectors = embeddings.vectors[[embeddings.rows[word] for word in noisy]]
    count = min(NEIGHBOURS, len(noisy))
    found: dict[str, list[tuple[float, str]]] = {}
    for start in range(0, len(canonical), 512):
        words = canonical[start : start + 512]
        cosines = embeddings.vectors[[embeddings.rows[word] for word in words]] @ noisy_vectors.T
        nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
        for word, row, indexes in zip(words, cosines, nearest.tolist(), strict=True):
            for index in indexes:
                if LCSseq.normalized_similarity(noisy[index], word) > _MIN_SIMILARITY:
                    similarity = sum(sim_costs(noisy[index], word)) / 3
                    if similarity > _MIN_SIMILARITY:
                        found.setdefault(noisy[index], []).append((similarity * float(row[index]), word))
    return {form: [word for _, word in sorted(words, reverse=True)[:3]] for form, words in found.items()}
