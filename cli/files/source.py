"""A file or standard input, as blocks of whole lines."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from ...normalizer import DurulaError

STANDARD_STREAM = Path("-")
MAX_LINE_LENGTH = 16_000_000
_BLOCK_BYTES = 1 << 18
# Without its byte order mark, UTF-16 of Turkish typed in ASCII is valid UTF-8, with a NUL beside each letter.
_UNMARKED_UTF16 = re.compile(r"\x00?(?:[^\x00]\x00){2}")


class FileError(DurulaError):
    """A file that cannot be read any further."""


class Source:
    """One input. `on_read` is told how many of its bytes on disk each block took."""

    def __init__(self, path: Path, encoding: str, on_read: Callable[[int], None] | None = None) -> None:
        self.name = "standard input" if path == STANDARD_STREAM else str(path)
        self.has_byte_order_mark = False
        self._path = path
        self._encoding = encoding
        self._on_read = on_read

    def blocks(self, line_breaks: str = "\n") -> Iterator[str]:
        """Give all the whole lines that have arrived, without waiting for more, so that a pipe is answered at once."""
        unfinished = ""
        for text in self._texts():
            # A final carriage return may be the first half of a line break.
            end = max(text.rfind(mark, 0, len(text) - (mark == "\r")) for mark in line_breaks) + 1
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
        for data in self._chunks():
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

    def _chunks(self) -> Iterator[bytes]:
        """Give the bytes as they arrive, and then no bytes, for the end."""
        with ExitStack() as stack:
            standard = self._path == STANDARD_STREAM
            file = stack.enter_context(open(sys.stdin.fileno() if standard else self._path, "rb", closefd=not standard))
            stream: io.BufferedIOBase = (
                stack.enter_context(gzip.GzipFile(fileobj=file)) if is_gzip(self._path) else file
            )
            # A file is read in full blocks, which normalize faster than the scraps that gzip's `read1` gives.
            read = stream.read if file.seekable() else stream.read1
            position = 0
            try:
                while data := read(_BLOCK_BYTES):
                    yield data
                    if self._on_read and file.seekable():
                        self._on_read(file.tell() - position)
                        position = file.tell()
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise FileError(f"{self.name}: not a gzip file, or one that is damaged or cut short") from None
        yield b""


def is_gzip(path: Path) -> bool:
    """Tell by a file's name whether it is compressed."""
    return path.suffix.lower() == ".gz"
