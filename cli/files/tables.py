"""CSV and TSV: every column is kept, and one is added."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import orjson

from ...schemas import Post, UnreadableRecord
from ...schemas.feeds import within_limit
from .chunk import BadRow, Layout
from .source import FileError, Source
from .table_rows import Columns, TableRows

_CHUNK_CHARACTERS = 1 << 18
# What makes a spreadsheet run a cell, in ASCII and in full width.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


@dataclass(slots=True)
class TableChunk:
    """Rows of a table. The first chunk of the output has the header among its `leading_rows`."""

    separator: str
    leading_rows: list[list[str]] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    marks_encoding: bool = False

    def read(self) -> tuple[list[Post], list[BadRow]]:
        return self.posts, self.bad_rows

    def write(self, _posts: list[Post], normalized: list[str], /) -> bytes:
        rows = [[*cells, _as_text(text)] for cells, text in zip(self.rows, normalized, strict=True)]
        table = _joined([*self.leading_rows, *rows], self.separator)
        return table.encode("utf-8-sig" if self.marks_encoding else "utf-8")


class Tables:
    """Reads tables one after another, for one output with one header."""

    def __init__(self, layout: Layout, notify: Callable[[str], None]) -> None:
        self._layout = layout
        self._notify = notify
        self._first: Columns | None = None

    def chunks(self, source: Source, usual_separator: str) -> Iterator[TableChunk]:
        """Cut one table into chunks."""
        layout = self._layout
        rows = TableRows(source, layout.text_field, usual_separator)
        if (header := rows.header) is None:
            return
        chunk = self._first_chunk(source, header)
        text_column, id_columns = header.columns(layout.text_field)[0], header.columns(layout.id_field)
        size = 0
        for row in rows:
            if size >= _CHUNK_CHARACTERS:
                yield chunk
                chunk, size = TableChunk(chunk.separator), 0
            if isinstance(row, BadRow):
                chunk.bad_rows.append(row)
                size += len(row.cause)
                continue
            line, cells = row
            size += sum(map(len, cells))
            if cells[text_column] == header.names[text_column] and len(cells) > 1 and header.matches(cells):
                continue  # exports that were joined end to end repeat their header
            post = Post((cells[id_columns[0]] or None) if id_columns else None, cells[text_column])
            if layout.records:
                post.json = orjson.dumps(dict(filter(any, zip(header.names, cells, strict=True))))
            try:
                chunk.posts.append(within_limit(post, layout.max_text_length))
                chunk.rows.append(cells)
            except UnreadableRecord as error:
                chunk.bad_rows.append(BadRow(source.name, line, str(error)))
        yield chunk

    def _first_chunk(self, source: Source, header: Columns) -> TableChunk:
        layout = self._layout
        if len(header.columns(layout.text_field)) > 1:
            raise FileError(f"{source.name}: several columns are named {layout.text_field!r}; rename all but one")
        if header.line > 1:
            self._notify(f"{source.name}: the header is on line {header.line}; what stands above it is left out")
        if layout.records:
            return TableChunk(header.separator)
        if header.columns(layout.output_field):
            raise FileError(
                f"{source.name}: it already has a column {layout.output_field!r}; name another with --output-field"
            )
        if self._first is not None:
            if not self._first.matches(header.names):
                raise FileError(f"{source.name}: its columns are not those of the first table; normalize it on its own")
            return TableChunk(self._first.separator)
        self._first = header
        # Excel reads UTF-8 only after a byte order mark, and a table that had one, or another encoding, came from it.
        from_excel = source.has_byte_order_mark or codecs.lookup(layout.encoding).name != "utf-8"
        names = [*header.names, _as_text(layout.output_field)]
        return TableChunk(header.separator, [names], marks_encoding=from_excel and layout.to_file)


def _joined(rows: list[list[str]], separator: str) -> str:
    """Many readers of TSV know no quoting, so a quote inside its cell stays bare, which `csv.writer` does not allow."""
    quote = '^"' if separator == "\t" else '"'
    needs_quotes = re.compile(rf"[\r\n{re.escape(separator)}]|{quote}").search
    return "".join(
        separator.join(['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in row]) + "\n"
        for row in rows
    )


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell
