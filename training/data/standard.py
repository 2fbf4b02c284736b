"""What is known about each word, and which words of the corpus are standard Turkish."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import akana
import numpy as np
import wordfreq
from numpy.typing import NDArray

from ...normalizer.bundle.morphology import Morphology
from ...normalizer.text import turkish
from ...normalizer.text.capital_i import dotted_form
from ...normalizer.text.orthography import MAX_FORM_LENGTH, is_turkish_form, to_form
from ...normalizer.text.shapes import Shape
from ..channel.accent import spoken_spellings
from .corpus import ASCII_KEYS, EDITED, FORUM, PARLIAMENT, TURKISH_KEYS, read_lists
from .stems import learn_morphology
from .vocabulary import REGISTER_WEIGHTS, Vocabulary

# Languages that turn up in Turkish feeds, and how many of their commonest words are learned.
_FOREIGN_WORDS = {"en": 40_000, "de": 40_000, "es": 4000, "fr": 4000, "it": 2000, "pt": 2000, "id": 2000, "nl": 2000}
_DOMINANCE = 15
_JOINED_QUESTION = re.compile("(?:yor|[ae]c[ae]k|[ıiuüae]r|m[ıiuü]ş|m[ae]z)m[ıiuü](?:$|s[ıiuü]n|y)")


@dataclass
class Words:
    """`standard` holds each standard word's weighted count; `foreign` each foreign word's expected share of text."""

    standard: dict[str, float]
    morphology: Morphology
    headwords: set[str]
    listed_names: set[str]
    abbreviations: set[str]
    subtitle_counts: dict[str, int]
    foreign: dict[str, float]
    capital_chances: NDArray[np.float32]
    acronyms: NDArray[np.bool_]


@cache
def spell_checker() -> akana.SpellChecker:
    return akana.SpellChecker()


def study_words(corpus: Path, vocabulary: Vocabulary, misspelt: set[str], listed_names: Iterable[str]) -> Words:
    """`misspelt` holds forms that labels mostly change: they are not standard, however often editors miss them."""
    headwords = {to_form(line) for line in read_lists(corpus, "headwords")}
    names = {_entry(line) for line in read_lists(corpus, "person_names", "proper.", "places")}
    names.update(map(dotted_form, listed_names))
    subtitles = {word: int(count) for word, count in map(str.split, read_lists(corpus, "opensubtitles"))}
    clean = vocabulary.counts[:, EDITED] + vocabulary.counts[:, PARLIAMENT]
    suspect = _overshadowed(vocabulary.forms, clean + vocabulary.counts[:, FORUM])
    usable = [index for index, form in enumerate(vocabulary.forms) if is_turkish_form(form) and form not in misspelt]
    spoken = {form for index in np.flatnonzero(clean >= 2) for form in spoken_spellings(vocabulary.forms[index])}
    trusted = [vocabulary.forms[index] for index in usable if clean[index] and not suspect[index]]
    trusted = [word for word in trusted if word not in spoken or word in headwords]
    morphology = learn_morphology(read_lists(corpus, "dictionary", "non_tdk"), trusted)
    chances, acronyms = _capital_chances(vocabulary, names, morphology)

    standard = dict.fromkeys((word for word in headwords if is_turkish_form(word) and word not in misspelt), 0.5)
    weighted = vocabulary.counts @ REGISTER_WEIGHTS
    for index in usable:
        form = vocabulary.forms[index]
        edited, parliament, forum, turkish_keys, ascii_keys = vocabulary.counts[index].tolist()
        parses, passes = morphology.stem_length(form) > 0, spell_checker().is_correct(form)
        written, typed = edited + parliament, turkish_keys + ascii_keys
        if suspect[index]:
            accepted = parses and passes and written >= 2
            # Most of its uses outside edited text are the commoner word, typed carelessly.
            weighted[index] = min(weighted[index], 3 * (edited + 0.2 * parliament))
        elif "'" in form or chances[index] > 0.6:
            accepted = written >= 1 or weighted[index] >= 6
        elif form in spoken or _JOINED_QUESTION.search(form):
            accepted = parses and written >= 2 and written * 3 > typed
        else:
            accepted = (
                (parses and (passes or written + forum >= 2))
                or (written >= 3 - passes and written * 4 > typed)
                or (forum >= 8 - 5 * passes and forum > typed)
            )
        if (accepted and turkish.shorten_runs(form) == form) or form in standard:
            standard[form] = max(0.5, float(weighted[index]))
    abbreviations = {_entry(line).rstrip(".") for line in read_lists(corpus, "abbreviations")}
    return Words(standard, morphology, headwords, names, abbreviations, subtitles, _foreign_words(), chances, acronyms)


def foreign_odds(vocabulary: Vocabulary, words: Words) -> dict[str, float]:
    """For each word of another language, the log of how much commoner it is there than in Turkish text."""
    turkish_counts = vocabulary.counts[:, [EDITED, PARLIAMENT, FORUM, TURKISH_KEYS]].sum(axis=1)
    total = max(turkish_counts.sum(), 1e7)
    return {
        word: math.log(share * total / (1 + (turkish_counts[vocabulary.ids[word]] if word in vocabulary.ids else 0)))
        for word, share in words.foreign.items()
    }


def _entry(line: str) -> str:
    return to_form(line.partition("\t")[0].partition(" [")[0])


def _overshadowed(forms: list[str], counts: NDArray[np.int64]) -> list[bool]:
    """Forms that look like a far commoner word with a Turkish letter, a double letter or an apostrophe lost."""
    keys = [turkish.loose_key(form) for form in forms]
    commonest: Counter[str] = Counter()
    for key, count in zip(keys, counts.tolist(), strict=True):
        commonest[key] = max(commonest[key], count)
    return [commonest[key] > _DOMINANCE * max(count, 0.3) for key, count in zip(keys, counts.tolist(), strict=True)]


def _foreign_words() -> dict[str, float]:
    shares: dict[str, float] = {}
    for language, count in _FOREIGN_WORDS.items():
        frequencies = wordfreq.get_frequency_dict(language, "small")
        for word in wordfreq.top_n_list(language, count, "small"):
            if word.replace("'", "").isalpha() and len(word) <= MAX_FORM_LENGTH:
                shares[word] = max(shares.get(word, 0), frequencies[word] * count / 40_000)
    return shares


def _capital_chances(
    vocabulary: Vocabulary, names: set[str], morphology: Morphology
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """How likely each form is to need a capital inside a sentence, and whether it then takes all capitals."""
    counts = vocabulary.case_counts.astype(np.float32)
    edited = counts[:, EDITED] + 0.1 * counts[:, PARLIAMENT]
    typed = counts[:, TURKISH_KEYS] + counts[:, ASCII_KEYS]
    parses = np.array([morphology.stem_length(form) > 0 for form in vocabulary.forms])
    prior = np.array(
        [
            0.9 if "'" in form else 0.02 if is_word else 0.9 if form in names else 0.3
            for form, is_word in zip(vocabulary.forms, parses, strict=True)
        ]
    )
    chances, weights = prior * 0.3, np.full(len(prior), 0.3)
    # People add a few capitals that editors don't, and leave out many: most where no common word can be meant.
    typed_ceiling = np.where(parses, 0.65, 0.5)
    for seen, floor, ceiling, half_trust in ((edited, 0.0, 1.0, 2), (typed, 0.08, typed_ceiling, 12)):
        total = seen.sum(axis=1)
        share = 1 - seen[:, Shape.LOWER] / np.maximum(total, 1e-6)
        trust = 3 * total / (total + half_trust)
        chances += trust * np.clip((share - floor) / (ceiling - floor), 0, 1)
        weights += trust
    capitals = 3 * edited + typed
    acronyms = capitals[:, Shape.UPPER] * 2 > capitals.sum(axis=1) - capitals[:, Shape.LOWER]
    return (chances / weights).astype(np.float32), acronyms
