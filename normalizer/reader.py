"""Turns posts into tokens with their candidates. Each distinct chunk is worked out once, then cached."""

import math
from collections.abc import Sequence
from itertools import chain
from time import perf_counter

from . import candidate as kinds
from . import lexicon as words
from . import methods, numbers, orthography, tokenizer, tokens, turkish
from .candidate import Candidate
from .dictionary import Dictionary
from .fallback import Fallback
from .lexicon import Lexicon
from .merges import Merges
from .recaser import Recaser
from .result import Usage
from .tokens import AFTER_A_WORD, AFTER_ABBREVIATION, OPEN, START, Token

# Measured in characters, so that long chunks cannot make it large.
CACHE_SIZE = 1_000_000
_SURE = math.log(0.8)
_POSSIBLE_NAME = 10
_NUMBER_RULE_SCORE = math.log(0.9)
_ALL_METHODS = methods.mask_of(methods.METHODS)

_AFTER_ABBREVIATION = (AFTER_ABBREVIATION,) * 4
_AFTER_STOP = (START, START, START, OPEN)
_AFTER_MARK = (START, OPEN, OPEN, OPEN)
_AFTER_ORDINAL = (OPEN, OPEN, OPEN, OPEN)
_HABIT_OF_KIND = (0, tokens.LOST_LETTERS, tokens.SWAPPED_LETTERS, *[tokens.NOISY] * 5)
# Symbols and emoji come after all punctuation.
_FIRST_PICTURE = "\u2190"

