"""The traits of each word that the corpus or a list has."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import wordfreq

from ...normalizer.bundle.lexicon import Trait, spelling_traits
from ...normalizer.text import turkish
from ...normalizer.text.capital_i import dotted_form
from ..data.corpus import BREAK, EDITED, PARLIAMENT
from ..data.labelled import read_names, read_table
from ..data.standard import Words
from ..data.vocabulary import Vocabulary

# In nats, how much commoner a word is in another language.
_FOREIGN_ODDS, _SHARED_ODDS = 2.0, -2.5
# Rarer in Turkish feeds than those that `Words.foreign` covers, so only their commonest words are listed.
_FARTHER_LANGUAGES, _FARTHER_WORDS = ("ro", "pl", "sh", "hu", "cs", "sv", "da", "fi", "ms", "fil", "it", "pt"), 5000
# A listed word of another language is foreign if the corpus has it under this often.
_SELDOM = 12
_NAMES_PER_LOOSE_SUFFIX = 20
_LONGEST_ABBREVIATION, _STOPPED_SHARE, _LEAST_STOPS = 4, 0.4, 3
_OF_THE_STEM = int(Trait.ACRONYM | Trait.LISTED_NAME | Trait.ODDLY_SPELLED)


def word_traits(vocabulary: Vocabulary, words: Words, foreign_odds: Mapping[str, float]) -> dict[str, int]:
    neighbouring = _seldom_met((row["word"] for row in read_table("other_languages.tsv")), vocabulary, words)
    farther = (word for code in _FARTHER_LANGUAGES for word in wordfreq.top_n_list(code, _FARTHER_WORDS, "small"))
    foreign = {word for word, odds in foreign_odds.items() if odds > _FOREIGN_ODDS}
    foreign |= _seldom_met(filter(str.isalpha, farther), vocabulary, words) - foreign_odds.keys()
    shared = {word for word, odds in foreign_odds.items() if odds > _SHARED_ODDS}
    shared |= {row["stem"] for row in read_table("loan_stems.tsv")} - words.headwords
    traits = dict.fromkeys([*vocabulary.forms, *words.standard, *foreign_odds], 0)
    having = {
        Trait.STANDARD: words.standard,
        Trait.FOREIGN: foreign,
        Trait.SHARED: shared - foreign,
        Trait.NEIGHBOURING: neighbouring,
        Trait.ACRONYM: [vocabulary.forms[index] for index in np.flatnonzero(words.acronyms)],
        Trait.ABBREVIATION: _abbreviations(vocabulary, words),
        Trait.LISTED_NAME: [form for name in read_names() if (form := listed_form(name, vocabulary))],
        Trait.OBSCENE: _obscenities(traits, words),
        Trait.LOOSE_SUFFIX: loose_suffixes(words),
        Trait.ODDLY_SPELLED: vocabulary.odd_spellings,
    }
    for trait, forms in having.items():
        for form in sorted(forms):
            traits[form] = traits.get(form, 0) | trait.value
    for form in traits:
        traits[form] |= spelling_traits(form, words.morphology)
        if "'" in form:
            traits[form] |= traits.get(form.partition("'")[0], 0) & _OF_THE_STEM
    return traits


def listed_form(name: str, vocabulary: Vocabulary) -> str:
    """The form that the corpus counted a listed name under."""
    dotted = dotted_form(name)
    return dotted if dotted in vocabulary.ids else turkish.lower(name)


def loose_suffixes(words: Words) -> set[str]:
    common = [suffix for suffix, names in words.morphology.name_suffixes.items() if names >= _NAMES_PER_LOOSE_SUFFIX]
    return {spelling for suffix in [*common, "ki"] for spelling in (suffix, turkish.fold(suffix))} - turkish.QUESTIONS


def _seldom_met(listed: Iterable[str], vocabulary: Vocabulary, words: Words) -> set[str]:
    folded = set(map(turkish.fold, (word for word, count in words.standard.items() if count >= _SELDOM)))
    written = vocabulary.counts[:, [EDITED, PARLIAMENT]].sum(axis=1)
    met = vocabulary.counts.sum(axis=1)
    return {
        word
        for word in listed
        if word not in folded
        and not (word in words.standard and words.morphology.stem_length(word) == len(word))
        and (
            (known := vocabulary.ids.get(word)) is None
            or (written[known] < _SELDOM and met[known] < math.pow(_SELDOM, 2))
        )
    }


def _obscenities(forms: Iterable[str], words: Words) -> list[str]:
    """A listed stem with suffixes, unless a longer, innocent stem explains the word: `götür`."""
    stems = {row["stem"] for row in read_table("obscenities.tsv")}
    starts, morphology = tuple(stem for stem in stems if len(stem) > 2), words.morphology
    found = []
    for form in forms:
        if form.startswith(starts):
            cut = max(len(stem) for stem in starts if form.startswith(stem))
            if form[cut:] in morphology.suffixes and morphology.stem_length(form) <= cut:
                found.append(form)
    return [*stems, *found]


def _abbreviations(vocabulary: Vocabulary, words: Words) -> set[str]:
    """Those listed, single letters, and short words, no verbs, that editors mostly follow with a full stop."""
    stream = vocabulary.streams[EDITED]
    stopped = np.bincount(stream[:-1][stream[1:] == BREAK], minlength=len(vocabulary.forms))
    mostly = np.flatnonzero((stopped >= _LEAST_STOPS) & (stopped > _STOPPED_SHARE * vocabulary.counts[:, EDITED]))
    short = {form for index in mostly if len(form := vocabulary.forms[index]) <= _LONGEST_ABBREVIATION}
    found = {form for form in short if form in words.abbreviations or not words.morphology.stem_length(form)}
    return found | {row["form"] for row in read_table("abbreviations.tsv")} | set(turkish.LETTERS) - {"o"}
