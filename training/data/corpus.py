"""Reads a corpus folder: `clean/` and `noisy/` text, one passage a line, and word `lists/`."""

import lzma
import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...normalizer.text import tokenizer
from ..progress import progress

EDITED, PARLIAMENT, FORUM, TURKISH_KEYS, ASCII_KEYS = REGISTERS = range(5)
USER_REGISTERS = [FORUM, TURKISH_KEYS, ASCII_KEYS]

# A stream holds these in place of the tokens that are not words.
MARKERS = ("<s>", "<,>", "<n>")
BREAK, PAUSE, NUMBER = range(len(MARKERS))

_MARKER_OF_KIND = {tokenizer.PAUSE: PAUSE, tokenizer.NUMBER: NUMBER, tokenizer.SUFFIXED_NUMBER: NUMBER}
_REGISTER_OF_PREFIX = {"tbmm": PARLIAMENT, "eksi": FORUM, "forum": FORUM}
_TURKISH_ONLY_LETTER = re.compile("[ışğİŞĞ]")
_HELD_OUT_EVERY = {EDITED: 25, PARLIAMENT: 250, FORUM: 50}
# A listed name counts as though editors had written it this often.
_USES_OF_A_LISTED_NAME = 4


@dataclass
class Corpus:
    """The text as a stream of word ids per register, and the lines of each register that were kept out of it."""

    surfaces: list[str]
    streams: list[NDArray[np.int32]]
    held_out: dict[int, list[str]]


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

    def corpus(self, streams: Sequence[Sequence[int]], held_out: dict[int, list[str]]) -> Corpus:
        return Corpus(list(self.surface_ids), [_without_repeated_breaks(stream) for stream in streams], held_out)


def register_of(path: Path) -> int:
    default = EDITED if path.parent.name == "clean" else TURKISH_KEYS
    return _REGISTER_OF_PREFIX.get(source_name(path).partition("_")[0], default)


def text_files(folder: Path, without: Sequence[str]) -> list[Path]:
    paths = source_files(folder / "clean") + source_files(folder / "noisy")
    return [path for path in paths if source_name(path) not in without]


def is_held_out(register: int, line_number: int) -> bool:
    return register in _HELD_OUT_EVERY and line_number % _HELD_OUT_EVERY[register] == 0


def has_turkish_keys(line: str) -> bool:
    return _TURKISH_ONLY_LETTER.search(line) is not None


def read_corpus(
    folder: Path, labelled: Collection[tuple[str, int]], without: Sequence[str], names: Iterable[str]
) -> Corpus:
    """Lines that the models train on stay out of the counts, so that they look like unseen text."""
    chunk_ids = _ChunkIds()
    streams = [array("i", [BREAK]) for _ in REGISTERS]
    held_out: dict[int, list[str]] = {register: [] for register in _HELD_OUT_EVERY}
    for path in progress(text_files(folder, without), "Reading the corpus"):
        name, register = source_name(path), register_of(path)
        for number, line in enumerate(read_lines(path), 1):
            if is_held_out(register, number):
                held_out[register].append(line)
            elif (name, number) not in labelled:
                ascii_keys = register == TURKISH_KEYS and not has_turkish_keys(line)
                chunk_ids.extend(streams[ASCII_KEYS if ascii_keys else register], line)
    for name in names:
        # After a comma, a capital is the word's own.
        chunk_ids.extend(streams[EDITED], f", {name} " * _USES_OF_A_LISTED_NAME)
    return chunk_ids.corpus(streams, held_out)


def _without_repeated_breaks(stream: Sequence[int]) -> NDArray[np.int32]:
    ids = np.array(stream, dtype=np.int32)
    return np.compress(np.append(True, (ids[1:] != BREAK) | (ids[:-1] != BREAK)), ids)