Chunks = dict[str, tuple[Token, ...]]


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
        self._cache: Chunks = {}
        self._cached_characters = 0

    def read(self, texts: Sequence[str]) -> list[list[Token]]:
        # A full cache is replaced, never cleared, and only finished tokens enter it: threads need no lock.
        if self._cached_characters > CACHE_SIZE:
            self._cache, self._cached_characters = {}, 0
        cache = self._cache
        posts = list(map(tokenizer.split_chunks, texts))
        if unread := set().union(*posts).difference(cache):
            cache.update(self._read_chunks(sorted(unread), cache))
        self._usage.cache_lookups += sum(map(len, posts))
        return [[token for chunk in post for token in cache[chunk]] for post in posts]

    def _read_chunks(self, chunks: list[str], cache: Chunks) -> Chunks:
        """Sorted chunks are read faster, since neighbours share their way through the lexicon."""
        new: Chunks = {}
        missed: list[Token] = []
        for chunk in chunks:
            if not tokenizer.is_plain_word(chunk):
                read = []
                for kind, text in tokenizer.tokenize_chunk(chunk):
                    if kind != tokenizer.WORD:
                        read.append(self._other(kind, text))
                    elif tokenizer.is_plain_word(text):
                        read += cache.get(text) or new.get(text) or new.setdefault(text, (self._word(text, missed),))
                    else:
                        read.append(self._word(text, missed))
                new[chunk] = tuple(read)
            elif chunk not in new:
                new[chunk] = (self._word(chunk, missed),)
        if missed:
            self._fall_back(missed)
        if self._dictionary:
            self._dictionary.mark(chain.from_iterable(new.values()))
        self._cached_characters += sum(map(len, new))
        self._usage.cache_misses += len(chunks)
        return new

    def _other(self, kind: str, text: str) -> Token:
        if kind == tokenizer.PAUSE:
            return Token(text, self._pause, AFTER_A_WORD)
        if kind == tokenizer.STOP and ".." not in text and "…" not in text:
            return Token(text, self._break, _AFTER_STOP)
        if kind == tokenizer.SUFFIXED_NUMBER and (fixed := numbers.separate(text, self._lexicon)):
            marker = self._number[0].first
            separated = Candidate(fixed, _NUMBER_RULE_SCORE, kinds.APOSTROPHE, methods.NAMES, marker, marker)
            if self._allowed_methods & methods.NAMES:
                return Token(text, [separated], AFTER_A_WORD, method="number", may_change=tokens.ANYWHERE)
        if kind in (tokenizer.NUMBER, tokenizer.SUFFIXED_NUMBER):
            return Token(text, self._number, _AFTER_ORDINAL if text.endswith(".") else AFTER_A_WORD)
        if kind == tokenizer.PROTECTED and text[0].isalnum() and "://" not in text:
            return Token(text, self._break, _AFTER_ORDINAL)
        is_chatty = kind == tokenizer.PROTECTED or text[0] >= _FIRST_PICTURE
        return Token(text, self._break, _AFTER_MARK, signals=tokens.CHATTY * is_chatty)

    def _word(self, text: str, missed: list[Token]) -> Token:
        lexicon = self._lexicon
        shape = tokens.shape_of(text)
        form = text if shape == tokens.LOWER else turkish.lower(text)
        if orthography.is_turkish_form(form) and "I" not in text:
            typed, readable, signals = text, True, 0
        else:
            typed, form, readable = self._spelling(text)
            shape, signals = tokens.shape_of(typed), tokens.HAS_MARKS * orthography.has_marks(typed)
        token = Token(text, [], AFTER_A_WORD, typed, form, shape, "lexicon", signals, 1)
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
        if not readable and orthography.is_turkish_form(short := turkish.shorten_runs(form)):
            return turkish.shorten_runs(typed), short, True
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
            key = turkish.loose_key(plain).encode()
            readings = [plain, *map(lexicon.spell, lexicon.words_by_key([key], shortened=False))]
            return any(map(lexicon.morphology.stem_length, readings))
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

    def _usable(self, token: Token, candidates: list[Candidate]) -> list[Candidate]:
        if self._allowed_methods != _ALL_METHODS:
            candidates = [option for option in candidates if option.methods & self._allowed_methods or not option.kind]
        if token.shape == tokens.TITLE and "'" in token.form:
            # A capital and an apostrophe together are the writer's word that this is a name, if it can be one.
            stem = self._lexicon.word_id(token.form.partition("'")[0])
            if self._lexicon.capital_chances[stem] > _POSSIBLE_NAME:
                candidates = [option for option in candidates if "'" in option.text or " " in option.text]
        return candidates or [self._lexicon.candidate(token.form, 0.0, kinds.KEEP, 0)]

    def _settle(self, token: Token, candidates: list[Candidate], traits: int) -> None:
        """Gives a word its candidates, and the signals that it sends to the rest of its post."""
        form = token.form
        if self._allowed_methods != _ALL_METHODS or "'" in form:
            candidates = self._usable(token, candidates)
        best = candidates[0]
        signals = token.signals | tokens.HAS_CHOICE if len(candidates) > 1 else token.signals
        if best.kind and best.score > _SURE:
            signals |= _HABIT_OF_KIND[best.kind] | tokens.TURKISH_WORD * (not traits & (words.FOREIGN | words.SHARED))
        elif traits & words.FOREIGN:
            # A lone letter may be part of a spaced word.
            signals |= tokens.FOREIGN_WORD * (len(form) > 1 or not token.typed.isascii())
        elif not traits & words.SHARED and len(form) > 1 and self._lexicon.capital_chances[best.first] < 50:
            signals |= tokens.TURKISH_WORD * (traits & words.STANDARD)
        if not token.typed.isascii() and not form.isascii() and not traits & words.FOREIGN:
            signals |= tokens.TURKISH_LETTERS
            if "ı" in form or "ş" in form or "ğ" in form:
                signals |= tokens.DOTTED_LETTERS | tokens.TURKISH_WORD
        if token.shape == tokens.UPPER and not traits & words.ACRONYM:
            signals |= tokens.SHOUTED
        if self._merges.may_join(form, best.text) and self._allowed_methods & methods.SPACING:
            signals |= tokens.MAY_JOIN
        signals |= tokens.QUESTION * (best.text in turkish.QUESTIONS)
        if traits & words.ABBREVIATION:
            token.next_place = _AFTER_ABBREVIATION
        token.candidates, token.signals = candidates, signals
        is_right = len(candidates) == 1 and not best.kind and token.typed == token.text
        token.may_change = self._recaser.may_change(token, best) if is_right else tokens.ANYWHERE
