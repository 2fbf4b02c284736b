"""How standard words are written when they are spelled as spoken: `gidiyorum` as `gidiyom`."""

import re

from ...normalizer.text import turkish

_HIGH = "[ıiuü]"
_LOW = "[ae]"
_CONSONANT = f"[^{turkish.VOWELS}]"

# A pattern and its spoken spellings. `I` and `A` stand for the vowel that harmony gives.
_RULES = [
    (r"yorum$", ["yom", "orum", "om", "yorm", "yrm"]),
    (r"yorsun$", ["yosun", "yon", "osun", "on", "yosn"]),
    (r"yoruz$", ["yoz", "oruz", "oz"]),
    (r"yorsunuz$", ["yosunuz", "yonuz", "osunuz", "onuz"]),
    (rf"(?<={_HIGH})yor(?=$|{_CONSONANT})", ["yo", "o", "or"]),
    (rf"{_LOW}y{_LOW}c{_LOW}ğ{_HIGH}m$", ["IcAm", "IycAm", "AycAm", "IyAcAğIm", "AyAcAm", "AyAcAğm"]),
    (rf"{_LOW}y{_LOW}c{_LOW}ğ{_HIGH}z$", ["IcAz", "IycAz", "AycAz", "IyAcAğIz", "AyAcAz"]),
    (rf"{_LOW}y{_LOW}c{_LOW}ks{_HIGH}n$", ["IcAn", "IycAn", "AyAcAn"]),
    (rf"{_LOW}y{_LOW}c{_LOW}(?=[kğ])", ["IcA", "IycA", "AycA", "IyAcA"]),
    (rf"(?<={_HIGH})y{_LOW}c{_LOW}ğ{_HIGH}(?=[mz]$)", ["cA", "ycA", "yAcA"]),
    (rf"(?<={_HIGH})y{_LOW}c{_LOW}(?=[kğ])", ["cA", "ycA", "yIcA"]),
    (rf"(?<={_CONSONANT}){_LOW}c{_LOW}ğ{_HIGH}(?=[mz]$)", ["IcA", "cA", "ce", "AcA", "çA", "IcAğI"]),
    (rf"(?<={_CONSONANT}){_LOW}c{_LOW}ks{_HIGH}(?=n$|n{_HIGH}z$)", ["IcA", "cA", "AcA"]),
    (rf"(?<={_CONSONANT}){_LOW}c{_LOW}(?=[kğ])", ["IcA", "cA"]),
    (rf"(?<={_CONSONANT}){_LOW}y{_HIGH}m$", ["IyIm", "Im", "IIm", "Am", "Iym"]),
    (rf"{_LOW}y{_LOW}y{_HIGH}m$", ["IyIm", "AyIm", "IyAyIm", "AyAm", "IIm"]),
    (rf"(?<=..){_LOW}y(?={_LOW}[nlr]|{_HIGH}[np]|{_LOW}$|{_LOW}m|{_LOW}b)", ["Iy"]),
    (rf"(?<=[dt]{_HIGH})ğ{_HIGH}(?=[mn])", ["", "ğ", "I"]),
    (rf"(?<={_HIGH})n{_HIGH}z$", ["nz"]),
    (rf"(?<=b[ıi]l)ir(?=$|{_CONSONANT})", ["i", "r"]),
    (r"k$", ["q"]),
    (r"ğ", ["", "y"]),
    (r"v", ["w"]),
    (r"(?<=[öa])y(?=l)", [""]),
]
# With its vowel dropped, a negative suffix is one `m`, which is easily taken for a slip: `gelmdi`, `yapmcam`.
_NEGATIVE_RULES = [
    (rf"(?<=..m){_LOW}y{_LOW}c{_LOW}ğ{_HIGH}(?=[mz]$)", ["cA", "ycA"]),
    (rf"(?<=..m){_LOW}y{_LOW}c{_LOW}(?=k)", ["cA"]),
    (rf"(?<=..m){_LOW}d{_HIGH}", ["dI", "d"]),
    (rf"(?<=..m){_LOW}(?=d{_HIGH}|z|s{_HIGH}n|m{_HIGH}ş)", [""]),
    (rf"(?<=..m){_HIGH}yor", ["yor", "yo"]),
]
_NEGATIVE = [(re.compile(pattern), spellings) for pattern, spellings in _NEGATIVE_RULES]
_ALL = [(re.compile(pattern), spellings) for pattern, spellings in _RULES] + _NEGATIVE


def spoken_spellings(word: str) -> list[str]:
    return _spellings(word, _ALL)


def clipped_negatives(word: str) -> list[str]:
    return _spellings(word, _NEGATIVE)


def _spellings(word: str, rules: list[tuple[re.Pattern[str], list[str]]]) -> list[str]:
    spellings = []
    for pattern, replacements in rules:
        if (match := pattern.search(word, 1)) is not None:
            spellings += [_spell(word[: match.start()], piece) + word[match.end() :] for piece in replacements]
    return spellings


def _spell(stem: str, piece: str) -> str:
    for letter in piece:
        stem += turkish.harmonize(stem, {"I": "i", "A": "e"}[letter]) if letter in "IA" else letter
    return stem
