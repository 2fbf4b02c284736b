"""Gathers a form's candidates from all methods into one list, and describes each for the ranker."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import sub
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from ...normalizer.bundle.seq2seq import Readings, Seq2Seq
from ...normalizer.candidate import Source, kind_of
from ...normalizer.text import turkish
from ...normalizer.text.orthography import MAX_FORM_LENGTH
from ..channel.automata import word_cost
from ..channel.decoder import PhraseTable, channel_cost
from ..channel.embeddings import Embeddings, sim_costs
from ..data.pair_counts import PairCounts
from ..data.standard import spell_checker
from .memory import LabelMemory
from .proposals import CLITIC, Proposers

_MOST_CANDIDATES = 9
_WIDEST_GAP = 11.0
_NAN = float("nan")
_ALWAYS_KEPT = int(Source.LABELS | Source.DIACRITICS | Source.SPACING | Source.ACCENT)
_SOURCE_BITS = [int(source) for source in Source]


class Counts(NamedTuple):
    """Logarithms of how often a word is met."""

    standard: float
    written: float
    forum: float
    turkish_keys: float
    typed: float
    subtitles: float


class WordFacts(NamedTuple):
    ascii_share: float
    written_to_typed: float
    forum_to_typed: float
    passes_spell_check: bool
    stem_length: int
    is_headword: bool
    foreign_odds: float
    cost_per_letter: float
    length: int
    is_listed_name: bool
    capital_chance: float


@dataclass
class Lattice:
    """A form's candidates, "keep" first, with the methods that proposed each and a row of features for each."""

    form: str
    texts: list[str]
    sources: list[int]
    features: NDArray[np.float32]


@dataclass
class Lessons:
    """What was learned from labels. A post that trains the ranker must have had no part in it."""

    memory: LabelMemory
    noise: PhraseTable
    translation: PhraseTable | None


