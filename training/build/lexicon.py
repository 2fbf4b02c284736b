"""Puts the lexicon together from the counts and the ranked entries."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import marisa_trie
import numpy as np

from ...normalizer.bundle.lexicon import CHANGE, FORM, Lexicon, Spellings, Trait, count_steps
from ...normalizer.bundle.morphology import Morphology
from ...normalizer.candidate import Candidate
from ...normalizer.text import turkish
from ...normalizer.text.orthography import to_form
from ..data.labelled import read_names
from ..data.pair_counts import PairCounts
from ..data.standard import Words
from ..data.vocabulary import REGISTER_WEIGHTS, Vocabulary
from ..ranker.ranking import Entries
from ..word_stages import WordStages
from .readings import Readings
from .traits import listed_form, loose_suffixes, word_traits

_MOST_CANDIDATES, _MOST_WORDS = 7, 3
_UNCOUNTED_CAPITAL = 5
_OFTEN, _SURE = 8, math.log(0.8)
# Two words may be one if users typed them apart this often, editors wrote the whole this often, and mostly so.
_TYPED_APART, _WRITTEN_WHOLE, _WHOLE_SHARE = 2, 5, 0.4


def build_lexicon(stages: WordStages, morphology: Morphology) -> tuple[Lexicon, list[Entries]]:
    """Also each fold's entries, for `Lexicon.with_entries`."""
    standard = _kept_by_ranker(stages, morphology) | stages.words.standard
    words = _words_alone(stages, replace(stages.words, standard=standard, morphology=morphology))
    ranked = _with_texts(words, [_storable(stages.entries)])
    readings = Readings(standard, stages.accents, stages.entries, ranked)
    entries = {form: stages.entries.get(form, []) for form in words.trie.iterkeys()} | stages.entries
    completed = _storable({form: found for form, own in entries.items() if (found := readings.complete(form, own))})
    folds = [
        _storable({form: readings.complete(form, own) for form, own in fold.items()}) for fold in stages.fold_entries
    ]
    return _with_texts(words, [completed, *folds]), folds


def _kept_by_ranker(stages: WordStages, morphology: Morphology) -> dict[str, float]:
    """`özledim` looks like a spoken `özlediğim`, and editors seldom write it. Yet the ranker keeps it."""
    vocabulary, kept = stages.vocabulary, {}
    counts = vocabulary.counts @ REGISTER_WEIGHTS
    for index in np.flatnonzero(counts >= _OFTEN).tolist():
        form = vocabulary.forms[index]
        best, *_ = stages.entries.get(form) or [Candidate(form, 0.0)]
        if best.text == form and best.score > _SURE and morphology.stem_length(form):
            kept[form] = float(counts[index])
    return kept


def _storable(entries: Entries) -> Entries:
    """A bundle holds no run of more than three words."""
    return {
        form: [each for each in candidates if each.text.count(" ") < _MOST_WORDS][:_MOST_CANDIDATES]
        for form, candidates in entries.items()
    }


def _words_alone(stages: WordStages, words: Words) -> Lexicon:
    vocabulary = stages.vocabulary
    traits = word_traits(vocabulary, words, stages.foreign_odds)
    compounds = _compounds(vocabulary, words, stages.pair_counts)
    for pair in compounds:
        first, second = pair.split(" ")
        traits[first] |= Trait.STARTS_COMPOUND.value
        traits[second] |= Trait.ENDS_COMPOUND.value
    counts = dict(zip(vocabulary.forms, (vocabulary.counts @ REGISTER_WEIGHTS).tolist(), strict=True)) | words.standard
    capitals = dict(zip(vocabulary.forms, (100 * words.capital_chances).round().tolist(), strict=True))
    rows = {
        form: (own, capitals.get(form, _UNCOUNTED_CAPITAL), count_steps(counts.get(form, 0)))
        for form, own in traits.items()
    }
    spoken = {listed_form(name, vocabulary): to_form(sound) for name, sound in read_names().items() if sound}
    spellings = Spellings(dict(sorted(vocabulary.odd_spellings.items())), spoken, compounds)
    trie, forms = _table(list(rows), list(rows.values()))
    return Lexicon(trie, forms, np.zeros(0, CHANGE), words.morphology, spellings)


def _with_texts(words: Lexicon, all_entries: Sequence[Entries]) -> Lexicon:
    """The lexicon of the first of these entries, with a row for every text of the others too."""
    texts = dict.fromkeys(words.trie.iterkeys())
    for entries in all_entries:
        texts |= dict.fromkeys([*entries, *(each.text for candidates in entries.values() for each in candidates)])
    described = map(words.describe, texts)
    rows = [(each.traits & ~Trait.UNKNOWN.value, each.capital, each.count_steps) for each in described]
    trie, forms = _table(list(texts), rows)
    return Lexicon(trie, forms, words.changes, words.morphology, words.spellings).with_entries(all_entries[0])


def _table(texts: list[str], rows: Iterable[tuple[float, ...]]) -> tuple[marisa_trie.Trie, np.ndarray]:
    # A single trie is larger than nested ones, and faster.
    trie = marisa_trie.Trie(texts, num_tries=1, cache_size=marisa_trie.HUGE_CACHE)
    forms, ids = np.zeros(len(trie), FORM), [trie[text] for text in texts]
    forms["traits"][ids], forms["capital"][ids], forms["count"][ids] = np.array(rows).T
    return trie, forms


def _compounds(vocabulary: Vocabulary, words: Words, pairs: Sequence[PairCounts]) -> dict[str, tuple[str, float]]:
    edited, typed = pairs
    forms, suffixes, found = vocabulary.forms, loose_suffixes(words) | turkish.QUESTIONS, {}
    often = typed.counts >= _TYPED_APART
    lefts, rights = typed.lefts[often], typed.rights[often]
    columns = (lefts, rights, edited.of(lefts, rights) + typed.counts[often] / 4)
    for left, right, apart in zip(*(column.tolist() for column in columns), strict=True):
        first, second = forms[left], forms[right]
        whole = words.standard.get(first + second, 0)
        is_pair = len(second) > 1 and second not in suffixes and "'" not in first
        if is_pair and whole >= _WRITTEN_WHOLE and whole > _WHOLE_SHARE * (whole + apart):
            found[f"{first} {second}"] = first + second, round(math.log(whole / (whole + apart + 1)), 2)
    return found
