"""A post as read from a feed, and the ways in which reading or handling one fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ..normalizer.errors import DurulaError
from ..normalizer.result import Span

Reason = Literal[
    "not_utf8",
    "not_json",
    "too_deep",
    "no_text",
    "wrong_type",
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
    # Only a hint: tags are often wrong on Turkish posts, so `records.status_of` weighs it against the text.
    tagged_foreign: bool = False
    # The input's JSON on one line, to embed in the result; None for plain text.
    json: bytes | None = None


class UnreadableRecord(DurulaError):
    """A record that holds no post. The message never quotes the record, so it is safe to log."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
