"""Finds the standard words that a spelling could stand for."""

import re
from collections.abc import Iterable

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, JaroWinkler

from ...normalizer.bundle.lexicon import Lexicon, Trait, count_steps
from ...normalizer.text import turkish
from ...normalizer.text.keyboard import Q_NEIGHBOURS

_COMMON_WORD = 300
_NO_TARGET = int(Trait.FOREIGN | Trait.ACRONYM | Trait.ABBREVIATION)
_SHORTLIST = 25
_RESPELLINGS = {"q": "k", "w": "v", "x": "ks", "sh": "s", "ch": "c", "ph": "f"}
_RESPELLED = re.compile("|".join(_RESPELLINGS))
_ALIKE = frozenset(
    pair
    for each in ("kg", "kh", "gy", "cj", "sj", "zj", "sz", "sc", "vf", "vb", "bp", "dt", "ry", "rl", "mn", "iy")
    for pair in (each, each[::-1])
)
_VOWELS = frozenset(turkish.VOWELS)
_WEAK = frozenset("ghyr")

# What each slip costs, where 1 is a letter that no habit explains.
_ANY = 1.0
_LOST_VOWEL, _LOST_WEAK, _CLIPPED = 0.25, 0.5, 0.4
_ALIKE_SOUND, _NEXT_KEY, _SWAP = 0.5, 0.8, 0.6
_ADDED_ENDING = 0.6
_OTHER_FIRST_LETTER = 0.4
# A spelling resembles a word up to this cost, plus this much for each of the word's letters.
_MOST_COST, _MOST_COST_A_LETTER = 0.5, 0.2


class StandardWords:
    """The model's common words, and the standard ones among `others`."""

    def __init__(self, lexicon: Lexicon, others: Iterable[str]) -> None:
        forms = lexicon.forms
        is_common = (forms["traits"] & int(Trait.STANDARD) > 0) & (forms["count"] >= count_steps(_COMMON_WORD))
        words = {*map(lexicon.spell, np.flatnonzero(is_common).tolist()), *filter(lexicon.standard_count, others)}
        # The commonest come first, and so win ties for the shortlist.
        self._words = sorted(
            (word for word in words if word.isalpha() and not lexicon.describe(word).traits & _NO_TARGET),
            key=lambda word: (-lexicon.standard_count(word), word),
        )
        self._sounds = list(map(_sound, self._words))
        self._consonants = list(map(turkish.consonants, self._sounds))

    def like(self, form: str) -> dict[str, float]:
        """The words that `form` resembles, each with its distance."""
        sound = _sound(form)
        searches = (
            (sound, self._sounds, Indel.normalized_similarity),
            (sound, self._sounds, JaroWinkler.normalized_similarity),
            (turkish.consonants(sound), self._consonants, Indel.normalized_similarity),
        )
        near = {
            self._words[index]
            for query, keys, scorer in searches
            for _, _, index in process.extract(query, keys, scorer=scorer, limit=_SHORTLIST)
        }
        costs = {word: distance(form, word) for word in sorted(near - {form})}
        return {word: cost for word, cost in costs.items() if cost <= _MOST_COST + _MOST_COST_A_LETTER * len(word)}


def distance(form: str, word: str) -> float:
    """An edit distance in which the habits of slang are cheap: lost vowels, clipped ends and like sounds."""
    typed, meant = _sound(form), _sound(word)
    rows = [[_ANY * length for length in range(len(typed) + 1)]]
    for position, letter in enumerate(meant):
        lost = _LOST_VOWEL if letter in _VOWELS else _LOST_WEAK if letter in _WEAK else _ANY
        added = _ADDED_ENDING if position == len(meant) - 1 else _ANY
        above, row = rows[-1], [rows[-1][0] + lost]
        for index, key in enumerate(typed):
            dropped = min(lost, _CLIPPED) if index == len(typed) - 1 else lost
            cost = min(above[index] + _substitution(key, letter), above[index + 1] + dropped, row[index] + added)
            if index and position and (key, letter) == (meant[position - 1], typed[index - 1]):
                cost = min(cost, rows[-2][index - 1] + _SWAP)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1] + _OTHER_FIRST_LETTER * (typed[0] != meant[0])


def _substitution(key: str, letter: str) -> float:
    if key == letter:
        return 0
    if key + letter in _ALIKE or (key in _VOWELS and letter in _VOWELS):
        return _ALIKE_SOUND
    return _NEXT_KEY if key + letter in Q_NEIGHBOURS else _ANY


def _sound(word: str) -> str:
    return turkish.unstretch(_RESPELLED.sub(lambda match: _RESPELLINGS[match[0]], turkish.fold(word)))
