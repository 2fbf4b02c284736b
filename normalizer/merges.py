"""Joins pieces that belong together: `hiç bir`, `Ajax ın`, `s p a c e d` letters."""

import math
from dataclasses import replace
from typing import NamedTuple

from . import methods, turkish
from .bundle import Bundle
from .candidate import RESPELL
from .lexicon import COUNT_STEP, FOREIGN, STANDARD, Lexicon
from .numbers import number_suffix
from .tokens import AFTER_A_WORD, ANYWHERE, HAS_CHOICE, LOWER, MAY_JOIN, TURKISH_WORD, UPPER, Token, starts_of

AFTER_NUMBER, AFTER_NAME, AFTER_WORD = range(3)
_NAME_CHANCE = 60
# These are words as well as suffixes, and a careful writer knows which is meant.
_CLITICS = frozenset(["de", "da", "ki", "ya"])
_SPACED_WORD_LENGTHS = range(3, 21)
_SPACED_LETTERS_CHANCE = 0.9
_MOST_SPACED_LETTERS = 140
# In nats: what one more word costs in a run of spaced letters, and a letter that is part of none.
_WORD_COST, _STRAY_LETTER_COST = 20.0, 12.0


class Merge(NamedTuple):
    first: int
    last: int
    form: str
    chance: float


def join_suffix(lexicon: Lexicon, left: Token, suffix: str) -> tuple[int, str] | None:
    """What kind of token `left` is, and how it is written with `suffix`, if it can take that suffix."""
    if left.text.isascii() and left.text.isdigit():
        fitted = number_suffix(left.text, suffix, lexicon)
        return (AFTER_NUMBER, f"{left.text}'{fitted}") if fitted else None
    word = left.candidates[0]
    if not left.form or "'" in word.text or " " in word.text:
        return None
    traits = lexicon.traits[word.first]
    if lexicon.capital_chances[word.first] >= _NAME_CHANCE or (left.shape != LOWER and not traits & STANDARD):
        fitted = turkish.attach(word.text, suffix)
        if turkish.fold(fitted) == turkish.fold(suffix) or lexicon.is_standard(f"{word.text}'{fitted}"):
            suffix = fitted
        return (AFTER_NAME, f"{word.text}'{suffix}") if suffix in lexicon.morphology.name_suffixes else None
    joined = word.text + turkish.harmonize(word.text, suffix)
    is_word = lexicon.is_standard(joined) and turkish.fold(joined).endswith(turkish.fold(suffix))
    return (AFTER_WORD, joined) if is_word and not traits & FOREIGN else None


