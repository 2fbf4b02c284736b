"""Letters typed straight after a number: a suffix (`4lere`) or a word (`4ay`)."""

import re

from . import turkish
from .lexicon import FOREIGN, Lexicon

_ONES = ["sıfır", "bir", "iki", "üç", "dört", "beş", "altı", "yedi", "sekiz", "dokuz"]
_TENS = ["", "on", "yirmi", "otuz", "kırk", "elli", "altmış", "yetmiş", "seksen", "doksan"]
_PARTS = re.compile(r"([0-9]+)(.*)", re.DOTALL)


def last_word_of(digits: str) -> str:
    """The last word of the number when it is read out, which its suffix agrees with."""
    significant = digits.rstrip("0")
    zeros = len(digits) - len(significant)
    if not significant:
        return _ONES[0]
    return (_ONES[int(significant[-1])], _TENS[int(significant[-1])], "yüz", "bin")[min(zeros, 3)]


def number_suffix(digits: str, letters: str, lexicon: Lexicon) -> str | None:
    """`letters` with their Turkish letters, if they are a suffix that this number takes."""
    suffix = turkish.attach(last_word_of(digits), letters)
    fits = turkish.fold(suffix).replace("t", "d") == turkish.fold(letters).replace("t", "d")
    return suffix if fits and suffix in lexicon.morphology.name_suffixes and set(suffix) & set(turkish.VOWELS) else None


def separate(text: str, lexicon: Lexicon) -> str | None:
    """The digits and the letters with an apostrophe or a space between them, or None for a code such as `4G`."""
    _, digits, letters, _ = _PARTS.split(text)
    if not letters.islower() or digits.startswith("0"):
        return None
    if suffix := number_suffix(digits, letters, lexicon):
        return f"{digits}'{suffix}"
    known = lexicon.find(letters)
    if known is None or lexicon.traits[known] & FOREIGN or letters in lexicon.morphology.name_suffixes:
        return None
    word = lexicon.candidates(letters, known)[0].text
    spelled_alike = turkish.fold(word) == turkish.fold(letters)
    return f"{digits} {word}" if spelled_alike and lexicon.morphology.stem_length(word) else None
