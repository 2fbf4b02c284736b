"""Turns posts into tokens with their candidates. Each distinct chunk is worked out once, then cached."""

import math
from collections.abc import Sequence
from itertools import chain
from time import perf_counter

from normalizer import candidate as kinds
from normalizer import lexicon as words
from normalizer import methods, numbers, orthography, tokenizer, tokens
from normalizer.candidate import Candidate
from normalizer.dictionary import Dictionary
from normalizer.fallback import Fallback
from normalizer.lexicon import Lexicon
from normalizer.merges import Merges
from normalizer.recaser import Recaser
from normalizer.result import Usage
from normalizer.tokens import AFTER_A_WORD, AFTER_ABBREVIATION, OPEN, START, Token

# Measured in characters, so that long chunks cannot make it large.
CACHE_SIZE = 1_000_000
_SURE = math.log(0.8)
_NUMBER_RULE_SCORE = math.log(0.9)
_ALL_METHODS = methods.mask_of(methods.METHODS)

_AFTER_ABBREVIATION = (AFTER_ABBREVIATION,) * 4
_AFTER_STOP = (START, START, START, OPEN)
_AFTER_MARK = (START, OPEN, OPEN, OPEN)
_AFTER_ORDINAL = (OPEN, OPEN, OPEN, OPEN)
_HABIT_OF_KIND = (0, tokens.LOST_LETTERS, tokens.SWAPPED_LETTERS, *[tokens.NOISY] * 5)
_DOTTED_LETTERS = frozenset("ışğ")


