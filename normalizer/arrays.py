"""Small tools for lists of lists that are laid end to end in one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
# An array of records, whose fields its dtype names.
Records = NDArray[Any]


def starts_of(sizes: NDArray[np.integer]) -> Indices:
    ends: Indices = sizes.cumsum(dtype=np.intp)
    ends -= sizes
    return ends


def ranges(firsts: NDArray[np.integer], sizes: NDArray[np.integer]) -> Indices:
    """The indices of every range, one range after another."""
    indices: Indices = (firsts - starts_of(sizes)).repeat(sizes)
    indices += np.arange(len(indices))
    return indices


def best_in_each(values: NDArray[Any], starts: Indices, owners: Indices) -> Indices:
    """The index of each list's first greatest value. `owners` gives each value's list."""
    (greatest,) = (values == np.maximum.reduceat(values, starts)[owners]).nonzero()
    best: Indices = greatest[greatest.searchsorted(starts)]
    return best


def has(flags: NDArray[np.integer], wanted: int) -> Mask:
    """Which have any of the wanted flags."""
    return (flags & int(wanted)).astype(np.bool_)


def bits(flags: NDArray[np.unsignedinteger], count: int) -> NDArray[np.uint8]:
    """A column for each of the first `count` flags."""
    as_bytes = np.ascontiguousarray(flags).view(np.uint8).reshape(len(flags), flags.itemsize)
    return np.unpackbits(as_bytes, bitorder="little").reshape(len(flags), 8 * flags.itemsize)[:, :count]


class Growing:
    """An array that is added to at its end. Rows past `size` are not yet in use."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.rows: Records = np.zeros(1024, dtype)
        self._dtype, self.size = dtype, 0

    def claim(self, count: int) -> Records:
        """The next `count` rows, zeroed, for the caller to fill."""
        start, self.size = self.size, self.size + count
        if self.size > len(self.rows):
            before, self.rows = self.rows, np.zeros(2 * self.size, self._dtype)
            # As bytes, since records are copied a field at a time.
            self.rows.view(np.uint8).ravel()[: before.nbytes] = before.view(np.uint8).ravel()
        return self.rows[start : self.size]
