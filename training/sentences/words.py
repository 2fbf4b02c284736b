"""Correct text as a list of words, each with how far it can be trusted, and with newer words planted in it."""

import random
import re
from enum import IntEnum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import wordfreq

from ...normalizer.bundle.lexicon import Lexicon, Trait
from ...normalizer.text import tokenizer, turkish
from ...normalizer.text.capital_i import dotted_form, likelier_form
from ...normalizer.text.orthography import is_turkish_form
from ...normalizer.text.shapes import Shape, shape_of
from ..data.labelled import read_names, read_table

CLITICS = frozenset(["de", "da", "ki"])
_MADE_VERB = re.compile("...+l(?P<vowel>[ae])(?P<rest>(?:d[ıi]|m[ıi]ş|y[ae]c|m[ae]|y[ıi]p|y[ae]n|y[ae]b|s[ıi]n).*)")
_NAME_SHARE, _LOAN_SHARE, _FOREIGN_SHARE = 0.05, 0.06, 0.025
_MIXED_LANGUAGES, _FOREIGN_RUNS = ("en", "de"), (1, 1, 1, 2, 3, 5, 8)
_FOREIGN_CAPITAL_SHARE = 0.2
_COMMON, _TIMES_ALIKE = 30, 3
_CACHED_CHUNKS = 1_000_000


class Trust(IntEnum):
    """What a source gets right. Each level includes those before it."""

    LETTERS = auto()
    SPACING = auto()
    CAPITALS = auto()


class Word(NamedTuple):
    """Any token. Only one that is known to be right has a form, and only that is spoiled."""

    text: str
    form: str = ""
    shape: Shape | None = None
    after_space: bool = False
    is_foreign: bool = False


class WordReader:
    def __init__(self, lexicon: Lexicon, chance: random.Random) -> None:
        self._lexicon, self._chance = lexicon, chance
        self._chunk = lru_cache(_CACHED_CHUNKS)(self._read_chunk)
        names = read_names()
        # Those that look like a common word are the ones to learn from.
        alike = [name for name in names if lexicon.morphology.stem_length(lexicon.best(dotted_form(name)).text)]
        self._names = [(name, names[name]) for name in [*names, *alike * _TIMES_ALIKE]]
        loans = read_table("loan_stems.tsv")
        self._loans = {vowel: [row["stem"] for row in loans if row["vowel"] == vowel] for vowel in "ae"}
        self._foreign = []
        for language in _MIXED_LANGUAGES:
            shares = {
                word: share for word, share in wordfreq.get_frequency_dict(language, "small").items() if word.isalpha()
            }
            self._foreign.append((list(shares), list(accumulate(share**0.85 for share in shares.values()))))

    def read(self, line: str, trust: Trust) -> list[Word]:
        return [word for chunk in line.split() for word in self._chunk(chunk, trust)]

    def with_new_words(self, words: list[Word]) -> list[Word]:
        """Now and then, a name becomes one of today's, a verb gets a foreign stem, or foreign words are set in."""
        roll, planted = self._chance.random, list(words)
        for index, word in enumerate(words):
            if index and word.shape and not words[index - 1].shape and roll() < _NAME_SHARE:
                planted[index] = self._listed_name(word)
            elif (
                "l" in word.form
                and not word.shape
                and roll() < _LOAN_SHARE
                and (verb := _MADE_VERB.fullmatch(word.form))
            ):
                text = f"{self._chance.choice(self._loans[verb['vowel']])}l{verb['vowel']}{verb['rest']}"
                planted[index] = word._replace(text=text, form=text)
        if words and roll() < _FOREIGN_SHARE:
            place = self._chance.choice([index for index, word in enumerate(words) if word.after_space])
            planted[place + 1 : place + 1] = (
                self._foreign_run() if place + 1 == len(words) or words[place + 1].after_space else []
            )
        return planted

    def _listed_name(self, old: Word) -> Word:
        name, spoken = self._chance.choice(self._names)
        stem = likelier_form(name, self._lexicon.standard_count)
        suffix = old.form.partition("'")[2]
        suffix = suffix and "'" + turkish.attach(spoken or stem, suffix)
        return Word(name + suffix, stem + suffix, shape_of(name), old.after_space)

    def _foreign_run(self) -> list[Word]:
        words, weights = self._chance.choice(self._foreign)
        run = self._chance.choices(words, cum_weights=weights, k=self._chance.choice(_FOREIGN_RUNS))
        texts = [word.capitalize() if self._chance.random() < _FOREIGN_CAPITAL_SHARE else word for word in run]
        return [Word(text, dotted_form(text), shape_of(text), after_space=True, is_foreign=True) for text in texts]

    def _read_chunk(self, chunk: str, trust: Trust) -> list[Word]:
        words: list[Word] = []
        for kind, text in tokenizer.tokenize_chunk(chunk):
            form = likelier_form(text, self._lexicon.standard_count) if kind == tokenizer.WORD else ""
            if not form or not self._is_right(text, form, trust):
                words.append(Word(text, after_space=not words))
            else:
                shape = shape_of(text) if trust == Trust.CAPITALS else None
                words.append(Word(text, form, shape, not words, not is_turkish_form(form)))
        return words

    def _is_right(self, text: str, form: str, trust: Trust) -> bool:
        lexicon = self._lexicon
        is_standard, best = lexicon.standard_count(form) > 0, lexicon.best(form).text
        if trust == Trust.CAPITALS:
            # Editors slip too. A word that the lexicon misses is what the model must learn to leave alone.
            return is_standard or (best == form and "I" not in text)
        if trust == Trust.LETTERS and (
            form.endswith(("de", "da", "te", "ta", "ki")) or lexicon.describe(form).traits & Trait.LOOSE_SUFFIX
        ):
            return False
        # Users leave out the apostrophe of a name, but a writer who has Turkish letters is believed about those.
        is_reading = turkish.fold(best) == turkish.fold(form) and ("'" in best) == ("'" in form)
        return is_standard and is_reading and (best.replace(" ", "") == form or lexicon.standard_count(form) >= _COMMON)
