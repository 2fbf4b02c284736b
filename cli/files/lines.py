"""Plain text and JSON Lines: one post a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from ...schemas import Post, UnreadableRecord
from ...schemas.documents import parse_exactly
from ...schemas.feeds import reader_for, within_limit
from .chunk import BadRow, Layout
from .source import FileError, Source

_WHOLE_FILE_JSON = re.compile(r"\s*(\[\s*\{|\{[ \t\r]*\n)")


@dataclass(frozen=True, slots=True)
class _Lines:
    file: str
    first_line: int
    block: str
    layout: Layout

    def _numbered(self) -> Iterator[tuple[int, str]]:
        return enumerate(_split(self.block), self.first_line)


class TextLines(_Lines):
    """Plain text. A bad line is copied as it came, so that lines in and out stay aligned."""

    def read(self) -> tuple[list[Post], list[BadRow]]:
        posts, bad_rows = [], []
        for number, line in self._numbered():
            try:
                posts.append(within_limit(Post(None, line), self.layout.max_text_length))
            except UnreadableRecord as error:
                bad_rows.append(BadRow(self.file, number, str(error)))
                if not self.layout.records:
                    posts.append(Post(None, line, status="not_a_post"))
        return posts, bad_rows

    def write(self, _posts: list[Post], normalized: list[str], /) -> bytes:
        return "\n".join([*normalized, ""]).encode()


class JsonLines(_Lines):
    """JSON Lines. Each object is written back as it came, with one more field at its end."""

    def read(self) -> tuple[list[Post], list[BadRow]]:
        layout = self.layout
        feed = "json" if layout.feed == "text" else layout.feed
        read_post = reader_for(feed, layout.text_field, layout.id_field, layout.max_text_length)
        added_key = orjson.dumps(layout.output_field).decode()
        posts, bad_rows = [], []
        for number, line in self._numbered():
            if not line or line.isspace():
                continue
            try:
                post = read_post(line.encode())
                taken = not layout.records and added_key in line and layout.output_field in parse_exactly(line)
            except UnreadableRecord as error:
                advice = "; --text-field names it" if error.reason == "no_text" and feed == "json" else ""
                bad_rows.append(BadRow(self.file, number, f"{error}{advice}"))
                continue
            if taken:
                cause = f"it already has a field {layout.output_field!r}; name another with --output-field"
                bad_rows.append(BadRow(self.file, number, cause))
            else:
                posts.append(post)
        return posts, bad_rows

    def write(self, posts: list[Post], normalized: list[str], /) -> bytes:
        key = orjson.dumps(self.layout.output_field)
        return b"".join(
            b"%b,%b:%b}\n" % (post.json.strip()[:-1], key, orjson.dumps(None if post.status else text))
            for post, text in zip(posts, normalized, strict=True)
            if post.json
        )


def line_chunks(source: Source, layout: Layout, kind: type[TextLines | JsonLines]) -> Iterator[TextLines | JsonLines]:
    """Cut a source into chunks of the lines that have arrived."""
    line = 1
    for block in _blocks(source):
        if kind is JsonLines and line == 1 and _WHOLE_FILE_JSON.match(block):
            raise FileError(
                f"{source.name}: this is a JSON array or indented JSON, not one object a line. "
                "Convert it first: jq -c '.[]' for an array, jq -c . for objects"
            )
        yield kind(source.name, line, block, layout)
        line += block.count("\n")


def lines_of(source: Source) -> Iterator[str]:
    """Give a source's lines one by one, without their line breaks."""
    for block in _blocks(source):
        yield from _split(block)


def _blocks(source: Source) -> Iterator[str]:
    for number, block in enumerate(source.blocks()):
        # A lone carriage return ends lines only in a file that has no line feed. Elsewhere it is part of a post.
        yield block.replace("\r", "\n") if number == 0 and "\n" not in block else block


def _split(block: str) -> list[str]:
    # Not `splitlines`, which also breaks at characters that posts hold, such as U+2028.
    return block.replace("\r\n", "\n").removesuffix("\n").split("\n")
