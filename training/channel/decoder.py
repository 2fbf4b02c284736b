"""A monotone beam decoder over character phrases (Çolakoğlu et al. 2019, 5)."""

from collections.abc import Mapping
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from ...normalizer.text import alphabet
from .automata import Automaton

BEAM = 14
_BEAM_WIDTH_NATS = 10.0
_UNEXPLAINED_EDIT_COST = 12.0
_LONGEST_OUTPUT = 64

# (noisy piece, clean piece) to its cost. A noisy piece may hold the marks of the word's start and end.
PhraseCosts = Mapping[tuple[str, str], float]


class PhraseTable(NamedTuple):
    """A trie of noisy pieces. A node's options are `first[node]:first[node + 1]`, cheapest first."""

    children: NDArray[np.int32]
    first: NDArray[np.int64]
    costs: NDArray[np.float32]
    target_starts: NDArray[np.int64]
    targets: NDArray[np.uint8]


def phrase_table(phrases: PhraseCosts) -> PhraseTable:
    nodes = {"": 0}
    for noisy, _ in phrases:
        for end in range(1, len(noisy) + 1):
            nodes.setdefault(noisy[:end], len(nodes))
    children = np.zeros((len(nodes), len(alphabet.SYMBOLS)), dtype=np.int32)
    for piece, node in nodes.items():
        if piece:
            children[nodes[piece[:-1]], alphabet.CODE[piece[-1]]] = node
    options = sorted((nodes[noisy], cost, clean) for (noisy, clean), cost in phrases.items())
    return PhraseTable(
        children,
        np.searchsorted([node for node, _, _ in options], np.arange(len(nodes) + 1)),
        np.array([cost for _, cost, _ in options], dtype=np.float32),
        np.cumsum([0] + [len(clean) for _, _, clean in options]),
        alphabet.encode("".join(clean for _, _, clean in options)).copy(),
    )


def decode(table: PhraseTable, model: Automaton, word: str, count: int) -> list[tuple[str, float]]:
    """The cheapest readings of `word`, with the cost of their phrases and their letters together."""
    text, costs = _search(table, model, alphabet.encode(alphabet.START + word + alphabet.END), count)
    readings = zip(alphabet.decode(text.tobytes()).split(alphabet.END), costs.tolist(), strict=False)
    return [(clean, cost) for clean, cost in readings if clean and all(clean.split(" "))]


def channel_cost(table: PhraseTable, noisy: str, clean: str) -> float:
    """The cost of the cheapest phrases that turn `noisy` into `clean`."""
    source = alphabet.encode(alphabet.START + noisy + alphabet.END)
    return float(_force(table, source, alphabet.encode(clean + alphabet.END)))


@numba.njit(cache=True)
def _search(  # noqa: C901 - one compiled loop; calls would cost more than the work in them
    table: PhraseTable, model: Automaton, source: NDArray[np.uint8], count: int
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    # One stack of hypotheses for each number of source symbols read.
    shape = (len(source) + 1, BEAM)
    costs = np.full(shape, np.inf, np.float32)
    states, spellings = np.zeros(shape, np.int32), np.zeros(shape, np.int64)
    parents, options = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    limits = np.full(len(source) + 1, np.inf, np.float32)
    children, first, phrase_costs, target_starts, targets = table
    following, letter_costs = model
    costs[0, 0] = 0
    for start in range(len(source)):
        for slot in np.argsort(costs[start]):
            if costs[start, slot] > limits[start] or costs[start, slot] == np.inf:
                break
            node = 0
            for end in range(start + 1, len(source) + 1):
                node = children[node, source[end - 1]]
                if node == 0:
                    break
                for option in range(first[node], first[node + 1]):
                    cost = costs[start, slot] + phrase_costs[option]
                    if cost >= limits[end]:
                        break
                    state, spelling = states[start, slot], spellings[start, slot]
                    for index in range(target_starts[option], target_starts[option + 1]):
                        cost += letter_costs[state, targets[index]]
                        if cost >= limits[end]:
                            break
                        state, spelling = following[state, targets[index]], spelling * 1000003 + targets[index]
                    if cost >= limits[end]:
                        continue
                    place = 0
                    for other in range(BEAM):
                        if spellings[end, other] == spelling and costs[end, other] < np.inf:
                            place = other
                            break
                        if costs[end, other] > costs[end, place]:
                            place = other
                    if cost < costs[end, place]:
                        costs[end, place], states[end, place], spellings[end, place] = cost, state, spelling
                        parents[end, place], options[end, place] = start * BEAM + slot, option
                        worst = cost
                        for other in range(BEAM):
                            worst = max(worst, costs[end, other])
                        limits[end] = min(limits[end], cost + _BEAM_WIDTH_NATS, worst)
    return _spell_best(table, costs[-1], parents, options, count)


@numba.njit(cache=True)
def _spell_best(
    table: PhraseTable, costs: NDArray[np.float32], parents: NDArray[np.int32], options: NDArray[np.int32], count: int
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    best = np.argsort(costs)[:count]
    best = best[costs[best] < np.inf]
    text = np.empty(len(best) * (len(parents) + 1) * _LONGEST_OUTPUT, np.uint8)
    position = len(text)
    for last in best[::-1]:
        stack, slot = len(parents) - 1, last
        while stack:
            option = options[stack, slot]
            piece = table.targets[table.target_starts[option] : table.target_starts[option + 1]]
            text[position - len(piece) : position] = piece
            position -= len(piece)
            stack, slot = divmod(parents[stack, slot], BEAM)
    return text[position:], costs[best]


@numba.njit(cache=True)
def _force(table: PhraseTable, source: NDArray[np.uint8], target: NDArray[np.uint8]) -> float:
    children, first, phrase_costs, target_starts, targets = table
    best = np.full((len(source) + 2, len(target) + 2), np.inf, np.float32)
    best[0, 0] = 0
    for start in range(len(source) + 1):
        limit = best[start].min() + _UNEXPLAINED_EDIT_COST - 1
        for done in range(len(target) + 1):
            cost = best[start, done]
            for read, written in ((0, 1), (1, 0), (1, 1)):
                best[start + read, done + written] = min(
                    best[start + read, done + written], cost + _UNEXPLAINED_EDIT_COST
                )
            if cost > limit:
                continue
            node = 0
            for end in range(start + 1, len(source) + 1):
                node = children[node, source[end - 1]]
                if node == 0:
                    break
                for option in range(first[node], first[node + 1]):
                    reached, index = done, target_starts[option]
                    while (
                        index < target_starts[option + 1]
                        and reached < len(target)
                        and targets[index] == target[reached]
                    ):
                        reached, index = reached + 1, index + 1
                    if index == target_starts[option + 1]:
                        best[end, reached] = min(best[end, reached], cost + phrase_costs[option])
    return float(best[len(source), len(target)])
