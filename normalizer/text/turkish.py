"""Letters, letter case and vowel harmony, the Turkish way."""

import re

LETTERS = "abcçdefgğhıijklmnoöpqrsştuüvwxyz"
VOWELS = "aeıioöuü"
VOICELESS = "çfhkpsşt"

_NO_VOWELS = str.maketrans("", "", VOWELS)
_REPEAT = re.compile(r"(.)(?=\1)")
_THIRD_REPEAT = re.compile(r"(.)(?=\1\1)")
_LOW_VOWEL_AFTER = dict(zip("aıoueiöü", "aaaaeeee", strict=True))
_HIGH_VOWEL_AFTER = dict(zip("aıoueiöü", "ııuuiiüü", strict=True))
# The first alternatives are the suffixes that never change their vowel.
_SUFFIX_VOWEL = re.compile(f"yor|ken|(?<=[aen])ki|(?<=[ae])bil|[{VOWELS}]")


def lower(text: str) -> str:
    return text.replace("I", "ı").replace("İ", "i").lower()


def upper(text: str) -> str:
    return text.replace("i", "İ").upper()


def capitalize(text: str) -> str:
    return upper(text[:1]) + text[1:]


def fold(word: str) -> str:
    """The word as typed on a keyboard without Turkish letters, less apostrophes and spaces."""
    # A chain of replacements is several times faster than `translate` on text that is not ASCII.
    if not word.isascii():
        word = word.replace("ı", "i").replace("ş", "s").replace("ü", "u")
        word = word.replace("ç", "c").replace("ğ", "g").replace("ö", "o")
    return word.replace("'", "").replace(" ", "")


def loose_key(word: str) -> str:
    """What spellings share when they differ only in Turkish letters and repeats."""
    return unstretch(fold(word))


def consonants(word: str) -> str:
    return word.translate(_NO_VOWELS)


def unstretch(word: str) -> str:
    return _REPEAT.sub("", word)


def shorten_runs(word: str) -> str:
    """Cut stretched letters to two, which is the most that a real word has."""
    return _THIRD_REPEAT.sub("", word)


def last_vowel(word: str) -> str:
    """Words without a vowel are read letter by letter (`gs` is `ge se`), so they end in `e`."""
    for letter in reversed(word):
        if letter in VOWELS:
            return letter
    return "e"


def high_vowel(word: str) -> str:
    """The one of ı, i, u, ü that follows `word`. It names the word's harmony class."""
    return _HIGH_VOWEL_AFTER[last_vowel(word)]


def harmonize(stem: str, suffix: str) -> str:
    """`suffix` with the vowels that it takes after `stem`."""
    previous = last_vowel(stem)

    def follow(match: re.Match[str]) -> str:
        nonlocal previous
        piece = match[0]
        if len(piece) == 1:
            piece = (_LOW_VOWEL_AFTER if piece in "ae" else _HIGH_VOWEL_AFTER)[previous]
        previous = last_vowel(piece)
        return piece

    return _SUFFIX_VOWEL.sub(follow, suffix)


# The question particle, with the endings that it commonly takes.
QUESTIONS = frozenset(
    harmonize(vowel, f"mi{ending}")
    for vowel in "ıiuü"
    for ending in ("", "sin", "siniz", "yim", "yiz", "dir", "ydi", "ymiş")
)


def attach(stem: str, suffix: str) -> str:
    """A case suffix from another word, reshaped for `stem`: its vowels, its `d` or `t`, and its buffer letter."""
    if stem[-1] in VOWELS:
        if suffix[0] in VOWELS:
            suffix = ("n" if suffix[1:] == "n" else "y") + suffix
    elif len(suffix) > 1 and suffix[0] in "yn":
        suffix = suffix[1:]
    if suffix[0] in "dt":
        suffix = ("t" if stem[-1] in VOICELESS else "d") + suffix[1:]
    return harmonize(stem, suffix)
