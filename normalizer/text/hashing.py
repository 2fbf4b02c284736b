"""Hashes of parts of words, for many words at once. The sentence model knows a word by these."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_CODE_PAGE = "cp1254"
# A word's first and last eight letters are each read as one number, so words are set this far apart.
_WIDTH = 8
_GAP = "\0" * (_WIDTH - 1) + "\n"
_FOLD = bytes.maketrans("çğıöşü".encode(_CODE_PAGE), b"cgiosu")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Part(NamedTuple):
    """Some of a word's first letters and some of its last, less the very last `skipped`."""

    first: int = 0
    last: int = 0
    skipped: int = 0


WHOLE = Part(first=_WIDTH, last=_WIDTH)


def _mask(start: int, end: int) -> int:
    return int.from_bytes(bytes(255 * (start <= place < end) for place in range(_WIDTH)), "little")


class Hasher:
    def __init__(self, parts: Sequence[Part], *, folded: bool) -> None:
        """If `folded`, Turkish letters and spaces make no difference."""
        self._folded = folded
        self._head_masks = np.array([_mask(0, part.first) for part in parts], np.uint64)
        self._tail_masks = np.array([_mask(_WIDTH - part.last, _WIDTH - part.skipped) for part in parts], np.uint64)
        self._salts = np.arange(1, len(parts) + 1, dtype=np.uint64) * _MIXER

    def __call__(self, words: Sequence[str]) -> NDArray[np.uint32]:
        """A row for each word, with a hash for each part. No word may hold a line break."""
        letters = _GAP.join(["", *words, ""]).encode(_CODE_PAGE, "replace")
        if self._folded:
            letters = letters.translate(_FOLD, b" ")
        (gap_ends,) = (np.frombuffer(letters, np.uint8) == ord("\n")).nonzero()
        eights = np.ndarray(len(letters) - _WIDTH + 1, "<u8", letters, strides=(1,))
        heads, tails = eights[gap_ends[:-1, None] + 1], eights[gap_ends[1:, None] + (1 - 2 * _WIDTH)]
        mixed = ((heads & self._head_masks) + self._salts) * _MIXER
        mixed = ((mixed ^ mixed >> _HALF) + (tails & self._tail_masks)) * _MIXER
        hashes: NDArray[np.uint32] = ((mixed ^ mixed >> _HALF) * _MIXER >> _HALF).astype(np.uint32)
        return hashes
