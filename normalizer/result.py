"""What the normalizer hands back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Case = Literal["restore", "keep", "lower"]
Method = Literal["dictionary", "lexicon", "seq2seq", "merge", "number", "orthography", "case"]
Span = tuple[int, int]

DEFAULT_MIN_CONFIDENCE = 0.4


@dataclass
class Edit:
    """One replacement. Offsets count code points in the input."""

    start: int
    end: int
    original: str
    replacement: str
    method: Method
    confidence: float


@dataclass(slots=True)
class Result:
    """A normalized post. A `foreign` post is in another language, and is left as it came."""

    text: str
    edits: list[Edit]
    foreign: bool
    words: int
    unknown_words: int


@dataclass(slots=True)
class Usage:
    """Running totals of one normalizer's work, for metrics."""

    cache_lookups: int = 0
    cache_misses: int = 0
    seq2seq_words: int = 0
    lookup_seconds: float = 0.0
    seq2seq_seconds: float = 0.0
    choose_seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class Proposal:
    """A candidate for a word: `prior` judges the word alone, `probability` judges it in its post."""

    text: str
    methods: tuple[str, ...]
    prior: float
    probability: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why the word at `start:end` became `choice`."""

    start: int
    end: int
    original: str
    choice: str
    proposals: tuple[Proposal, ...]


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Rebuild the output from the input and its edits, which are in order and never overlap."""
    parts = []
    position = 0
    for edit in edits:
        parts.append(text[position : edit.start])
        parts.append(edit.replacement)
        position = edit.end
    parts.append(text[position:])
    return "".join(parts)
