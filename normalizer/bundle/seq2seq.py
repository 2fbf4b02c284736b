"""Runs the character seq2seq on words that the lexicon misses."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..text import alphabet
from .sessions import open_session

READINGS = 4
_MAX_BATCH = 64


class Readings(NamedTuple):
    """Log probabilities: of each reading, best first, and of the word being right as it is."""

    scores: dict[str, float]
    copy_score: float


def padded_width(word: str) -> int:
    """Padding depends on the word alone, so its readings never depend on its batch."""
    return (len(word) + 5) // 4 * 4


class Seq2Seq:
    def __init__(self, graph: bytes) -> None:
        self._session = open_session(graph)
        self._pieces = self._session.get_modelmeta().custom_metadata_map["pieces"].split("|")

    def read(self, words: Sequence[str], min_score: float = -6.0) -> dict[str, Readings]:
        by_width = defaultdict(list)
        for word in dict.fromkeys(words):
            by_width[padded_width(word)].append(word)
        readings = {}
        for width, group in by_width.items():
            for start in range(0, len(group), _MAX_BATCH):
                batch = group[start : start + _MAX_BATCH]
                slots, scores = self._session.run(None, {"symbols": alphabet.encode_words(batch, width)})
                rows, size = slots.tobytes().decode("latin-1"), slots.shape[2]
                for index, (word, (*chances, copy_score)) in enumerate(zip(batch, scores.tolist(), strict=True)):
                    found: dict[str, float] = {}
                    for row, score in enumerate(chances, index * READINGS):
                        if score < min_score:
                            break
                        if text := " ".join(rows[row * size : (row + 1) * size].translate(self._pieces).split()):
                            found.setdefault(text, score)
                    readings[word] = Readings(found, copy_score)
        return readings
