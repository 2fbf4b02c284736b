"""Language models over characters, as weighted automata that the one decoder can walk."""

from collections.abc import Mapping
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from ...normalizer.text import alphabet

ORDER = 6
_SIZE = len(alphabet.SYMBOLS)
_END = alphabet.CODE[alphabet.END]
_SPACE = alphabet.CODE[" "]
_DISCOUNT = 0.75


class Automaton(NamedTuple):
    """From a state, a symbol leads to `following` (-1 for nowhere) at `costs` nats. State 0 starts a word."""

    following: NDArray[np.int32]
    costs: NDArray[np.float32]


def word_trie(counts: Mapping[str, float]) -> Automaton:
    """Accepts only these words. A prefix costs what all its words weigh, so the beam sees dead ends early."""
    text = alphabet.encode("".join(word + alphabet.END for word in counts))
    following, masses = _grow_trie(text, np.array(list(counts.values())))
    with np.errstate(divide="ignore"):
        costs = np.log(masses.sum(axis=1, keepdims=True)) - np.log(masses)
    return _with_spaces(following, costs)


def character_model(counts: Mapping[str, float]) -> Automaton:
    """An interpolated 6-gram model. Counts are damped, since it is asked about rare words."""
    text = alphabet.encode("".join(word + alphabet.END for word in counts))
    weights = np.ceil(np.log2(2 + np.array(list(counts.values()))) / 2)
    return _with_spaces(*_estimate(*_count_contexts(text, weights)))


def _with_spaces(following: NDArray[np.int32], costs: NDArray[np.float32]) -> Automaton:
    following[:, _SPACE], costs[:, _SPACE] = following[:, _END], costs[:, _END]
    return Automaton(following, costs)


def word_cost(automaton: Automaton, word: str) -> float:
    return float(_walk(automaton, alphabet.encode(word + alphabet.END)))


@numba.njit(cache=True)
def _walk(automaton: Automaton, text: NDArray[np.uint8]) -> float:
    state, cost = 0, 0.0
    for symbol in text:
        cost += automaton.costs[state, symbol]
        state = automaton.following[state, symbol]
        if state < 0:
            return np.inf
    return cost


@numba.njit(cache=True)
def _grow_trie(text: NDArray[np.uint8], weights: NDArray[np.float64]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    following = np.full((1024, _SIZE), -1, np.int32)
    masses = np.zeros((1024, _SIZE), np.float32)
    states, state, word = 1, 0, 0
    for symbol in text:
        if states == len(following):
            following = np.concatenate((following, np.full_like(following, -1)))
            masses = np.concatenate((masses, np.zeros_like(masses)))
        masses[state, symbol] += weights[word]
        if symbol == _END:
            following[state, symbol] = 0
            word += 1
        elif following[state, symbol] < 0:
            following[state, symbol] = states
            states += 1
        state = following[state, symbol]
    return following[:states].copy(), masses[:states].copy()


@numba.njit(cache=True)
def _count_contexts(
    text: NDArray[np.uint8], weights: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """A context is its symbols as digits in base `_SIZE`, the latest lowest. Returns them sorted, with counts."""
    events = np.empty(len(text) * ORDER, np.int64)
    event_weights = np.empty(len(text) * ORDER, np.float32)
    size, history, length, word = 0, 1, 1, 0
    for symbol in text:
        for order in range(length + 1):
            events[size] = history % _SIZE**order * _SIZE + symbol
            event_weights[size] = weights[word]
            size += 1
        if symbol == _END:
            history, length, word = 1, 1, word + 1
        else:
            history, length = (history * _SIZE + symbol) % _SIZE ** (ORDER - 1), min(length + 1, ORDER - 1)
    contexts = np.unique(events[:size] // _SIZE)
    rows = np.searchsorted(contexts, events[:size] // _SIZE)
    counts = np.zeros((len(contexts), _SIZE), np.float32)
    for index in range(size):
        counts[rows[index], events[index] % _SIZE] += event_weights[index]
    return contexts, counts


@numba.njit(cache=True)
def _estimate(
    contexts: NDArray[np.int64], counts: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    # Row 0 is the empty context and row 1 the start of a word. They swap, so that state 0 starts a word.
    state_of = np.arange(len(contexts))
    state_of[0], state_of[1] = 1, 0
    chances = np.empty_like(counts)
    following = np.empty(counts.shape, np.int32)
    for row, context in enumerate(contexts):
        state, total = state_of[row], counts[row].sum()
        power = 1
        while power * _SIZE <= context:
            power *= _SIZE
        shorter = state_of[np.searchsorted(contexts, context % power)]
        left_over = _DISCOUNT * np.count_nonzero(counts[row]) / total
        for symbol in range(_SIZE):
            backoff = chances[shorter, symbol] if row else 1 / _SIZE
            chances[state, symbol] = max(counts[row, symbol] - _DISCOUNT, 0) / total + left_over * backoff
            if symbol == _END:
                following[state, symbol] = 0
            elif counts[row, symbol] and context < _SIZE ** (ORDER - 2):
                following[state, symbol] = state_of[np.searchsorted(contexts, context * _SIZE + symbol)]
            else:
                following[state, symbol] = following[shorter, symbol] if row else 1
    return following, -np.log(chances)
