"""CSV and TSV: each row is copied as it came, and gains a cell for each text column."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import orjson

from ...schemas import Post, UnreadableRecord
from ...schemas.feeds import within_limit
from ...schemas.outcomes import Results
from .chunk import BadRow, Layout, Tally
from .columns import Columns, column_key
from .source import FileError, Source
from .table_rows import Row, TableRows

# What makes a spreadsheet run a cell, in ASCII and in full width. A handle alone can call, open or refer to nothing.
_FORMULA = re.compile(r"[\t\r]|\s*+(?:[=+\-\uff1d\uff0b\uff0d\uff20]|@(?!\w[^(\[|\uff08\uff3b\uff5c]*+\Z))")
_FORMULA_IN_TSV = re.compile(f'"*+(?:{_FORMULA.pattern})')


@dataclass(slots=True)
class TableChunk:
    """Rows of a table. The output's first chunk has its header as `start`, and its separator is the first file's."""

    file: str
    layout: Layout
    columns: Columns
    separator: str
    spaced: bool
    output_separator: str
    rows: list[Row]
    start: str = ""
    _cells: list[list[str]] = field(default_factory=list)

    def read(self) -> tuple[list[Post], Tally]:
        posts: list[Post] = []
        tally, width, separator = Tally(len(self.rows)), len(self.columns.names), self.separator
        post_of, limit, embeds_rows = self.columns.post_of, self.layout.max_text_length, self.layout.writes == "records"
        for line, text, parsed in self.rows:
            cells = parsed or text.split(separator)
            if width == 1 and len(cells) > 1:  # with one column, nothing in the file is a separator
                cells = [text]
            elif self.spaced and not parsed:
                cells = [cell.lstrip(" ") for cell in cells]
            post = post_of(cells)
            try:
                if not parsed and separator != "\t" and '"' in text:
                    raise UnreadableRecord("wrong_type", "a quote is not closed, or not doubled inside a quoted cell")
                if len(cells) != width:
                    self._check_width(cells)
                if len(text) > limit:
                    within_limit(post, limit)
            except UnreadableRecord as error:
                tally.bad_rows.append(BadRow(len(posts), f"{self.file}, line {line}", error))
                post = Post(post.id, post.text, status="not_a_post")
            if embeds_rows:
                post.json = orjson.dumps(self.columns.as_object(cells))
            posts.append(post)
            self._cells.append(cells)
        return posts, tally

    def write(self, posts: list[Post], results: list[Results], /) -> bytes:
        separator, width = self.output_separator, len(self.columns.names)
        quoted, lines = quoter(separator), [self.start]
        is_tsv, copies_rows = separator == self.separator == "\t", separator == self.separator and width > 1
        added_rows = zip(*map(self._guarded, self.columns.added(posts, results)), strict=True)
        for (_, text, parsed), cells, post, added in zip(self.rows, self._cells, posts, added_rows, strict=True):
            quote = str if is_tsv and not parsed and (width > 1 or "\t" not in text) else quoted
            if copies_rows and len(cells) == width and (parsed or not post.status):
                lines.append(f"{text}{separator}{separator.join(map(quote, added))}\n")
            else:  # cells past the header's go after ours, which so stay under their names
                surplus = cells[width:] if "".join(cells[width:]).strip() else []
                own, ours = (separator.join(map(quote, part)) for part in (cells[:width], [*added, *surplus]))
                lines.append(f"{own}{separator * max(1, 1 + width - len(cells))}{ours}\n")
        return "".join(lines).encode()

    def _check_width(self, cells: list[str]) -> None:
        width, first_text = len(self.columns.names), min(self.columns.texts)
        if "".join(cells[width:]).strip():
            cause = f"{len(cells)} cells under {width} columns; a cell that holds {self.separator!r} needs quotes"
            raise UnreadableRecord("wrong_type", cause)
        if len(cells) <= first_text:
            raise UnreadableRecord("no_text", f"the row ends before column {first_text + 1}, which holds the posts")

    def _guarded(self, cells: list[str | None]) -> list[str]:
        """Keep a spreadsheet from running a cell. It would take the quotes off one that is written bare in TSV."""
        if not self.layout.formula_guard:
            return [cell or "" for cell in cells]
        runs = (_FORMULA_IN_TSV if self.output_separator == "\t" else _FORMULA).match
        return [("'" + cell if runs(cell) else cell) if cell else "" for cell in cells]


class Tables:
    """Reads tables one after another, for one output with one header."""

    def __init__(self, layout: Layout, notify: Callable[[str], None]) -> None:
        self._layout, self._notify = layout, notify
        self._first: TableRows | None = None

    def chunks(self, source: Source, usual_separator: str) -> Iterator[TableChunk]:
        """Cut one table into chunks."""
        layout = self._layout
        table = TableRows(source, layout.text_fields, usual_separator)
        if not table.names:
            return
        columns = Columns(source.name, table.names, layout)
        if table.header_line > 1:
            self._notify(f"{source.name}: the header is on line {table.header_line}; what stands above it is left out")
        first = self._first = self._first or table
        if layout.writes == "rows" and list(map(column_key, table.names)) != list(map(column_key, first.names)):
            raise FileError(f"{source.name}: its columns are not those of the first table; normalize it on its own")
        shape = (source.name, layout, columns, table.separator, table.spaced, first.separator)
        if table is first and layout.writes == "rows":
            # Excel reads UTF-8 only after a byte order mark. A table that had one, or another encoding, came from it.
            from_excel = source.has_byte_order_mark or codecs.lookup(layout.encoding).name != "utf-8"
            header = table.separator.join([table.header, *map(quoter(table.separator), columns.added_names)])
            yield TableChunk(*shape, [], "\ufeff" * (from_excel and layout.to_file) + header + "\n")
        # Exports that were joined end to end repeat their header. With one column, that could be a post.
        headers, repeats = {table.header, "\ufeff" + table.header} if len(table.names) > 1 else set(), 0
        for rows in table:
            kept = [row for row in rows if row[1] not in headers]
            repeats += len(rows) - len(kept)
            yield TableChunk(*shape, kept)
        if repeats:
            self._notify(f"{source.name}: lines that repeat the header are left out ({repeats:,})")


def quoter(separator: str) -> Callable[[str], str]:
    """Many readers of TSV know no quoting, so a quote inside its cell stays bare, which `csv.writer` does not allow."""
    needs_quotes = re.compile(rf"[\r\n{re.escape(separator)}]|" + ('^"' if separator == "\t" else '"')).search
    return lambda cell: '"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell
