"""What the formats have in common: a stretch of a file that any process can read and write back."""

from dataclasses import dataclass
from typing import Literal, Protocol

from ...schemas import Post
from ...schemas.feeds import Feed

Format = Literal["text", "jsonl", "csv", "tsv"]


@dataclass(frozen=True, slots=True)
class Layout:
    """Where the posts are in a file. With `records`, they are written as result records, not in the file's format."""

    format: Format | None
    encoding: str
    feed: Feed
    text_field: str
    id_field: str
    max_text_length: int
    output_field: str = "normalized"
    records: bool = False
    to_file: bool = False


@dataclass(frozen=True, slots=True)
class BadRow:
    """A row that holds no post. `cause` never quotes it."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


class Chunk(Protocol):
    """Some rows of a file. It is picklable, and the costly part of parsing waits for `read`."""

    def read(self) -> tuple[list[Post], list[BadRow]]:
        """Find the posts."""

    def write(self, posts: list[Post], normalized: list[str], /) -> bytes:
        """Give the rows in their own format, with the normalized text of each post that `read` found."""
