"""How often two words stand side by side."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_SHIFT = 32


class PairCounts:
    """Weighted counts over streams of word ids. A negative id pairs with nothing."""

    def __init__(self, streams: Sequence[NDArray[np.int32]], weights: Sequence[float]) -> None:
        keys, counts = [], []
        for stream, weight in zip(streams, weights, strict=True):
            usable = (stream[:-1] >= 0) & (stream[1:] >= 0)
            found, times = np.unique(_keys(stream[:-1][usable], stream[1:][usable]), return_counts=True)
            keys.append(found)
            counts.append(times * weight)
        self.keys, places = np.unique(np.concatenate(keys), return_inverse=True)
        self.counts = np.bincount(places, np.concatenate(counts)).astype(np.float32)

    @property
    def lefts(self) -> NDArray[np.int64]:
        return self.keys >> _SHIFT

    @property
    def rights(self) -> NDArray[np.int64]:
        return self.keys & (1 << _SHIFT) - 1

    def of(self, lefts: ArrayLike, rights: ArrayLike) -> NDArray[np.float32]:
        keys = _keys(lefts, rights)
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.counts[places], 0)


def _keys(lefts: ArrayLike, rights: ArrayLike) -> NDArray[np.int64]:
    keys: NDArray[np.int64] = np.asarray(lefts, dtype=np.int64) << _SHIFT | np.asarray(rights, dtype=np.int64)
    return keys
