"""A post as read from a feed, and the ways in which reading or handling one fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ..normalizer.errors import DurulaError
from ..normalizer.result import Span

Document = dict[str, Any]
# The keys and list positions that lead to a value in a document.
Place = tuple[str | int, ...]

Reason = Literal[
    "not_utf8",
    "not_json",
    "too_deep",
    "no_text",
    "wrong_type",
    "field_taken",
    "text_too_long",
    "result_too_large",
    "normalizer_error",
]
REASONS: tuple[Reason, ...] = get_args(Reason)


@dataclass(slots=True)
class Post:
    """One input record. One that has a `status` holds nothing to normalize, and its text is empty."""

    id: str | None
    text: str
    protected: Sequence[Span] = ()
    status: Literal["deleted", "not_a_post"] | None = None
    # Only a hint: tags are often wrong on Turkish posts, so `outcomes.status_of` weighs it against the text.
    tagged_foreign: bool = False
    # The input's JSON on one line, to embed in the result; None for plain text and for a record that came decoded.
    json: bytes | None = None
    # Where several text fields were named: each text that is there, and `text` is empty.
    fields: dict[Place, str] | None = None
    # The parsed record, if it came decoded or has `fields`.
    document: Document | None = None
    # `json` has a NaN or an Infinity, which a result record cannot embed.
    has_nan: bool = False

    def texts(self) -> Sequence[str]:
        """Give all that there is to normalize."""
        if self.fields is not None:
            return list(self.fields.values())
        return () if self.status else (self.text,)


class UnreadableRecord(DurulaError):
    """A record that holds no post. The message never quotes the record, so it is safe to log."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
