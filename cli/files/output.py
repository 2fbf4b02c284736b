"""Where a command's results go: standard output, or a file that appears whole or not at all."""

import gzip
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from ...worker.printable import printable_lines
from ..exits import unwind_on_sigterm
from .source import STANDARD_STREAM, FileError, is_gzip

Write = Callable[[bytes], object]


@contextmanager
def open_output(path: Path, inputs: Iterable[Path | None]) -> Iterator[Write]:
    """Give a function that writes UTF-8. A name that ends in `.gz` is compressed."""
    if path == STANDARD_STREAM:
        yield _write_to_terminal if sys.stdout.isatty() else _write_to_pipe
        return
    if path.is_file() and any(source and source.is_file() and source.samefile(path) for source in inputs):
        raise FileError(f"{path}: the output would replace an input; give it another name")
    # A device or a named pipe is written to, not replaced.
    with (
        path.open("wb") if path.exists() and not path.is_file() else _replacing(path) as file,
        gzip.GzipFile("", "wb", 6, file) if is_gzip(path) else nullcontext(file) as stream,
    ):
        yield stream.write


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    target = path.resolve()
    partial = target.with_name(f".durula-{os.urandom(6).hex()}.partial")
    unwind_on_sigterm()
    try:
        file = partial.open("xb")
    except OSError as error:
        raise FileError(f"{path}: cannot write there ({error.strerror})") from None
    try:
        with file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _write_to_pipe(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _write_to_terminal(data: bytes) -> None:
    _write_to_pipe(printable_lines(data.decode()).encode())
