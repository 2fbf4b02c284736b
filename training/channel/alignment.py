"""Lines a noisy word up with its clean one, so that each noisy symbol has the letters that it becomes."""

import numba
import numpy as np
from numpy.typing import NDArray

from ...normalizer.text import alphabet, turkish


def _substitution_costs() -> NDArray[np.float32]:
    def cost(first: str, second: str) -> float:
        if first == second:
            return 0.0
        if {first, second} & set("_^$"):
            return 99.0
        if turkish.fold(first) == turkish.fold(second):
            return 0.3
        return 1.1 if (first in turkish.VOWELS) == (second in turkish.VOWELS) and " " not in (first, second) else 1.6

    return np.array([[cost(first, second) for second in alphabet.SYMBOLS] for first in alphabet.SYMBOLS], np.float32)


_SUBSTITUTION_COSTS = _substitution_costs()


def align(noisy: str, clean: str) -> list[str]:
    """A piece of `clean` for the start mark and each letter of `noisy`. Missing letters join the one before."""
    cuts = _cuts(alphabet.encode(noisy), alphabet.encode(clean), _SUBSTITUTION_COSTS).tolist()
    return [clean[start:end] for start, end in zip([0, *cuts], [*cuts, len(clean)], strict=True)]


@numba.njit(cache=True)
def _cuts(noisy: NDArray[np.uint8], clean: NDArray[np.uint8], substitution: NDArray[np.float32]) -> NDArray[np.int64]:
    costs = np.empty((len(noisy) + 1, len(clean) + 1), np.float64)
    costs[:, 0], costs[0, :] = np.arange(len(noisy) + 1), np.arange(len(clean) + 1)
    for row in range(1, len(noisy) + 1):
        for column in range(1, len(clean) + 1):
            matched = costs[row - 1, column - 1] + substitution[noisy[row - 1], clean[column - 1]]
            costs[row, column] = min(matched, costs[row - 1, column] + 1, costs[row, column - 1] + 1)
    cuts = np.empty(len(noisy), np.int64)
    row, column = len(noisy), len(clean)
    # Ties put every gap as late as it can go, so that one kind of noise always aligns one way.
    while row:
        if column and costs[row, column - 1] + 1 < costs[row, column] + 1e-4:
            column -= 1
            continue
        if costs[row - 1, column] + 1 > costs[row, column] + 1e-4:
            column -= 1
        row -= 1
        cuts[row] = column
    return cuts
