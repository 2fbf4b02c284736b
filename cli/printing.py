"""Printing users' text and errors, so that nothing in them can steer a terminal."""

import os
import sys
from collections.abc import Sequence
from typing import TextIO

from ..worker.printable import printable


def warn(message: str) -> None:
    """Print one line on standard error. If no one reads that any more, the work still goes on."""
    try:
        print(f"durula: {printable(message)}", file=sys.stderr)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send a broken stream nowhere, since Python flushes it once more as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], *, numeric: Sequence[str] = ()) -> None:
    """Print aligned columns of plain text. Those named in `numeric` are aligned right."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, header, strict=True)
        print("  ".join((cell.rjust if name in numeric else cell.ljust)(width) for cell, width, name in cells).rstrip())
