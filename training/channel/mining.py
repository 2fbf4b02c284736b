"""Parallel data without labels (Çolakoğlu et al. 2019, 4.1): real noisy words matched to clean ones."""

import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from ...normalizer.text import turkish
from ..data.labelled import Pair
from ..parallel import in_parallel
from .accent import spoken_spellings
from .automata import Automaton, word_cost
from .decoder import PhraseTable, channel_cost, decode

_CLEAR_LEAD = 1.2
_TOURNAMENT_SIZE = 3
_ROUNDS = 24
_ACCENT_COST = 2.5
_NEIGHBOUR_BONUS = 2.0


def accent_index(standard: Mapping[str, float]) -> dict[str, list[str]]:
    """From the loose key of a spoken spelling to the standard words that are spoken so, commonest first."""
    index: defaultdict[str, list[str]] = defaultdict(list)
    for word in sorted(standard, key=standard.__getitem__, reverse=True):
        for key in dict.fromkeys(map(turkish.loose_key, spoken_spellings(word))):
            index[key].append(word)
    return dict(index)


def match_form(
    form: str, edits: PhraseTable, trie: Automaton, letters: Automaton, accented: list[str], neighbours: list[str]
) -> tuple[str, float] | None:
    """The standard reading of a noisy form and its lead, if it has a clear one. Embedding neighbours are favoured."""
    costs = dict(decode(edits, trie, form, 3))
    for word in neighbours:
        costs[word] = channel_cost(edits, form, word) + word_cost(trie, word) - _NEIGHBOUR_BONUS
    for word in accented:
        costs[word] = min(costs.get(word, math.inf), _ACCENT_COST + word_cost(trie, word))
    best = min(costs, key=costs.__getitem__, default=form)
    # The form may simply be a new word, at the cost of its letters.
    rival = min([word_cost(letters, form) + 1, *(cost for text, cost in costs.items() if text != best)])
    return (best, rival - costs[best]) if best != form and rival - costs[best] >= _CLEAR_LEAD else None


def mine_pairs(
    noisy_forms: Sequence[str],
    edits: PhraseTable,
    trie: Automaton,
    letters: Automaton,
    accents: Mapping[str, list[str]],
    neighbours: Mapping[str, list[str]],
    seed: int,
) -> list[Pair]:
    def match_all(forms: Sequence[str]) -> list[tuple[str, tuple[str, float] | None]]:
        return [
            (
                form,
                match_form(
                    form, edits, trie, letters, accents.get(turkish.loose_key(form), []), neighbours.get(form, [])
                ),
            )
            for form in forms
        ]

    matches: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for form, match in chain.from_iterable(in_parallel(match_all, noisy_forms, "Mining pairs")):
        if match:
            matches[match[0]][form] = match[1]
    chance = random.Random(seed)
    return [(form, clean) for clean, forms in matches.items() for form in _tournament(forms, chance)]


def _tournament(leads: dict[str, float], chance: random.Random) -> list[str]:
    """A common word draws many doubtful matches. Tournaments thin them, yet keep some variety."""
    winners: list[str] = []
    while leads and len(winners) < _ROUNDS:
        entrants = chance.sample(list(leads), min(_TOURNAMENT_SIZE, len(leads)))
        winners.append(max(entrants, key=leads.__getitem__))
        del leads[winners[-1]]
    return winners
