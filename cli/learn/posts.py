"""Reads the posts once, counts their words, and keeps them on disk for a second look."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import orjson

from ..report.words import Words

_POSTS_REMEMBERED = 500_000
# What differs between copies of a post.
_NOT_ITS_WORDS = re.compile(r"^RT\b|[@#]\w+|https?://\S+|[\W\d]")


class Posts:
    """`everywhere` counts the words of all posts. `original` and iteration leave out copies, which prove nothing."""

    def __init__(self, batches: Iterable[Sequence[str]], spool: IO[bytes]) -> None:
        self._spool, self._recent = spool, set[int]()
        everywhere, original = Words(), Words()
        for texts in batches:
            everywhere.add(texts)
            original.add(originals := [text for text in texts if self._is_first(text)])
            spool.write(orjson.dumps([text.encode(errors="replace").decode() for text in originals]) + b"\n")
        self.everywhere, self.original = everywhere.summary(), original.summary()

    def __iter__(self) -> Iterator[str]:
        self._spool.seek(0)
        for line in self._spool:
            yield from orjson.loads(line)

    def _is_first(self, text: str) -> bool:
        if (key := hash(_NOT_ITS_WORDS.sub("", text))) in self._recent:
            return False
        if len(self._recent) >= _POSTS_REMEMBERED:
            self._recent.clear()
        self._recent.add(key)
        return True
