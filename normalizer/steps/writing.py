"""Writes a chosen spelling in a chosen shape."""

from rapidfuzz.distance import Levenshtein

from ..bundle.lexicon import Lexicon, Trait
from ..result import Case
from ..text import turkish
from ..text.capital_i import likelier_form, with_foreign_i
from ..text.orthography import restore_marks
from ..text.shapes import Shape, shape_of
from ..text.tokenizer import before_apostrophe
from .alternatives import NAME_CHANCE
from .tokens import Signal, Token

_HAS_MARKS, _FIXED, _DOUBTFUL_I = int(Signal.HAS_MARKS), int(Signal.FIXED), int(Signal.DOUBTFUL_I)
_LOWER, _TITLE, _UPPER, _MIXED = map(int, Shape)
_FOREIGN, _TURKISH = int(Trait.FOREIGN), int(Trait.VALID | Trait.STANDARD)
_ALSO_FOREIGN, _VALID = int(Trait.FOREIGN | Trait.SHARED), int(Trait.VALID)


class Writer:
    def __init__(self, lexicon: Lexicon, case: Case) -> None:
        self._lexicon, self._case = lexicon, case

    def write(self, token: Token, text: str, shape: int) -> str:
        if token.signals & _FIXED:
            return self._write_fixed(token, text, shape)
        plain_stem = text.partition(" ")[0].partition("'")[0]
        meant = with_foreign_i(plain_stem, self._is_turkish, self._is_foreign) if "ı" in plain_stem else plain_stem
        is_dotted, plain_stem = meant != plain_stem, meant
        word = text = plain_stem + text[len(plain_stem) :]
        if token.signals & _HAS_MARKS:
            text = restore_marks(token.typed, text)
        if self._case == "keep":
            return token.typed if word == token.form else _cased_like(token.typed, text)
        if shape == _LOWER:
            return text
        stem, rest = text[: len(plain_stem)], text[len(plain_stem) :]
        if not token.typed.islower():
            typed_stem = before_apostrophe(token.typed)
            if shape == shape_of(typed_stem) and self._spells(token, typed_stem, plain_stem, is_dotted):
                return typed_stem + rest
        odd = self._lexicon.spellings.odd.get(plain_stem)
        if odd and (shape_of(odd) in (shape, _MIXED) or shape == _MIXED):
            return odd + rest
        count = len(stem) if shape == _UPPER else 1
        is_foreign = is_dotted or ("i" in stem[:count] and self._lexicon.describe(plain_stem).traits & _FOREIGN)
        return (stem[:count].upper() if is_foreign else turkish.upper(stem[:count])) + stem[count:] + rest

    def _is_turkish(self, word: str) -> bool:
        """Only a word that mostly has capitals can have got its `ı` from one."""
        about = self._lexicon.describe(word)
        return about.capital < NAME_CHANCE or bool(about.traits & _VALID)

    def _is_foreign(self, word: str) -> bool:
        return bool(self._lexicon.describe(word).traits & _ALSO_FOREIGN)

    def _spells(self, token: Token, typed: str, stem: str, is_foreign: bool) -> bool:
        """Whether the writer's own letters are this stem. Only a Turkish word has its `I` dotted, and no acronym."""
        usual = self._lexicon.spellings.odd.get(stem, "")
        if not token.signals & _DOUBTFUL_I:
            # `İnstagram` has a dot too many.
            return token.form.partition("'")[0] == stem and not ("İ" in typed and "I" in usual)
        if likelier_form(typed, stem.__eq__) != stem:
            return False
        if is_foreign or (len(typed) > 1 and typed.isupper()):
            return True
        traits = self._lexicon.describe(stem).traits
        return "ı" in stem or "I" in usual or bool(traits & _FOREIGN) or not traits & _TURKISH

    def _write_fixed(self, token: Token, text: str, shape: int) -> str:
        """The dictionary and the rules keep any capitals of their own. `token.typed` is what they gave."""
        if token.method == "merge" and " " in token.form and "'" in text:
            return token.typed.rpartition(" ")[0] + text[text.rindex("'") :]
        written = text if token.method == "number" else token.typed
        if not written.islower() or self._case == "lower":
            return written
        if self._case == "keep":
            return _cased_like(token.text, written)
        return turkish.capitalize(written) if shape == _TITLE else written


def _cased_like(typed: str, text: str) -> str:
    if (shape := shape_of(typed)) != Shape.MIXED:
        return turkish.upper(text) if shape == Shape.UPPER else turkish.capitalize(text) if shape else text
    letters = list(text)
    for block in Levenshtein.opcodes(turkish.lower(typed), text):
        sources, targets = range(block.src_start, block.src_end), range(block.dest_start, block.dest_end)
        for source, target in zip(sources, targets, strict=False):
            if typed[source : source + 1].isupper():
                letters[target] = turkish.upper(text[target])
    return "".join(letters)
