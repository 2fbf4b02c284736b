"""Reads a corpus folder: `clean/` and `noisy/` text, one passage a line, and word `lists/`."""

import lzma
import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...normalizer import tokenizer
from ...normalizer.lexicon import MARKERS
from ..progress import progress

EDITED, PARLIAMENT, FORUM, TURKISH_KEYS, ASCII_KEYS = REGISTERS = range(5)
USER_REGISTERS = [FORUM, TURKISH_KEYS, ASCII_KEYS]

# A stream holds these in place of the tokens that are not words.
BREAK, PAUSE, NUMBER = range(len(MARKERS))

_MARKER_OF_KIND = {tokenizer.PAUSE: PAUSE, tokenizer.NUMBER: NUMBER, tokenizer.SUFFIXED_NUMBER: NUMBER}
_REGISTER_OF_PREFIX = {"tbmm": PARLIAMENT, "eksi": FORUM, "forum": FORUM}
_TURKISH_ONLY_LETTER = re.compile("[ışğİŞĞ]")
_HELD_OUT_EVERY = {EDITED: 150, PARLIAMENT: 2000}


@dataclass
class Corpus:
    """The text as a stream of word ids per register, and clean sentences that were kept out of it."""

    surfaces: list[str]
    streams: list[NDArray[np.int32]]
    held_out: list[str]


def source_name(path: Path) -> str:
    return path.name.partition(".")[0]


def source_files(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.txt"), *folder.glob("*.txt.xz")])


def read_lines(path: Path) -> Iterator[str]:
    opener = lzma.open if path.suffix == ".xz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="\n") as lines:
        for line in lines:
            yield line.rstrip("\r\n")


def read_lists(corpus: Path, *names: str) -> list[str]:
    """The lines of the word lists whose file names hold any of `names`."""
    paths = [path for path in source_files(corpus / "lists") if any(name in path.name for name in names)]
    return [line for path in paths for line in read_lines(path) if line and not line.startswith("#")]


class _ChunkIds(dict[str, list[int]]):
    def __init__(self) -> None:
        self.surface_ids = {marker: index for index, marker in enumerate(MARKERS)}

    def __missing__(self, chunk: str) -> list[int]:
        known = self.surface_ids
        ids = self[chunk] = [
            known.setdefault(text, len(known)) if kind == tokenizer.WORD else _MARKER_OF_KIND.get(kind, BREAK)
            for kind, text in tokenizer.tokenize_chunk(chunk)
        ]
        return ids

    def extend(self, stream: "array[int]", passage: str) -> None:
        for chunk in passage.split():
            stream.extend(self[chunk])
        stream.append(BREAK)

    def corpus(self, streams: Sequence[Sequence[int]], held_out: list[str]) -> Corpus:
        return Corpus(list(self.surface_ids), [_without_repeated_breaks(stream) for stream in streams], held_out)


def read_posts(posts: Iterable[str]) -> tuple[Corpus, dict[str, str]]:
    """A corpus of these posts alone, and the first post that each word is in."""
    chunk_ids = _ChunkIds()
    streams = [array("i", [BREAK]) for _ in REGISTERS]
    first_posts = [""] * len(MARKERS)
    for post in posts:
        chunk_ids.extend(streams[TURKISH_KEYS], post)
        first_posts += [post] * (len(chunk_ids.surface_ids) - len(first_posts))
    return chunk_ids.corpus(streams, []), dict(zip(chunk_ids.surface_ids, first_posts, strict=True))


def read_corpus(folder: Path, labelled: Collection[tuple[str, int]], without: Sequence[str]) -> Corpus:
    """Lines that the rankers train on stay out of the counts, so that they look like unseen text."""
    chunk_ids = _ChunkIds()
    streams = [array("i", [BREAK]) for _ in REGISTERS]
    held_out = []
    paths = source_files(folder / "clean") + source_files(folder / "noisy")
    for path in progress([path for path in paths if source_name(path) not in without], "Reading the corpus"):
        name = source_name(path)
        default = EDITED if path.parent.name == "clean" else TURKISH_KEYS
        register = _REGISTER_OF_PREFIX.get(name.partition("_")[0], default)
        for number, line in enumerate(read_lines(path), 1):
            if register in _HELD_OUT_EVERY and number % _HELD_OUT_EVERY[register] == 0:
                held_out.append(line)
            elif (name, number) not in labelled:
                ascii_keys = register == TURKISH_KEYS and not _TURKISH_ONLY_LETTER.search(line)
                chunk_ids.extend(streams[ASCII_KEYS if ascii_keys else register], line)
    return chunk_ids.corpus(streams, held_out)


def _without_repeated_breaks(stream: Sequence[int]) -> NDArray[np.int32]:
    ids = np.array(stream, dtype=np.int32)
    return np.compress(np.append(True, (ids[1:] != BREAK) | (ids[:-1] != BREAK)), ids)
