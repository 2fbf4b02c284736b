"""The header and rows of a CSV or TSV file, as spreadsheets and scripts save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import TYPE_CHECKING

from .columns import columns_named, no_such_column
from .source import MAX_LINE_LENGTH, FileError, Source

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",;\t|"
MAX_COLUMNS = 16_384  # as in Excel
_HEADER_WITHIN_LINES = 50
_CELLS_AT_ONCE = 1 << 21  # a short row is filled out to the header's width
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's own way to name it
_ENDS_LINES_WITH_RETURNS = re.compile(r"[^\r\n]*+\r++[^\n]")

# Its first line's number, its text as it came, and its cells, or None where it has no quoting to undo.
Row = tuple[int, str, list[str] | None]


class TableRows:
    """Reads one file. `names` is empty for a file that holds nothing."""

    def __init__(self, source: Source, text_fields: Sequence[str], usual_separator: str) -> None:
        csv.field_size_limit(MAX_LINE_LENGTH)
        self._file, self._blocks = source.name, source.blocks()
        self._lines: list[str] = []
        self._newline: str | None = None
        self._first_line = 1  # the number of `_lines[0]`
        self._swallowed_until = 0
        self.names: list[str] = []
        self.separator, self.spaced, self.header, self.header_line = usual_separator, False, "", 1
        self._take_header(text_fields)

    def __iter__(self) -> Iterator[list[Row]]:
        """Give the rows that have arrived. A blank line is a row only in a table of one column."""
        lines, width = self._lines, len(self.names)
        while lines or self._read_block():
            rows: list[Row] = []
            at, end = 0, min(len(lines), _CELLS_AT_ONCE // width)
            while at < end:
                cells, span = self._quoted(at) if '"' in lines[at] else (None, 1)
                text = (lines[at] if span == 1 else "".join(lines[at : at + span])).rstrip("\r\n")
                if width == 1 or text.strip(" "):
                    rows.append((self._first_line + at, text, cells))
                at += span
            self._drop(at)
            yield rows

    def _quoted(self, at: int) -> tuple[list[str] | None, int]:
        """Give the cells of the row that starts here and its count of lines, or None where its quotes are mere text."""
        # A quote that opens among the lines that a stray one swallowed would come to the same end: don't look again.
        swallowed = self._first_line + at < self._swallowed_until
        reader = self._reader([self._lines[at]] if swallowed else self._ahead(at), strict=True)
        try:
            cells = next(reader)
            if self.separator != "\t" or not self._is_plain_tsv(self._lines[at : at + reader.line_num], cells):
                return cells, reader.line_num
        except csv.Error:
            pass
        self._swallowed_until = max(self._swallowed_until, self._first_line + at + reader.line_num - 1)
        return None, 1

    def _is_plain_tsv(self, lines: list[str], cells: list[str]) -> bool:
        """Most programs write TSV with no quoting, so a line that has the header's number of cells is a row."""
        whole = [line.count("\t") + 1 == len(self.names) for line in lines if line.strip("\r\n")]
        if len(cells) != len(self.names):
            return whole[0] or len(lines) > 1
        needed_quotes = len(lines) == 1 and ('""' in lines[0] or "\r" in "".join(cells))
        return all(whole) and not needed_quotes and not self.header.startswith('"')

    def _reader(self, lines: Iterator[str] | list[str], *, strict: bool = False) -> "Reader":
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=strict)

    def _ahead(self, at: int) -> Iterator[str]:
        size = 0
        for index in count(at):
            if size > MAX_LINE_LENGTH or (index == len(self._lines) and not self._read_block()):
                return
            size += len(self._lines[index])
            yield self._lines[index]

    def _read_block(self) -> bool:
        block = next(self._blocks, "")
        if self._newline is None:
            self._newline = "" if _ENDS_LINES_WITH_RETURNS.match(block) else "\n"
        self._lines += io.StringIO(block, newline=self._newline)
        return bool(block)

    def _drop(self, lines: int) -> None:
        del self._lines[:lines]
        self._first_line += lines

    def _take_header(self, text_fields: Sequence[str]) -> None:
        """It is the first row to name a text column under some separator, unless a row above could be the header."""
        separators = self.separator + SEPARATORS
        top: list[str] = []
        passed_over = ""
        for index, line in enumerate(islice(self._ahead(0), _HEADER_WITHIN_LINES)):
            if index == 0 and (declared := _SEPARATOR_LINE.fullmatch(line)):
                separators = declared[1]
                continue
            for self.separator in dict.fromkeys(separators):
                self.spaced = 0 < line.count(self.separator) == line.count(self.separator + " ")
                reader = self._reader(islice(self._ahead(index), _HEADER_WITHIN_LINES))
                try:
                    names = next(reader)
                except csv.Error:
                    continue
                if len(names) > MAX_COLUMNS:
                    raise FileError(f"{self._file}, line {index + 1}: more columns than the limit of {MAX_COLUMNS:,}")
                if not any(columns_named(names, name) for name in text_fields):
                    continue
                if self._is_data(line, top):
                    passed_over = passed_over or f". If line {index + 1} is the header, delete the lines above it"
                    continue
                self.names, self.header_line = names, index + 1
                self.header = "".join(self._lines[index : index + reader.line_num]).rstrip("\r\n")
                self._drop(index + reader.line_num)
                return
            top += [line] if line.strip() else []
        if top:
            raise no_such_column(self._file, text_fields[0], top[0].strip(), passed_over)

    def _is_data(self, line: str, above: list[str]) -> bool:
        """A title is narrower than its table. Under a row as wide as itself, this one only has a cell that says so."""
        return any(
            _width(other, separator) >= _width(line, separator) > (separator != self.separator)
            for separator in SEPARATORS
            for other in above
        )


def _width(line: str, separator: str) -> int:
    return len(next(csv.reader([line.rstrip(f"{separator} \r\n").replace("\r", "")], delimiter=separator), []))