class Merges:
    def __init__(self, bundle: Bundle, lexicon: Lexicon, min_confidence: float) -> None:
        table = bundle.table("merges")
        self._lexicon = lexicon
        self._min_chance = max(min_confidence, 0.5)
        # By the right-hand piece: the merge after each known left piece, or its chance after each kind of token.
        self._pairs: dict[str, dict[str, tuple[str, float]]] = table["pairs"]
        self._suffixes: dict[str, list[float]] = table["suffixes"]

    def may_join(self, form: str, best: str) -> bool:
        return best in self._pairs or form in self._suffixes or len(form) == 1

    def apply(self, text: str, tokens: list[Token], careful: bool) -> list[Token]:
        found = self._find(tokens, careful)
        if not found:
            return tokens
        starts = starts_of(text, tokens)
        merged: list[Token] = []
        done = 0
        for merge in found:
            pieces = tokens[merge.first : merge.last + 1]
            span = text[starts[merge.first] : starts[merge.last] + len(pieces[-1].text)]
            spaced = span == " ".join(piece.text for piece in pieces)
            if merge.first >= done and spaced and all(piece.method != "dictionary" for piece in pieces):
                merged += [*tokens[done : merge.first], self._token(span, pieces, merge)]
                done = merge.last + 1
        return merged + tokens[done:]

    def _find(self, tokens: list[Token], careful: bool) -> list[Merge]:
        found = []
        letters_end = 0
        for index, token in enumerate(tokens):
            if token.signals & MAY_JOIN:
                if index and (merge := self._join(tokens, index)) and merge.chance >= self._min_chance:
                    is_clitic = token.form in _CLITICS and tokens[index - 1].form
                    is_or = token.form == "ya" and index + 1 < len(tokens) and tokens[index + 1].form == "da"
                    if not (is_or or (is_clitic and careful)):
                        found.append(merge)
                if len(token.form) == 1 and index >= letters_end:
                    letters_end = index + 1
                    while letters_end < len(tokens) and len(tokens[letters_end].form) == 1:
                        letters_end += 1
                    if words := self._spaced_words(tokens[index:letters_end], index):
                        # A first letter that looked like the suffix of the word before it is not one.
                        found[-1:] = [merge for merge in found[-1:] if merge.last < index] + words
        return found

    def _join(self, tokens: list[Token], index: int) -> Merge | None:
        left, right = tokens[index - 1], tokens[index]
        if right.text == "I" and left.shape != UPPER:
            return None
        if (lefts := self._pairs.get(right.candidates[0].text)) and (known := lefts.get(left.candidates[0].text)):
            return Merge(index - 1, index, *known)
        chances = self._suffixes.get(right.form)
        # Most such suffixes join numbers alone, which spares a look at the word before them.
        if not chances or (left.form and max(chances[AFTER_NAME], chances[AFTER_WORD]) < self._min_chance):
            return None
        joined = join_suffix(self._lexicon, left, right.form)
        return Merge(index - 1, index, joined[1], chances[joined[0]]) if joined else None

    def _spaced_words(self, letters: list[Token], offset: int) -> list[Merge]:
        """The likeliest words in a run of letters, if they use up most of it."""
        fits = _SPACED_WORD_LENGTHS.start <= len(letters) <= _MOST_SPACED_LETTERS
        if not fits or self._min_chance > _SPACED_LETTERS_CHANCE:
            return []
        text = "".join(letter.form for letter in letters)
        # For each length of the run's start: its least cost, and the word that it then ends in.
        best = [(0.0, "")]
        for end in range(1, len(text) + 1):
            words = [self._word(text[end - length : end]) for length in _SPACED_WORD_LENGTHS if length <= end]
            options = [(best[end - len(form)][0] + cost, form) for cost, form in filter(None, words)]
            best.append(min([(best[-1][0] + _STRAY_LETTER_COST, ""), *options]))
        found, end = [], len(text)
        while end:
            form = best[end][1]
            if form:
                found.append(Merge(offset + end - len(form), offset + end - 1, form, _SPACED_LETTERS_CHANCE))
            end -= len(form) or 1
        return found[::-1] if 5 * sum(len(merge.form) for merge in found) >= 4 * len(text) else []

    def _word(self, form: str) -> tuple[float, str] | None:
        """The cost and spelling of the standard word that these letters are, but for Turkish letters."""
        lexicon = self._lexicon
        if (known := lexicon.find(form)) is None:
            return None
        word = lexicon.candidates(form, known)[0]
        alike = len(word.text) == len(form) and turkish.fold(word.text) == turkish.fold(form)
        if not alike or not lexicon.morphology.stem_length(word.text):
            return None
        return _WORD_COST - COUNT_STEP * lexicon.log_counts[word.first], word.text

    def _token(self, span: str, pieces: list[Token], merge: Merge) -> Token:
        first = pieces[0]
        return replace(
            first,
            text=span,
            candidates=[self._lexicon.candidate(merge.form, math.log(merge.chance), RESPELL, methods.SPACING)],
            next_place=AFTER_A_WORD,
            typed=first.typed and "".join(piece.typed for piece in pieces),
            form=first.form and "".join(piece.form for piece in pieces),
            method="merge",
            signals=first.signals & ~HAS_CHOICE | TURKISH_WORD,
            may_change=ANYWHERE,
        )
