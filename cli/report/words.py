"""Counts a corpus's words, and how often each is written as a name, in bounded memory."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...normalizer import Normalizer
from ...normalizer.text.turkish import lower

MAX_DISTINCT = 200_000

_LONGEST_PIECE = 60
_WORDS_AT_ONCE = 1000
_ADDRESS = re.compile(r"[@#/]|\w\.\w")
# A word, and the apostrophe of its suffix if it has one.
_WORD = re.compile(r"(?<!\w)([^\W\d_]{2,}+)(?!\w)(?:(['’])\w+)?")
# A capital inside a sentence that is not shouted. A handle takes its space along, since a reply starts after it.
_CAPITALIZED = re.compile(r"@\w++ ?| (?=[A-ZÇĞİÖŞÜ])(?<=[a-zçğıöşü,] )(\S+)")


class Words:
    """Counts what stands between spaces, and finds the words in each distinct piece only at the end.

    Past `MAX_DISTINCT` pieces it forgets the rarer half, so counts can be low by about `undercount`.
    """

    def __init__(self) -> None:
        self._pieces, self._capitalized = Counter[str](), Counter[str]()
        self.undercount = 0

    def add(self, texts: Sequence[str]) -> None:
        prose = "\n".join(texts)
        for counts, pieces in ((self._pieces, prose.split()), (self._capitalized, _CAPITALIZED.findall(prose))):
            counts.update([piece for piece in pieces if len(piece) <= _LONGEST_PIECE])
            if len(counts) > MAX_DISTINCT:
                kept = counts.most_common(MAX_DISTINCT // 2)
                self.undercount += kept[-1][1]
                counts.clear()
                counts.update(dict(kept))

    def summary(self) -> "Vocabulary":
        """Count each word in any capitals. It is a name where it has a capital, or an apostrophe before its suffix."""
        vocabulary = Vocabulary()
        for piece, count in self._pieces.most_common():
            for number, (typed, apostrophe) in enumerate(() if _ADDRESS.search(piece) else _WORD.findall(piece)):
                word = lower(typed)
                vocabulary.spellings.setdefault(word, typed)
                vocabulary.uses[word] += count
                if as_name := count if apostrophe else number == 0 and self._capitalized.get(piece, 0):
                    vocabulary.uses_as_name[word] += as_name
        return vocabulary


@dataclass
class Vocabulary:
    """A corpus's words, by their lower-case forms."""

    spellings: dict[str, str] = field(default_factory=dict)
    uses: Counter[str] = field(default_factory=Counter)
    uses_as_name: Counter[str] = field(default_factory=Counter)

    def name_shares(self, min_count: int) -> dict[str, float]:
        """Give the share of its uses in which a word is written as a name, for those that are so this often."""
        names = self.uses_as_name.items()
        return {word: count / max(count, self.uses[word]) for word, count in names if count >= min_count}

    def unknown(self, normalizer: Normalizer) -> Iterator[tuple[str, int]]:
        """Give the words that the model and the dictionary lack, commonest first."""
        remaining = ((self.spellings[word], count) for word, count in self.uses.most_common())
        while some := list(islice(remaining, _WORDS_AT_ONCE)):
            results = normalizer.normalize_batch([word for word, _ in some])
            for (word, count), result in zip(some, results, strict=True):
                if result.unknown_words:
                    yield word, count
