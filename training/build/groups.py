"""Groups words that are used alike, by the exchange algorithm (Kneser and Ney 1993)."""

import math

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...normalizer.bigrams import GROUPS

_SWEEPS = 6


def group_words(pairs: sparse.csr_array, fixed: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """A group for each word, and how much likelier than chance each two groups are to meet, in nats.

    The first `fixed` words keep a group each to themselves.
    """
    pairs.setdiag(0)
    pairs.eliminate_zeros()
    order = np.argsort(-pairs.sum(axis=1)[fixed:], kind="stable") + fixed
    groups = np.arange(pairs.shape[0])
    groups[order] = fixed + np.arange(len(order)) % (GROUPS - fixed)
    members = sparse.csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)), (len(groups), GROUPS))
    counts = (members.T @ pairs @ members).toarray()
    columns = pairs.T.tocsr()
    for _ in range(_SWEEPS):
        _sweep(
            order,
            groups,
            counts,
            (pairs.indptr, pairs.indices, pairs.data),
            (columns.indptr, columns.indices, columns.data),
            fixed,
        )
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return groups, np.log((np.maximum(counts, 0) + 2) / (np.maximum(expected, 0) + 2)).astype(np.float32)


Rows = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]


@numba.njit(cache=True)
def _gain(count: float, added: float) -> float:
    count = max(count, 1e-6)
    return (count + added) * math.log(count + added) - count * math.log(count)


@numba.njit(cache=True)
def _by_group(rows: Rows, word: int, groups: NDArray[np.int64]) -> NDArray[np.float64]:
    starts, others, counts = rows
    totals = np.zeros(GROUPS)
    for index in range(starts[word], starts[word + 1]):
        totals[groups[others[index]]] += counts[index]
    return totals


@numba.njit(cache=True)
def _sweep(
    order: NDArray[np.int64],
    groups: NDArray[np.int64],
    counts: NDArray[np.float64],
    rows: Rows,
    columns: Rows,
    fixed: int,
) -> None:
    """Moves each word to the group where it makes the text likeliest."""
    as_left, as_right = counts.sum(axis=1), counts.sum(axis=0)
    for word in order:
        after, before = _by_group(rows, word, groups), _by_group(columns, word, groups)
        followers, leaders = np.nonzero(after)[0], np.nonzero(before)[0]
        after_total, before_total = after.sum(), before.sum()
        for sign in (-1.0, 1.0):
            if sign > 0:
                gains = np.full(GROUPS, -np.inf)
                for group in range(fixed, GROUPS):
                    gains[group] = -_gain(as_left[group], after_total) - _gain(as_right[group], before_total)
                    for other in followers:
                        gains[group] += _gain(counts[group, other], after[other])
                    for other in leaders:
                        gains[group] += _gain(counts[other, group], before[other])
                groups[word] = np.argmax(gains)
            counts[groups[word], :] += sign * after
            counts[:, groups[word]] += sign * before
            as_left[groups[word]] += sign * after_total
            as_right[groups[word]] += sign * before_total
