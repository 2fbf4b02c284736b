"""Which forms are standard, foreign or abbreviations."""

import math
from collections.abc import Mapping

import numpy as np

from ...normalizer import lexicon, turkish
from .corpus import BREAK, EDITED
from .standard import Words
from .vocabulary import Vocabulary

_FOREIGN_ODDS = 2.0
_SHARED_ODDS = -2.5


def traits_of(forms: list[str], vocabulary: Vocabulary, words: Words, foreign_odds: Mapping[str, float]) -> list[int]:
    abbreviations = _abbreviations(vocabulary, words)
    return [
        lexicon.STANDARD * (form in words.standard)
        | lexicon.ABBREVIATION * (form in abbreviations)
        | _language(foreign_odds.get(form, -math.inf))
        for form in forms
    ]


def _language(odds: float) -> int:
    return lexicon.FOREIGN if odds > _FOREIGN_ODDS else lexicon.SHARED if odds > _SHARED_ODDS else 0


def _abbreviations(vocabulary: Vocabulary, words: Words) -> set[str]:
    """Single letters, and short words that editors mostly follow with a full stop, and that are no verbs."""
    stream = vocabulary.streams[EDITED]
    stopped = np.bincount(stream[:-1][stream[1:] == BREAK], minlength=len(vocabulary.forms))
    mostly = np.flatnonzero((stopped >= 3) & (stopped > 0.4 * vocabulary.counts[:, EDITED]))
    short = {form for index in mostly if len(form := vocabulary.forms[index]) <= 4}
    listed = {form for form in short if form in words.abbreviations or not words.morphology.stem_length(form)}
    return listed | set(turkish.LETTERS) - {"o"}
