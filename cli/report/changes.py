"""Counts the changes that a run makes, in bounded memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

from ...normalizer import Edit
from ...normalizer.text.turkish import lower
from .words import MAX_DISTINCT

_CONTEXT_CHARACTERS = 25
_LONGEST_SHOWN = 80


class Change(NamedTuple):
    """What was typed, what it is without the run (or with the first dictionary), and what it becomes."""

    original: str
    before: str
    after: str

    def is_of_case_alone(self) -> bool:
        return lower(self.before) == lower(self.after) or self.before.lower() == self.after.lower()


@dataclass(slots=True)
class Occurrences:
    """How often a change was made, and the first place."""

    example: str
    count: int = 0
    confidence_sum: float = 0.0

    @property
    def confidence(self) -> float:
        return self.confidence_sum / self.count


class Changes:
    """Once it holds `MAX_DISTINCT` changes it forgets the rarer half, so counts can be low by `undercount` at most."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, str, str], Occurrences] = {}
        self.words = self.undercount = 0

    def add_edits(self, text: str, edits: Sequence[Edit]) -> None:
        """Count what a run does to a text."""
        for edit in edits:
            self._add(text, edit.start, edit.end, edit.original, edit.replacement, edit.confidence)

    def add_differences(self, text: str, first: Sequence[Edit], second: Sequence[Edit]) -> None:
        """Count where two runs give a text different words."""
        for start, end, before, after in _overlapping(first, second):
            old, new = _applied(text, start, end, before), _applied(text, start, end, after)
            if old != new:
                self._add(text, start, end, old, new, 1.0)

    def commonest(self) -> list[tuple[Change, Occurrences]]:
        """Join changes that differ only in their capitals, under the commonest spelling, and give them by count."""
        joined: dict[tuple[str, ...], tuple[Change, Occurrences]] = {}
        for key, seen in sorted(self._seen.items(), key=lambda item: -item[1].count):
            change = Change(*key)
            # Giving a word a capital and taking one from it are not the same change.
            group = key if change.is_of_case_alone() else tuple(map(lower, key))
            _, total = joined.setdefault(group, (change, Occurrences(seen.example)))
            total.count += seen.count
            total.confidence_sum += seen.confidence_sum
        return sorted(joined.values(), key=lambda item: -item[1].count)

    def _add(self, text: str, start: int, end: int, before: str, after: str, confidence: float) -> None:
        original = text[start:end]
        self.words += original.strip().count(" ") + 1
        key = (original[:_LONGEST_SHOWN], before[:_LONGEST_SHOWN], after[:_LONGEST_SHOWN])
        if (seen := self._seen.get(key)) is None:
            if len(self._seen) >= MAX_DISTINCT:
                self._forget_rare()
            seen = self._seen[key] = Occurrences(_around(text, start, min(end, start + _LONGEST_SHOWN)))
        seen.count += 1
        seen.confidence_sum += confidence

    def _forget_rare(self) -> None:
        kept = nlargest(MAX_DISTINCT // 2, self._seen.items(), key=lambda item: item[1].count)
        self.undercount += kept[-1][1].count
        self._seen = dict(kept)


def _overlapping(first: Sequence[Edit], second: Sequence[Edit]) -> Iterator[tuple[int, int, list[Edit], list[Edit]]]:
    """Give each stretch of a text that overlapping edits of the two runs cover, with each run's edits in it."""
    edits = [(edit, run) for run, own in enumerate((first, second)) for edit in own]
    start = end = 0
    inside: tuple[list[Edit], list[Edit]] = ([], [])
    for edit, run in sorted(edits, key=lambda item: item[0].start):
        if edit.start >= end and edit.start > start:
            yield start, end, *inside
            start, inside = edit.start, ([], [])
        end = max(end, edit.end)
        inside[run].append(edit)
    yield start, end, *inside


def _applied(text: str, start: int, end: int, edits: list[Edit]) -> str:
    parts = []
    for edit in edits:
        parts += [text[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*parts, text[start:end]])


def _around(text: str, start: int, end: int) -> str:
    left, right = max(0, start - _CONTEXT_CHARACTERS), end + _CONTEXT_CHARACTERS
    return "…" * (left > 0) + " ".join(text[left:right].split()) + "…" * (right < len(text))
