"""Printing users' text and errors, so that nothing in them can steer a terminal."""

import re
import sys
from collections.abc import Sequence

# Control characters, line separators, the marks that reorder text, and bytes of an argument that were not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out what a terminal would obey, in a way that is also valid inside JSON: ESC becomes `\u001b`."""
    return _UNPRINTABLE.sub(_spell_out, text)


def printable_lines(text: str) -> str:
    """Do as `printable` does, but keep line breaks and tabs."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in "\n\t" else _spell_out(found), text)


def warn(message: str) -> None:
    """Print one line on standard error."""
    print(f"durula: {printable(message)}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], *, numeric: Sequence[str] = ()) -> None:
    """Print aligned columns of plain text. Those named in `numeric` are aligned right."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, header, strict=True)
        print("  ".join((cell.rjust if name in numeric else cell.ljust)(width) for cell, width, name in cells).rstrip())


def _spell_out(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