class Describer:
    def __init__(
        self,
        proposers: Proposers,
        seq2seq: Seq2Seq,
        embeddings: Embeddings | None,
        pairs: Sequence[PairCounts],
        foreign_odds: Mapping[str, float],
    ) -> None:
        self._proposers, self._seq2seq, self._embeddings = proposers, seq2seq, embeddings
        self._pairs, self._foreign_odds = pairs, foreign_odds
        self._word = lru_cache(200_000)(self._describe_word)

    def lattices(self, forms: Sequence[str], lessons: Lessons) -> list[Lattice]:
        readings = self._seq2seq.read([turkish.shorten_runs(form) for form in forms])
        return [self._lattice(form, readings[turkish.shorten_runs(form)], lessons) for form in forms]

    def _lattice(self, form: str, readings: Readings, lessons: Lessons) -> Lattice:
        proposers, short, key = self._proposers, turkish.shorten_runs(form), turkish.loose_key(form)
        masks: defaultdict[str, int] = defaultdict(int, {form: 0})
        for text, method in proposers.propose(form, lessons.noise, lessons.translation):
            masks[text] |= int(method)
        for found, method in ((readings.scores, Source.SEQ2SEQ), (lessons.memory.proposals(form), Source.LABELS)):
            for text in found:
                masks[text] |= int(method)
        costs = {
            text: (channel_cost(lessons.noise, short, short if text == form else text), proposers.language_cost(text))
            for text in masks
            if text == form or (text and len(text) <= MAX_FORM_LENGTH)
        }
        ranked = sorted(costs, key=lambda text: (sum(costs[text]), text))
        cheapest = sum(costs[ranked[0]])
        texts = [form] + [
            text
            for place, text in enumerate(ranked)
            if text != form
            and (
                masks[text] & _ALWAYS_KEPT
                or readings.scores.get(text, -9) > -1.5
                or (place < _MOST_CANDIDATES and sum(costs[text]) < cheapest + _WIDEST_GAP)
            )
        ]
        about_form = [
            *chain(*self._word(form)),
            len(form) - len(short),
            form.isascii(),
            sum(letter in turkish.VOWELS for letter in form) / len(form),
            len(set(form)) / len(form),
            CLITIC.fullmatch(form) is not None,
            readings.copy_score,
            sum(costs[form]) - cheapest,
            sum(costs[ranked[min(1, len(ranked) - 1)]]) - cheapest,
        ]
        rows = [
            [
                *about_form,
                *self._describe_change(form, text),
                *(masks[text] & bit > 0 for bit in _SOURCE_BITS),
                masks[text].bit_count(),
                *costs[text],
                costs[text][0] / len(form),
                sum(costs[text]) - cheapest,
                sum(costs[text]) - sum(costs[form]),
                ranked.index(text),
                readings.scores.get(text, readings.copy_score if text == short else _NAN),
                *lessons.memory.features(form, key, text),
            ]
            for text in texts
        ]
        return Lattice(form, texts, [masks[text] for text in texts], np.array(rows, dtype=np.float32))

    def _describe_change(self, form: str, text: str) -> list[float]:
        words = text.split(" ")
        rarest = min(words, key=lambda word: self._word(word)[0].standard)
        (counts, facts), (form_counts, _) = self._word(rarest), self._word(form)
        name, apostrophe, suffix = words[0].partition("'")
        name_counts, name_facts = self._word(name)
        about_name = [name_counts.standard, name_facts.is_listed_name, name_facts.capital_chance]
        pair = [_NAN] * 2 * len(self._pairs)
        if len(words) > 1:
            ids = [self._proposers.vocabulary.ids.get(word, -1) for word in words[-2:]]
            written, typed = (math.log1p(pairs.of(*ids)) for pairs in self._pairs)
            pair = [written, typed, written - form_counts.written, typed - form_counts.typed]
        return [
            *counts,
            *facts,
            *map(sub, counts, form_counts),
            *pair,
            *(about_name if apostrophe else [_NAN] * len(about_name)),
            math.log1p(self._proposers.words.morphology.name_suffixes.get(suffix, 0)),
            turkish.harmonize(name, suffix) == suffix if apostrophe else _NAN,
            len(words),
            len(words[-1]) if len(words) > 1 else 0,
            kind_of(form, text),
            len(text) - len(form),
            Levenshtein.distance(form, text),
            Levenshtein.distance(turkish.loose_key(form), turkish.loose_key(text)),
            turkish.fold(form[0]) == turkish.fold(text[0]),
            turkish.fold(form[-1]) == turkish.fold(text[-1]),
            text.count("m") - turkish.unstretch(form).count("m"),
            *([self._embeddings.cosine(form, rarest), *sim_costs(form, text)] if self._embeddings else []),
        ]

    def _describe_word(self, word: str) -> tuple[Counts, WordFacts]:
        words, vocabulary = self._proposers.words, self._proposers.vocabulary
        known = vocabulary.ids.get(word)
        counts = [0] * 5 if known is None else vocabulary.counts[known].tolist()
        edited, parliament, forum, turkish_keys, ascii_keys = counts
        written = edited + 0.3 * parliament
        times = (words.standard.get(word, 0), written, forum, turkish_keys, turkish_keys + ascii_keys)
        return Counts(*map(math.log1p, (*times, words.subtitle_counts.get(word, 0)))), WordFacts(
            (ascii_keys + 0.1) / (turkish_keys + ascii_keys + 1),
            (written + 0.5) / (turkish_keys + ascii_keys + 0.5),
            (forum + 0.5) / (turkish_keys + ascii_keys + 0.5),
            spell_checker().is_correct(word),
            words.morphology.stem_length(word),
            word in words.headwords,
            self._foreign_odds.get(word, _NAN),
            word_cost(self._proposers.letters, word) / (len(word) + 1),
            len(word),
            word in words.listed_names,
            _NAN if known is None else float(words.capital_chances[known]),
        )
