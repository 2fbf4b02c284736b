"""What the formats have in common: a stretch of a file that any process can read and write back."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ...schemas import Post, UnreadableRecord
from ...schemas.feeds import DEFAULT_MAX_TEXT_LENGTH, Feed
from ...schemas.fields import OUTPUT_FIELD
from ...schemas.outcomes import Results

Format = Literal["text", "jsonl", "csv", "tsv", "parquet"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    """Where the posts are in a file, and how they go out."""

    format: Format | None = None
    encoding: str = "utf-8"
    feed: Feed = "json"
    text_fields: tuple[str, ...] = ("text",)
    id_field: str = "id"
    output_field: str = OUTPUT_FIELD
    # A flag that was given, and that means nothing for plain text.
    field_flag: str | None = None
    max_text_length: int = DEFAULT_MAX_TEXT_LENGTH
    formula_guard: bool = True
    # The rows in their own format, result records, or nothing for each row.
    writes: Literal["rows", "records", "nothing"] = "rows"
    to_file: bool = False


@dataclass(frozen=True, slots=True)
class BadRow:
    """A row that gives no result. `index` is its place among its chunk's posts, and `error` never quotes it."""

    index: int
    where: str
    error: UnreadableRecord

    def __str__(self) -> str:
        return f"{self.where}: {self.error}"


@dataclass(slots=True)
class Tally:
    """How the reading of a chunk went. `absent_fields` are those of several that none of its records has."""

    rows: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)
    absent_fields: frozenset[str] = frozenset()


class Chunk(Protocol):
    """Some rows of a file. It is picklable, and the costly part of parsing waits for `read`."""

    def read(self) -> tuple[list[Post], Tally]:
        """Give one post for each row. That of a bad row has a status, so it gets no result."""

    def write(self, posts: list[Post], results: list[Results], /) -> Any:  # noqa: ANN401 - Parquet's are not bytes yet
        """Give the rows in their own format, with their normalized texts."""
