"""The methods that propose candidates. Each candidate records its proposers, a bit apiece."""

from collections.abc import Iterable

from .errors import DurulaError

METHODS = (
    "replacement",
    "diacritics",
    "vowels",
    "accent",
    "spelling",
    "names",
    "spacing",
    "embedding",
    "smt",
    "seq2seq",
    "labels",
)
BIT = {name: 1 << index for index, name in enumerate(METHODS)}
REPLACEMENT, DIACRITICS, VOWELS, ACCENT, SPELLING, NAMES, SPACING, EMBEDDING, SMT, SEQ2SEQ, LABELS = BIT.values()


def mask_of(names: Iterable[str]) -> int:
    names = set(names)
    if unknown := sorted(names - BIT.keys()):
        raise DurulaError(f"unknown method {unknown[0]!r}; the methods are {', '.join(METHODS)}")
    return sum(BIT[name] for name in names)


def names_of(mask: int) -> tuple[str, ...]:
    return tuple(name for name, bit in BIT.items() if mask & bit)
