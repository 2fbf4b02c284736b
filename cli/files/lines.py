"""Plain text and JSON Lines: one post a line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from ...schemas import Post, UnreadableRecord
from ...schemas.documents import id_of, parse_exactly, whole_characters
from ...schemas.feeds import reader_for, within_limit
from ...schemas.fields import FieldPath, are_several
from ...schemas.inline import inline_value
from ...schemas.outcomes import Results
from .chunk import BadRow, Layout, Tally
from .columns import column_key
from .source import FileError, Source
from .table_rows import SEPARATORS

_WHOLE_FILE_JSON = re.compile(r"\s*(\[\s*\{|\{[ \t\r]*\n)")
_JSON = re.compile(r'\s*+(\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
_ROWS_THAT_SHOW_A_TABLE = 5
_ADVICE = {"no_text": "; --text-field names it", "field_taken": "; rename it, or see --output-field"}


@dataclass(slots=True)
class _Lines:
    file: str
    first_line: int
    block: str
    layout: Layout
    answers_blank_lines: bool

    def _bad_row(self, index: int, number: int, error: UnreadableRecord) -> BadRow:
        return BadRow(index, f"{self.file}, line {self.first_line + number}", error)


@dataclass(slots=True)
class TextLines(_Lines):
    """Plain text. A bad line is copied as it came, so that lines in and out stay aligned."""

    def read(self) -> tuple[list[Post], Tally]:
        lines = _split(self.block)
        posts, tally = [Post(None, line) for line in lines], Tally(len(lines))
        for index, post in enumerate(posts) if max(map(len, lines)) > self.layout.max_text_length else ():
            try:
                within_limit(post, self.layout.max_text_length)
            except UnreadableRecord as error:
                post.status = "not_a_post"
                tally.bad_rows.append(self._bad_row(index, index, error))
        return posts, tally

    def write(self, posts: list[Post], results: list[Results], /) -> bytes:
        lines = [own[0].text if own else post.text for post, own in zip(posts, results, strict=True)]
        return "\n".join([*lines, ""]).encode()


@dataclass(slots=True)
class JsonLines(_Lines):
    """JSON Lines. Each object is written back as it came, with its added fields."""

    # The lines to write with nothing added, by the index of their posts.
    _as_they_came: dict[int, bytes] = field(default_factory=dict)

    def read(self) -> tuple[list[Post], Tally]:
        layout = self.layout
        feed = "json" if layout.feed == "text" else layout.feed
        inline_as = layout.output_field if layout.writes == "rows" else None
        read_post = reader_for(
            feed, layout.text_fields, layout.id_field, layout.max_text_length, inline_as=inline_as, allow_nan=True
        )
        posts: list[Post] = []
        tally = Tally()
        for number, line in enumerate(_split(self.block)):
            if line and not line.isspace():
                tally.rows += 1
                try:
                    posts.append(read_post(line.encode()))
                except UnreadableRecord as error:
                    advice = _ADVICE.get(error.reason, "") if feed == "json" else ""
                    advised = UnreadableRecord(error.reason, error.message + advice)
                    tally.bad_rows.append(self._bad_row(len(posts), number, advised))
                    posts.append(self._stand_in(line, len(posts)))
            elif self.answers_blank_lines:
                self._as_they_came[len(posts)] = b""
                posts.append(Post(None, "", status="not_a_post"))
        if are_several(layout.text_fields):
            documents = [post.document for post in posts if post.document]
            absent = (path for path in layout.text_fields if not any(map(FieldPath(path).has_text, documents)))
            tally.absent_fields = frozenset(absent)
        return posts, tally

    def write(self, posts: list[Post], results: list[Results], /) -> bytes:
        name = self.layout.output_field
        lines = [inline_value(post, own, name) for post, own in zip(posts, results, strict=True)]
        for index, line in self._as_they_came.items():
            lines[index] = line
        return b"\n".join([*lines, b""])

    def _stand_in(self, line: str, index: int) -> Post:
        """Carry a bad row to the output. One that is no object is put in one, so that the output is JSON Lines."""
        post = Post(None, "", status="not_a_post", json=orjson.dumps({"unreadable": line}))
        with suppress(UnreadableRecord):
            source = line.lstrip("\ufeff")
            document = parse_exactly(source, allow_nan=True)
            post.json, post.has_nan = source.replace("\r", "").encode(), True
            if self.layout.output_field in document:
                self._as_they_came[index] = post.json
            identifier = id_of(FieldPath(self.layout.id_field).value(document))
            post.id = identifier and whole_characters(identifier)
        return post


def line_chunks(source: Source, layout: Layout, kind: type[TextLines | JsonLines]) -> Iterator[TextLines | JsonLines]:
    """Cut a source into chunks of the lines that have arrived."""
    line = 1
    unchecked = kind is JsonLines or (layout.format is None and layout.feed != "text")
    for block in _blocks(source):
        if unchecked and not block.isspace():
            unchecked = False
            if fault := (_not_json_lines if kind is JsonLines else _not_prose)(block):
                raise FileError(f"{source.name}: {fault}")
        # A program at the other end of a pipe waits for an answer to each line. In a file, a blank one is no row.
        yield kind(source.name, line, block, layout, answers_blank_lines=source.is_standard_input)
        line += block.count("\n")


def lines_of(source: Source) -> Iterator[str]:
    """Give a source's lines one by one, without their line breaks."""
    for block in _blocks(source):
        yield from _split(block)


def _not_json_lines(start: str) -> str | None:
    if not _WHOLE_FILE_JSON.match(start):
        return None
    return (
        "this is a JSON array or indented JSON, not one object a line. "
        "Convert it first: jq -c '.[]' for an array, jq -c . for objects"
    )


def _not_prose(start: str) -> str | None:
    """Normalizing JSON or a table as prose would rewrite its keys and its other columns."""
    top = [line for line in start.lstrip("\r\n").split("\n", _ROWS_THAT_SHOW_A_TABLE)[:-1] if line.strip()] or [start]
    tabs = {line.count("\t") for line in top}
    named = [mark for mark in SEPARATORS if mark in top[0] and "text" in map(column_key, top[0].split(mark))]
    if _JSON.match(start) or _WHOLE_FILE_JSON.match(start):
        likely = "jsonl"
    elif "\t" in named or (len(top) > 1 and len(tabs) == 1 and all("\t" in line.strip() for line in top)):
        likely = "tsv"
    elif named:
        likely = "csv"
    else:
        return None
    return f"this does not look like plain text. Give --format {likely}, or --format text if it is"


def _blocks(source: Source) -> Iterator[str]:
    for block in source.blocks():
        # A lone carriage return ends lines only in a file that has no line feed. Elsewhere it is part of a post.
        yield block if source.has_line_feed else block.replace("\r", "\n")


def _split(block: str) -> list[str]:
    # Not `splitlines`, which also breaks at characters that posts hold, such as U+2028.
    return block.replace("\r\n", "\n").removesuffix("\n").split("\n")
