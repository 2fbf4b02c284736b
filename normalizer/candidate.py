"""One way to write a word, and the methods that propose such ways."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum, IntFlag, auto

from .errors import DurulaError
from .text import turkish

# Candidates less likely than this, in nats, are dropped: the sentence all but never rescues them.
MIN_SCORE = -4.0


class Kind(IntEnum):
    """What sort of change a candidate is. The rest of a post speaks for or against whole sorts."""

    KEEP = 0
    ADD_LETTERS = auto()
    SWAP_LETTERS = auto()
    UNSTRETCH = auto()
    APOSTROPHE = auto()
    SPLIT = auto()
    EXPAND = auto()
    RESPELL = auto()
    JOIN = auto()


class Source(IntFlag):
    """The methods that propose candidates. Bundles store these bits, so new ones go at the end."""

    REPLACEMENT = auto()
    DIACRITICS = auto()
    VOWELS = auto()
    ACCENT = auto()
    SPELLING = auto()
    NAMES = auto()
    SPACING = auto()
    EMBEDDING = auto()
    SMT = auto()
    SEQ2SEQ = auto()
    LABELS = auto()
    STEMS = auto()


METHODS = tuple(name.lower() for name in Source.__members__)


def sources_named(names: Iterable[str]) -> Source:
    names = set(names)
    if unknown := sorted(names.difference(METHODS)):
        raise DurulaError(f"unknown method {unknown[0]!r}; the methods are {', '.join(METHODS)}")
    return Source(sum(Source[name.upper()] for name in names))


def names_of(sources: int) -> tuple[str, ...]:
    return tuple(name for name, source in zip(METHODS, Source, strict=True) if sources & source)


@dataclass(slots=True)
class Candidate:
    """`score` is a log probability, judged without context. `sources` holds the bits of `Source`."""

    text: str
    score: float
    sources: int = 0


def kind_of(form: str, text: str) -> Kind:
    if text == form:
        return Kind.KEEP
    plain_form, plain_text = turkish.fold(form), turkish.fold(text)
    if "'" in text and "'" not in form:
        return Kind.APOSTROPHE
    if plain_form == plain_text:
        if " " in text:
            return Kind.SPLIT
        return Kind.ADD_LETTERS if len(text.encode()) > len(form.encode()) else Kind.SWAP_LETTERS
    if len(plain_text) > len(plain_form):
        return Kind.EXPAND
    return Kind.UNSTRETCH if turkish.unstretch(plain_form) == turkish.unstretch(plain_text) else Kind.RESPELL


def rank(candidates: list[Candidate], scores: Sequence[float]) -> list[Candidate]:
    """The likely candidates with their log probabilities, best first. "None of these" scores zero."""
    total = math.log(1 + sum(map(math.exp, scores)))
    for candidate, score in zip(candidates, scores, strict=True):
        candidate.score = score - total
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    return ranked[:1] + [candidate for candidate in ranked[1:] if candidate.score >= MIN_SCORE]
