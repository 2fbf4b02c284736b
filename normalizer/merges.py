"""Joins pieces that belong together: `hiç bir`, `Ajax ın`, `s p a c e d` letters."""

import math
from collections.abc import Iterator
from dataclasses import replace

from normalizer import methods, turkish
from normalizer.bundle import Bundle
from normalizer.candidate import RESPELL
from normalizer.lexicon import FOREIGN, STANDARD, Lexicon
from normalizer.numbers import number_suffix
from normalizer.tokens import AFTER_A_WORD, HAS_CHOICE, LOWER, MAY_JOIN, TURKISH_WORD, Token, starts_of

AFTER_NUMBER, AFTER_NAME, AFTER_WORD = range(3)
_FEWEST_SPACED_LETTERS = 3
_SPACED_LETTERS_CHANCE = 0.9
_NAME_CHANCE = 60


def join_suffix(lexicon: Lexicon, left: Token, suffix: str) -> tuple[int, str] | None:
    """What kind of token `left` is, and how it is written with `suffix`, if it can take that suffix."""
    if left.text.isascii() and left.text.isdigit():
        fitted = number_suffix(left.text, suffix, lexicon)
        return (AFTER_NUMBER, f"{left.text}'{fitted}") if fitted else None
    word = left.candidates[0]
    if not left.form or "'" in word.text or " " in word.text:
        return None
    if lexicon.capital_chances[word.first] >= _NAME_CHANCE or (
        left.shape != LOWER and not lexicon.traits[word.first] & STANDARD
    ):
        fitted = turkish.harmonize(word.text, suffix)
        suffix = fitted if turkish.fold(fitted) == turkish.fold(suffix) else suffix
        return (AFTER_NAME, f"{word.text}'{suffix}") if suffix in lexicon.morphology.name_suffixes else None
    joined = word.text + turkish.harmonize(word.text, suffix)
    is_word = lexicon.is_standard(joined) and turkish.fold(joined).endswith(turkish.fold(suffix))
    return (AFTER_WORD, joined) if is_word and not lexicon.traits[word.first] & FOREIGN else None


class Merges:
    def __init__(self, bundle: Bundle, lexicon: Lexicon, min_confidence: float) -> None:
        table = bundle.table("merges")
        self._lexicon = lexicon
        self._min_chance = max(min_confidence, 0.5)
        # By the right-hand piece: the chance of a merge after each known left piece, or after each kind of token.
        self._pairs: dict[str, dict[str, float]] = table["pairs"]
        self._suffixes: dict[str, list[float]] = table["suffixes"]

    def may_join(self, form: str, best: str) -> bool:
        return best in self._pairs or form in self._suffixes or len(form) == 1

    def apply(self, text: str, tokens: list[Token]) -> list[Token]:
        found = list(self._find(tokens))
        if not found:
            return tokens
        starts = starts_of(text, tokens)
        merged: list[Token] = []
        done = 0
        for first, last, joined, chance in found:
            pieces = tokens[first : last + 1]
            span = text[starts[first] : starts[last] + len(pieces[-1].text)]
            spaced = span == " ".join(piece.text for piece in pieces)
            if first >= done and spaced and all(piece.method != "dictionary" for piece in pieces):
                merged += [*tokens[done:first], self._token(span, pieces, joined, chance)]
                done = last + 1
        return merged + tokens[done:]

    def _find(self, tokens: list[Token]) -> Iterator[tuple[int, int, str, float]]:
        """The first and last token of each merge, its form and its chance."""
        letters_end = 0
        for index in [index for index, token in enumerate(tokens) if token.signals & MAY_JOIN]:
            token = tokens[index]
            if len(token.form) == 1 and index >= letters_end:
                letters_end = index
                while letters_end < len(tokens) and len(tokens[letters_end].form) == 1:
                    letters_end += 1
                if word := self._spaced_word(tokens[index:letters_end]):
                    yield index, letters_end - 1, word, _SPACED_LETTERS_CHANCE
            if index:
                left, right = tokens[index - 1].candidates[0].text, token.candidates[0].text
                if (chance := self._pairs.get(right, {}).get(left, 0.0)) >= self._min_chance:
                    yield index - 1, index, left + right, chance
                elif (chances := self._suffixes.get(token.form)) and (
                    joined := join_suffix(self._lexicon, tokens[index - 1], token.form)
                ):
                    if chances[joined[0]] >= self._min_chance:
                        yield index - 1, index, joined[1], chances[joined[0]]

    def _spaced_word(self, letters: list[Token]) -> str | None:
        if len(letters) < _FEWEST_SPACED_LETTERS or self._min_chance > _SPACED_LETTERS_CHANCE:
            return None
        form = "".join(letter.form for letter in letters)
        known = self._lexicon.find(form)
        word = form if known is None else self._lexicon.candidates(form, known)[0].text
        return word if turkish.fold(word) == turkish.fold(form) and self._lexicon.morphology.stem_length(word) else None

    def _token(self, span: str, pieces: list[Token], joined: str, chance: float) -> Token:
        first = pieces[0]
        candidate = self._lexicon.candidate(joined, math.log(chance), RESPELL, methods.SPACING)
        return replace(
            first,
            text=span,
            candidates=[candidate],
            next_place=AFTER_A_WORD,
            typed=first.typed and "".join(piece.typed for piece in pieces),
            form=first.form and "".join(piece.form for piece in pieces),
            method="merge",
            signals=first.signals & ~HAS_CHOICE | TURKISH_WORD,
            quiet=False,
        )
