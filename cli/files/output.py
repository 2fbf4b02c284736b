"""Where a command's results go: standard output, or a file that appears whole or not at all."""

import gzip
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from ...worker.printable import printable_lines
from ..exits import unwind_on_sigterm
from .source import STANDARD_STREAM, FileError, is_gzip, name_of

Write = Callable[[bytes], object]


@contextmanager
def open_output(path: Path, inputs: Iterable[Path | None]) -> Iterator[Write]:
    """Give a function that writes UTF-8. A name that ends in `.gz` is compressed."""
    target = _identity(path, sys.stdout)
    if target and (same := next((each for each in inputs if each and _identity(each, sys.stdin) == target), None)):
        raise FileError(f"{name_of(same)}: the output would replace an input, or feed it; give it another name")
    if path == STANDARD_STREAM:
        yield _write_to_terminal if sys.stdout.isatty() else _write_to_pipe
        return
    # A device or a named pipe is written to, not replaced.
    with (
        path.open("wb") if path.exists() and not path.is_file() else _replacing(path) as file,
        gzip.GzipFile("", "wb", 6, file) if is_gzip(path) else nullcontext(file) as stream,
    ):
        yield stream.write


def _identity(path: Path, standard: TextIO) -> tuple[int, int] | None:
    """Tell regular files apart, under any name and behind a redirection."""
    if path != STANDARD_STREAM and not path.exists():
        return None
    status = os.fstat(standard.fileno()) if path == STANDARD_STREAM else path.stat()
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    target = path.resolve()
    partial = target.with_name(f".durula-{os.urandom(6).hex()}.partial")
    unwind_on_sigterm()
    try:
        try:
            file = partial.open("xb")
        except OSError as error:
            raise FileError(f"{path}: cannot write there ({error.strerror})") from None
        with file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _write_to_pipe(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _write_to_terminal(data: bytes) -> None:
    _write_to_pipe(printable_lines(data.decode()).encode())
