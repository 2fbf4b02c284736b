"""Letters typed after a number: a suffix (`4lere`, `3'de`) or a word (`4ay`)."""

import re
from collections.abc import Callable, Container

from . import turkish
from .tokenizer import APOSTROPHES

_ONES = ["sıfır", "bir", "iki", "üç", "dört", "beş", "altı", "yedi", "sekiz", "dokuz"]
_TENS = ["", "on", "yirmi", "otuz", "kırk", "elli", "altmış", "yetmiş", "seksen", "doksan"]
_PARTS = re.compile(rf"(?P<number>[0-9]+(?:[.,:/-][0-9]+)*)(?P<apostrophe>[{APOSTROPHES}]?)(?P<letters>[^\W\d_]+)")
# A time on the hour is read without its minutes.
_ON_THE_HOUR = re.compile("[0-9]{1,2}(?=[.:]00$)")
_ZEROS_OF_A_MILLION = 6
_AS_SOFT = str.maketrans("tç", "dc")


def last_word_of(number: str) -> str:
    """The last word of the number when it is read out, which its suffix agrees with."""
    hour = _ON_THE_HOUR.match(number)
    digits = hour[0] if hour else re.split("[,:/-]", number)[-1].replace(".", "")
    significant = digits.rstrip("0")
    zeros = len(digits) - len(significant)
    if not significant:
        return _ONES[0]
    if zeros >= _ZEROS_OF_A_MILLION:
        return "milyon" if zeros < _ZEROS_OF_A_MILLION + 3 else "milyar"
    return (_ONES[int(significant[-1])], _TENS[int(significant[-1])], "yüz", "bin")[min(zeros, 3)]


def number_suffix(number: str, letters: str, suffixes: Container[str]) -> str | None:
    """`letters` with their Turkish letters and their `d` or `t`, if they are a suffix that this number takes."""
    spoken = last_word_of(number)
    suffix = turkish.attach(spoken, letters)
    fits = turkish.fold(suffix.translate(_AS_SOFT)) == turkish.fold(letters.translate(_AS_SOFT))
    return suffix if fits and suffix in suffixes and set(suffix) & set(turkish.VOWELS) else None


def mend(text: str, suffixes: Container[str], word_of: Callable[[str], str | None]) -> str | None:
    """The number and its letters as they should be, or None if they are right already or a code such as `4G`."""
    if not (parts := _PARTS.fullmatch(text)):
        return None
    number, apostrophe, letters = parts.group("number", "apostrophe", "letters")
    if apostrophe:
        suffix = number_suffix(number, turkish.lower(letters), suffixes)
        return f"{number}{apostrophe}{suffix}" if suffix and suffix != letters and not letters.isupper() else None
    if not letters.islower() or (number.startswith("0") and number.isdigit()):
        return None
    if suffix := number_suffix(number, letters, suffixes):
        return f"{number}'{suffix}"
    word = letters not in suffixes and number.isdigit() and word_of(letters)
    return f"{number} {word}" if word else None
