"""A file or standard input, as blocks of whole lines."""

import codecs
import gzip
import io
import re
import select
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from ...normalizer import DurulaError

STANDARD_STREAM = Path("-")
MAX_LINE_LENGTH = 16_000_000
_BLOCK_BYTES = 1 << 18
_BLOCK_LINES = 1000
_MAX_BLOCK_BYTES = 1 << 22
_FULL_BUFFER_BYTES = 4096
_SECONDS_FOR_A_BUSY_PIPE = 0.005
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# Without its byte order mark, UTF-16 of Turkish typed in ASCII is valid UTF-8, with a NUL beside each letter.
_UNMARKED_UTF16 = re.compile(r"\x00?(?:[^\x00]\x00){2}")


class FileError(DurulaError):
    """A file that cannot be read any further."""


class Source:
    """One input. `on_read` is told how many of its bytes on disk each block took."""

    def __init__(self, path: Path, encoding: str, on_read: Callable[[int], None] | None = None) -> None:
        self.name = name_of(path)
        self.is_standard_input = path == STANDARD_STREAM
        self.has_byte_order_mark = False
        self.has_line_feed = False
        self._path = path
        self._encoding = encoding
        self._on_read = on_read

    def blocks(self) -> Iterator[str]:
        """Give all the whole lines that have arrived, without waiting for more, so that a pipe is answered at once."""
        unfinished = ""
        for text in self._texts():
            self.has_line_feed = self.has_line_feed or "\n" in text
            # A long file with no line feed ends its lines with carriage returns. A final one may be half of a pair.
            by_returns = not self.has_line_feed and len(unfinished) + len(text) >= _BLOCK_BYTES
            end = (text.rfind("\r", 0, -1) if by_returns else text.rfind("\n")) + 1
            if end:
                yield unfinished + text[:end]
                unfinished = ""
            unfinished += text[end:]
            if len(unfinished) > MAX_LINE_LENGTH:
                raise FileError(f"{self.name}: a line is over {MAX_LINE_LENGTH:,} characters; give one post a line")
        if unfinished:
            yield unfinished

    def _texts(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self._encoding)()
        line = 1
        at_start = True
        for data in self._reads():
            if at_start:
                self._check_mark(data)
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise FileError(
                    f"{self.name}, line {line}: not {self._encoding}. Name the file's encoding with --encoding "
                    "(Turkish Excel writes cp1254, and utf-16 for Unicode text)"
                ) from None
            if at_start and text:
                if _UNMARKED_UTF16.match(text):
                    raise FileError(f"{self.name}: this looks like UTF-16. Give --encoding utf-16-le, or utf-16-be")
                self.has_byte_order_mark = text.startswith("\ufeff")
                text, at_start = text.removeprefix("\ufeff"), False
            line += text.count("\n")
            yield text

    def _check_mark(self, start: bytes) -> None:
        """A one-byte encoding takes any bytes, so nothing else would show that it is the wrong one."""
        named = codecs.lookup(self._encoding).name
        for mark, marked in _MARKS.items():
            if start.startswith(mark) and not named.startswith((marked, "utf-32")):
                raise FileError(
                    f"{self.name}, line 1: not {self._encoding}. Its byte order mark says --encoding {marked}"
                )

    def _reads(self) -> Iterator[bytes]:
        """Give the bytes as they arrive, and then no bytes, for the end."""
        with ExitStack() as stack:
            standard = self.is_standard_input
            file = stack.enter_context(open(sys.stdin.fileno() if standard else self._path, "rb", closefd=not standard))
            stream: io.BufferedIOBase = (
                stack.enter_context(gzip.GzipFile(fileobj=file)) if is_gzip(self._path) else file
            )
            position = 0
            try:
                for data in _gathered(stream, None if file.seekable() else file):
                    yield data
                    if self._on_read and file.seekable():
                        self._on_read(file.tell() - position)
                        position = file.tell()
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise FileError(f"{self.name}: not a gzip file, or one that is damaged or cut short") from None
        yield b""


def _gathered(stream: io.BufferedIOBase, pipe: BinaryIO | None) -> Iterator[bytes]:
    """Join reads until they hold enough lines for a fast batch, or a pipe has no more for now."""
    parts: list[bytes] = []
    size = lines = 0
    while data := stream.read1(_BLOCK_BYTES):
        parts.append(data)
        size, lines = size + len(data), lines + data.count(b"\n")
        # A writer that filled a buffer has more to come. One that sent a line may be waiting for its answer.
        patience = _SECONDS_FOR_A_BUSY_PIPE if len(data) >= _FULL_BUFFER_BYTES else 0
        enough = size >= _MAX_BLOCK_BYTES or (size >= _BLOCK_BYTES and lines >= _BLOCK_LINES)
        if enough or (pipe and not select.select([pipe], [], [], patience)[0]):
            yield b"".join(parts)
            parts, size, lines = [], 0, 0
    if parts:
        yield b"".join(parts)


def name_of(path: Path) -> str:
    """Name an input in a message."""
    return "standard input" if path == STANDARD_STREAM else str(path)


def is_gzip(path: Path) -> bool:
    """Tell by a file's name whether it is compressed."""
    return path.suffix.lower() == ".gz"
