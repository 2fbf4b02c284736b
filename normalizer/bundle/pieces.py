"""Stems and suffix chains, found by their letters or by those letters with one slip."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Records, ranges
from ..text import turkish
from .manifest import read_array, read_table, write_table

# `joints` has a bit for every kind of joint that the piece fits, as in `Morphology`. `weight` is in nats.
PIECE = np.dtype([("joints", "u8"), ("weight", "f2"), ("start", "u4"), ("length", "u1")])
# A key's first letter says what it finds.
STEM, CHAIN, NEAR_STEM, NEAR_CHAIN = "s", "c", "S", "C"


class Piece(NamedTuple):
    text: str
    joints: int
    weight: float


def near_keys(key: str) -> list[str]:
    """Two keys that are one slip apart share one of these."""
    return [key, *[key[:cut] + key[cut + 1 :] for cut in range(len(key))]]


def _hashes(keys: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(crc32, map(str.encode, keys)), np.uint32, len(keys))


class Pieces:
    """`keys` holds sorted hashes, and below each the piece that it finds."""

    def __init__(self, letters: str, rows: Records, keys: NDArray[np.uint32], new_verbs: dict[str, int]) -> None:
        self._letters, self.rows, self._keys = letters, rows, keys
        # The joints of a verb that is made from a new stem, by its ending: `la` or `le`.
        self.new_verbs = new_verbs

    @classmethod
    def pack(cls, stems: Sequence[Piece], chains: Sequence[Piece], new_verbs: dict[str, int]) -> Self:
        rows: list[tuple[int, float, int, int]] = []
        keys, found, start = [], [], 0
        for pieces, exact, near in ((stems, STEM, NEAR_STEM), (chains, CHAIN, NEAR_CHAIN)):
            for text, joints, weight in pieces:
                key = turkish.fold(text)
                slipped = dict.fromkeys(near_keys(key))
                keys += [exact + key, *(near + each for each in slipped)]
                found += [len(rows)] * (1 + len(slipped))
                rows.append((joints, weight, start, len(text)))
                start += len(text)
        order = (hashes := _hashes(keys)).argsort(kind="stable")
        table = np.stack([hashes[order], np.array(found, np.uint32)[order]])
        return cls("".join([piece.text for piece in (*stems, *chains)]), np.array(rows, PIECE), table, new_verbs)

    @classmethod
    def open(cls, folder: Path) -> Self:
        table = read_table(folder, "pieces")
        return cls(table["letters"], read_array(folder, "pieces"), read_array(folder, "piece_keys"), table["new_verbs"])

    def save(self, folder: Path) -> None:
        write_table(folder, "pieces", {"letters": self._letters, "new_verbs": self.new_verbs})
        np.save(folder / "pieces.npy", self.rows)
        np.save(folder / "piece_keys.npy", self._keys)

    def find(self, keys: Sequence[str]) -> tuple[Indices, Records]:
        """Each piece that a key finds, after the index of that key."""
        hashes, (stored, pieces) = _hashes(keys), self._keys
        firsts = stored.searchsorted(hashes)
        sizes = stored.searchsorted(hashes, "right") - firsts
        return np.arange(len(keys)).repeat(sizes), self.rows.take(pieces[ranges(firsts, sizes)])

    def spell(self, rows: Records) -> list[str]:
        spans = zip(rows["start"].tolist(), rows["length"].tolist(), strict=True)
        return [self._letters[start : start + length] for start, length in spans]
