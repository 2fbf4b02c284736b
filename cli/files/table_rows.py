"""The header and rows of a CSV or TSV file, as spreadsheets and scripts save them."""

import csv
import io
import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from .chunk import BadRow
from .source import MAX_LINE_LENGTH, FileError, Source

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's own way to name it
_HEADER_WITHIN_LINES = 50
_DOTS_OF_I = str.maketrans("İIı", "iii")


@dataclass(frozen=True, slots=True)
class Columns:
    """A table's column names. `line` is where they are, since a title may stand above them."""

    names: list[str]
    separator: str
    line: int
    # Typed by hand, with a space after each separator that is no part of the cell.
    spaced: bool

    def columns(self, name: str) -> list[int]:
        """Find the columns of this name: those spelled just so, or else those in any letter case."""
        exact = [index for index, other in enumerate(self.names) if other == name]
        return exact or [index for index, other in enumerate(self.names) if _key(other) == _key(name)]

    def matches(self, cells: list[str]) -> bool:
        """Tell whether these cells name the same columns, in the same order."""
        return len(cells) == len(self.names) and all(_key(a) == _key(b) for a, b in zip(cells, self.names, strict=True))


class TableRows:
    """Reads one file. Its header is the first row that has the text column under some separator."""

    def __init__(self, source: Source, text_field: str, usual_separator: str) -> None:
        csv.field_size_limit(MAX_LINE_LENGTH)
        self._file = source.name
        self._lines = chain.from_iterable(io.StringIO(block, newline="") for block in source.blocks("\n\r"))
        self._unread = deque(islice(self._lines, _HEADER_WITHIN_LINES))
        self._row_lines: list[str] = []
        self._next_line = 1
        self._text_field = text_field
        self.header = self._take_header(usual_separator)

    def __iter__(self) -> Iterator[tuple[int, list[str]] | BadRow]:
        """Give each row that is not empty with its line number, and with one cell for each column."""
        if self.header is None:
            return
        separator, width = self.header.separator, len(self.header.names)
        text_column = self.header.columns(self._text_field)[0]
        reader = self._reader(self.header)
        while True:
            line = self._next_line
            self._row_lines.clear()
            try:
                cells = next(reader, None)
            except csv.Error:
                # A stray quote costs its own line alone, not the lines that it swallowed.
                self._unread.extendleft(reversed(self._row_lines[1:]))
                self._next_line = line + 1
                reader = self._reader(self.header)
                if separator != "\t":
                    yield BadRow(self._file, line, "a quote is not closed, or is not doubled inside a quoted cell")
                    continue
                cells = self._row_lines[0].rstrip("\r\n").split("\t")  # plain TSV has no quoting: quotes are text
            if cells is None:
                return
            if not any(map(str.strip, cells)):
                continue
            if width == 1:  # with one column, nothing in the file is a separator
                yield line, [separator.join(cells)]
            elif any(map(str.strip, cells[width:])):
                cause = f"{len(cells)} cells under {width} columns; a cell that holds {separator!r} needs quotes"
                yield BadRow(self._file, line, cause)
            elif len(cells) <= text_column:
                yield BadRow(self._file, line, f"the row ends before column {text_column + 1}, which holds the posts")
            else:
                yield line, cells[:width] + [""] * (width - len(cells))

    def _reader(self, header: Columns) -> Iterator[list[str]]:
        lines = iter(self._take_line, None)
        return csv.reader(lines, delimiter=header.separator, skipinitialspace=header.spaced, strict=True)

    def _take_line(self) -> str | None:
        line = self._unread.popleft() if self._unread else next(self._lines, None)
        if line is not None:
            self._row_lines.append(line)
            self._next_line += 1
        return line

    def _take_header(self, usual_separator: str) -> Columns | None:
        top, text_field = list(self._unread), self._text_field
        if not any(map(str.strip, top)):
            return None
        declared = _SEPARATOR_LINE.fullmatch(top[0])
        separators = declared[1] if declared else usual_separator + _SEPARATORS
        for index in range(len(top)):
            for separator in separators:
                spaced = 0 < top[index].count(separator) == top[index].count(separator + " ")
                reader = csv.reader(top[index:], delimiter=separator, skipinitialspace=spaced)
                header = Columns(next(reader), separator, index + 1, spaced)
                if header.columns(text_field):
                    for _ in range(index + reader.line_num):
                        self._take_line()
                    return header
        first_row = next((line for line in top[bool(declared) :] if line.strip()), "").strip()
        raise FileError(
            f"{self._file}: no column is named {text_field!r}; name the one that holds the posts with --text-field. "
            f"The file starts with: {first_row[:200]}"
        )


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().strip('\ufeff"').translate(_DOTS_OF_I).casefold()
