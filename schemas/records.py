"""The result record, which `json/result.schema.json` describes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

import orjson

from ..normalizer import Edit, Result
from .documents import strict_json
from .fields import dotted
from .outcomes import Results, status_of, text_status
from .post import Post, UnreadableRecord

Offsets = Literal["code-points", "utf-16"]

_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")
# In the order in which they are left out, each with what stands in its place.
_BULKY: dict[str, object] = {"edits": (), "post": None, "text": ""}
# `post` is the last field, and these bytes can stand in no string, where a quote is escaped.
_POST_KEY = b',"post":'


class Origin(TypedDict):
    """Where an input record lies in Kafka. It identifies a result that is delivered twice."""

    topic: str
    partition: int
    offset: int


def result_record(
    post: Post,
    results: Results,
    *,
    model: str,
    dictionary: str | None = None,
    origin: Origin | None = None,
    latency_ms: float | None = None,
    offsets: Offsets = "code-points",
) -> bytes:
    """Serialize a post's results as one line of JSON. Those of files have a null `origin` and `latency_ms`.

    With several text fields, `fields` has each of them, and `text`, `normalized` and `edits` are the first one's.
    """
    status = status_of(post, results)
    record: dict[str, object] = {"id": post.id, "status": status}
    if post.fields is None:
        _add_text(record, post.text, results[0] if status == "normalized" else None, offsets)
    else:
        fields: list[dict[str, object]] = []
        for (place, text), result in zip(post.fields.items(), results, strict=True):
            fields.append({"path": dotted(place), "status": (own := text_status(post, result))})
            _add_text(fields[-1], text, result if own == "normalized" else None, offsets)
        _add_text(record, "", None, offsets)
        record |= {name: first[name] for first in fields[:1] for name in ("text", "normalized", "edits")}
        record["fields"] = fields
    if offsets != "code-points":
        record["offsets"] = offsets
    source = strict_json(post)
    record["model"], record["dictionary"] = model, dictionary
    record["origin"], record["latency_ms"] = origin, latency_ms
    record["post"] = source and orjson.Fragment(source)
    return orjson.dumps(record)


def bad_row_record(post: Post, error: UnreadableRecord, *, model: str, dictionary: str | None) -> bytes:
    """Serialize what holds a bad row's place in a file's results. The worker makes a dead letter instead."""
    head, _, source = result_record(post, (), model=model, dictionary=dictionary).partition(_POST_KEY)
    changes = {"status": "bad_row", "normalized": None, "error": {"reason": error.reason, "detail": error.message}}
    return orjson.dumps(orjson.loads(head + b"}") | changes | {"post": orjson.Fragment(source[:-1])})


def without_bulk(record: bytes, max_bytes: int) -> bytes | None:
    """Make a result record that was too large smaller, or give None if it has nothing more to spare.

    `edits`, `post` and `text` are emptied, in that order, and named in `omitted`: at least one more of them, and then
    others until the record has at most `max_bytes`. The normalized text always stays. If what this gives is still
    refused, call it again with that.
    """
    head, _, source = record.partition(_POST_KEY)
    parsed: dict[str, Any] = orjson.loads(head + b"}")
    omitted = parsed.setdefault("omitted", [])
    parsed["post"] = None if source == b"null}" else orjson.Fragment(source[:-1])
    smaller = None
    for name, empty in _BULKY.items():
        if holders := [holder for holder in (parsed, *parsed.get("fields", ())) if holder.get(name)]:
            for holder in holders:
                holder[name] = empty
            omitted.append(name)
            if len(smaller := orjson.dumps(parsed)) <= max_bytes:
                break
    return smaller


def _add_text(record: dict[str, object], text: str, applied: Result | None, offsets: Offsets) -> None:
    record["text"] = text
    if applied is None:
        record["normalized"], record["edits"] = text, ()
    else:
        record["normalized"] = applied.text
        record["edits"] = _in_utf16(text, applied.edits) if offsets == "utf-16" else applied.edits


def _in_utf16(text: str, edits: Sequence[Edit]) -> Sequence[Edit]:
    wide = [found.start() for found in _TWO_UTF16_UNITS.finditer(text)]
    if not wide:
        return edits
    return [
        Edit(
            edit.start + bisect_left(wide, edit.start),
            edit.end + bisect_left(wide, edit.end),
            edit.original,
            edit.replacement,
            edit.method,
            edit.confidence,
        )
        for edit in edits
    ]