class Reader:
    def __init__(
        self,
        lexicon: Lexicon,
        fallback: Fallback,
        merges: Merges,
        recaser: Recaser,
        dictionary: Dictionary | None,
        allowed_methods: int,
        usage: Usage,
    ) -> None:
        self._lexicon, self._fallback, self._merges, self._recaser = lexicon, fallback, merges, recaser
        self._dictionary, self._allowed_methods, self._usage = dictionary, allowed_methods, usage
        self._break, self._pause, self._number = (
            [lexicon.candidate(word, 0.0, kinds.KEEP, 0)] for word in words.MARKERS
        )
        self._cache: dict[str, Sequence[Token]] = {}
        self._cached_characters = 0

    def read(self, texts: Sequence[str]) -> list[list[Token]]:
        # A full cache is replaced, never cleared, and only finished tokens enter it: threads need no lock.
        if self._cached_characters > CACHE_SIZE:
            self._cache, self._cached_characters = {}, 0
        cache = self._cache
        posts = [tokenizer.split_chunks(text) for text in texts]
        new: dict[str, Sequence[Token]] = {}
        missed: list[Token] = []
        for chunk in chain.from_iterable(posts):
            if chunk not in cache and chunk not in new:
                new[chunk] = self._read_chunk(chunk, cache, missed)
        if missed:
            self._fall_back(missed)
        if self._dictionary:
            self._dictionary.mark(chain.from_iterable(new.values()))
        cache.update(new)
        self._cached_characters += sum(map(len, new))
        self._usage.cache_lookups += sum(map(len, posts))
        self._usage.cache_misses += len(new)
        return [[token for chunk in post for token in cache[chunk]] for post in posts]

    def _read_chunk(self, chunk: str, cache: dict[str, Sequence[Token]], missed: list[Token]) -> Sequence[Token]:
        pieces = tokenizer.tokenize_chunk(chunk)
        read = []
        for kind, text in pieces:
            if kind != tokenizer.WORD:
                read.append(self._other(kind, text))
            elif len(pieces) > 1 and len(alone := cache.get(text, ())) == 1 and alone[0].form:
                read.append(alone[0])
            else:
                read.append(self._word(text, missed))
        return read

    def _other(self, kind: str, text: str) -> Token:
        if kind == tokenizer.PAUSE:
            return Token(text, self._pause, AFTER_A_WORD)
        if kind == tokenizer.SUFFIXED_NUMBER and (fixed := numbers.separate(text, self._lexicon)):
            marker = self._number[0].first
            separated = Candidate(fixed, _NUMBER_RULE_SCORE, kinds.APOSTROPHE, methods.NAMES, marker, marker)
            if self._allowed_methods & methods.NAMES:
                return Token(text, [separated], AFTER_A_WORD, method="number", quiet=False)
        if kind in (tokenizer.NUMBER, tokenizer.SUFFIXED_NUMBER):
            return Token(text, self._number, _AFTER_ORDINAL if text.endswith(".") else AFTER_A_WORD)
        if kind == tokenizer.STOP and ".." not in text and "…" not in text:
            return Token(text, self._break, _AFTER_STOP)
        is_code = kind == tokenizer.PROTECTED and text[0].isalnum() and "://" not in text
        return Token(text, self._break, _AFTER_ORDINAL if is_code else _AFTER_MARK)

    def _word(self, text: str, missed: list[Token]) -> Token:
        lexicon = self._lexicon
        typed, form, readable = self._spelling(text)
        token = Token(text, [], AFTER_A_WORD, typed, form, tokens.shape_of(typed), "lexicon", 0, 1)
        known = lexicon.find(form)
        if known is not None:
            self._settle(token, lexicon.candidates(form, known), lexicon.traits[known])
            return token
        token.tally += tokens.ONE_UNKNOWN
        if readable:
            token.method = "seq2seq"
            missed.append(token)
        else:
            traits = 0 if orthography.is_latin(typed) else words.FOREIGN
            self._settle(token, [lexicon.candidate(form, 0.0, kinds.KEEP, 0)], traits)
        return token

    def _spelling(self, text: str) -> tuple[str, str, bool]:
        """The word as it was meant to be typed, its form, and whether the models can read that."""
        lexicon = self._lexicon
        typed, form = text, orthography.to_form(text)
        readable = orthography.is_turkish_form(form)
        if not readable or len(form) != len(text):
            typed = orthography.compose(text)
        if not readable and (unmasked := orthography.unmask(typed)) and self._is_disguise(typed, form, unmasked):
            typed, form, readable = unmasked, orthography.to_form(unmasked), True
        if "I" in typed and "İ" not in typed and not lexicon.is_standard(form):
            dotted = orthography.dotted_form(typed)
            if typed.isascii() or lexicon.is_standard(dotted):
                form = dotted
        return typed, form, readable

    def _is_disguise(self, typed: str, form: str, unmasked: str) -> bool:
        """Whether this is a Turkish word in look-alike letters, and not a foreign word or a name with its accents."""
        lexicon = self._lexicon
        plain = orthography.to_form(unmasked)
        own, known = lexicon.find(form), lexicon.find(plain)
        if not orthography.is_turkish_form(plain) or (
            own is not None and lexicon.traits[own] & (words.FOREIGN | words.SHARED)
        ):
            return False
        if known is None:
            return lexicon.morphology.stem_length(plain) > 0
        meant = lexicon.candidates(plain, known)[0]
        if not orthography.is_latin(typed):
            return bool(lexicon.traits[meant.first] & words.STANDARD) and not lexicon.traits[known] & words.FOREIGN
        is_name = lexicon.capital_chances[meant.first] > 50
        return not is_name and len(plain) > 2 and lexicon.morphology.stem_length(meant.text.partition(" ")[0]) > 0

    def _fall_back(self, missed: list[Token]) -> None:
        started = perf_counter()
        found, read = self._fallback.candidates(list({token.form: None for token in missed}))
        for token in missed:
            self._settle(token, found[token.form], 0)
        self._usage.seq2seq_words += read
        self._usage.seq2seq_seconds += perf_counter() - started

    def _settle(self, token: Token, candidates: list[Candidate], traits: int) -> None:
        """Gives a word its candidates, and the signals that it sends to the rest of its post."""
        form = token.form
        if self._allowed_methods != _ALL_METHODS:
            allowed = [option for option in candidates if option.methods & self._allowed_methods or not option.kind]
            candidates = allowed or [self._lexicon.candidate(form, 0.0, kinds.KEEP, 0)]
        best = candidates[0]
        signals = tokens.HAS_CHOICE if len(candidates) > 1 else 0
        if best.kind and best.score > _SURE:
            signals |= _HABIT_OF_KIND[best.kind] | tokens.TURKISH_WORD
        elif traits & words.FOREIGN:
            signals |= tokens.FOREIGN_WORD
        elif not traits & words.SHARED and self._lexicon.capital_chances[best.first] < 50:
            signals |= tokens.TURKISH_WORD * (traits & words.STANDARD)
        if not form.isascii() and not traits & words.FOREIGN:
            signals |= tokens.TURKISH_LETTERS
            if not _DOTTED_LETTERS.isdisjoint(form):
                signals |= tokens.DOTTED_LETTERS | tokens.TURKISH_WORD
        if token.shape == tokens.UPPER and not traits & words.ACRONYM:
            signals |= tokens.SHOUTED
        if self._merges.may_join(form, best.text) and self._allowed_methods & methods.SPACING:
            signals |= tokens.MAY_JOIN
        if traits & words.ABBREVIATION:
            token.next_place = _AFTER_ABBREVIATION
        token.candidates, token.signals = candidates, signals
        token.quiet = len(candidates) == 1 and not best.kind and self._recaser.leaves_alone(token, best)
