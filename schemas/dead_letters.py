"""The headers that a dead letter gains, which `json/dead-letter.schema.json` describes.

Its key, value and own headers stay as they came, so that it can be sent again.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, cast, get_args

from .post import Reason
from .records import Origin

Header = tuple[str, bytes]

# Those that a file's row can have too, and those of Kafka alone.
LetterReason = Literal[
    Reason,
    "record_too_large",
    "bad_header",
    "corrupt_batch",
    "result_refused",
    "no_registry",
    "unknown_schema",
    "not_avro",
    "internal_error",
]
LETTER_REASONS: tuple[LetterReason, ...] = get_args(LetterReason)

# The input's timestamp in milliseconds, on a result or a dead letter that could not keep it.
TIMESTAMP = "durula.origin.timestamp"

_REASON = "durula.reason"
_DETAIL = "durula.detail"
_TOPIC = "durula.origin.topic"
_PARTITION = "durula.origin.partition"
_OFFSET = "durula.origin.offset"
_DROPPED = "durula.content_dropped"
_KEY_ADDED = "durula.key_added"
_OURS = frozenset({_REASON, _DETAIL, _TOPIC, _PARTITION, _OFFSET, _DROPPED, _KEY_ADDED})


@dataclass(frozen=True, slots=True)
class DeadLetter:
    """Why a record was set aside."""

    reason: LetterReason
    detail: str
    origin: Origin
    # It carries nothing of the record but this.
    content_dropped: bool = False
    # The record had no key, and the dead-letter topic wants one.
    key_added: bool = False

    def headers(self, original: Iterable[Header] = ()) -> list[Header]:
        """Give the record's own headers, followed by ours."""
        ours = {
            _REASON: self.reason,
            _DETAIL: self.detail,
            _TOPIC: self.origin["topic"],
            _PARTITION: str(self.origin["partition"]),
            _OFFSET: str(self.origin["offset"]),
        }
        if self.content_dropped:
            ours[_DROPPED] = "true"
        if self.key_added:
            ours[_KEY_ADDED] = "true"
        return original_headers(original) + [(name, value.encode(errors="replace")) for name, value in ours.items()]

    @classmethod
    def from_headers(cls, headers: Iterable[Header]) -> "DeadLetter | None":
        """Read our headers back. Gives None for a record that is not a dead letter of ours."""
        ours = {name: value.decode(errors="replace") for name, value in headers if name in _OURS and value}
        if ours.get(_REASON) not in LETTER_REASONS:
            return None
        try:
            origin = Origin(topic=ours[_TOPIC], partition=int(ours[_PARTITION]), offset=int(ours[_OFFSET]))
        except (KeyError, ValueError):
            return None
        return cls(
            cast("LetterReason", ours[_REASON]), ours.get(_DETAIL, ""), origin, _DROPPED in ours, _KEY_ADDED in ours
        )


def original_headers(headers: Iterable[Header]) -> list[Header]:
    """Give a record's headers without ours, as they were before it was set aside."""
    return [(name, value) for name, value in headers if name not in _OURS]
