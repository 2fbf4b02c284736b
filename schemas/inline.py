"""The inline shape: the user's own record, with the normalized texts added and every other value as it came.

One text field gives `normalized` at the top, which is null for an event that is not a post. Several give
`NAME_normalized` beside each that was there; for a list of texts, such as `tags.*`, that is a list of the same shape.
Read the posts with `reader_for(..., inline_as=output_field)`, so that no name is taken.
"""

import json
import re
from typing import Any

import orjson

from .fields import OUTPUT_FIELD, holder_and_name, object_at, output_name
from .outcomes import Results, normalized_fields, normalized_text, status_of
from .post import Document, Place, Post
from .records import Origin

# All up to the next brace that closes an object, past any in strings.
_UP_TO_AN_OBJECTS_END = re.compile(rb'(?:[^"}]++|"(?:[^"\\]++|\\.)*+")*+\}')


def inline_value(post: Post, results: Results, output_field: str = OUTPUT_FIELD) -> bytes:
    """Write a post that was read from bytes. The fields are spliced into its JSON, and plain text is just replaced."""
    if post.json is None:
        return (normalized_text(post, results) or "").encode()
    if post.fields is None:
        return _with_fields(post.json, {output_field: normalized_text(post, results)})
    additions = _additions(post, results)
    top = additions.pop((), None)
    value = _with_inner_fields(post.json, additions) if additions else post.json
    return _with_fields(value, top) if top else value


def inline_document(post: Post, results: Results, output_field: str = OUTPUT_FIELD) -> Document:
    """Write a post that was read from a dict, as from Avro. That same dict gains the fields, and is given back."""
    document = post.document or {}
    if post.fields is None:
        document[output_field] = normalized_text(post, results)
    else:
        for holder, added in _additions(post, results).items():
            object_at(document, holder).update(added)
    return document


def inline_headers(
    post: Post, results: Results, *, model: str, dictionary: str | None, origin: Origin
) -> list[tuple[str, bytes]]:
    """Give the Kafka headers that say what a result record would, since the value has no room for it."""
    headers = {
        "durula.status": status_of(post, results),
        "durula.model": model,
        "durula.dictionary": dictionary,
        **{f"durula.origin.{name}": value for name, value in origin.items()},
    }
    return [(name, str(value).encode()) for name, value in headers.items() if value is not None]


def _with_fields(value: bytes, added: Document) -> bytes:
    """Add fields to the JSON object that `value` ends with."""
    opened = value.rstrip()[:-1]
    return (b"" if opened.rstrip()[-1:] == b"{" else b",").join((opened, orjson.dumps(added)[1:]))


def _additions(post: Post, results: Results) -> dict[Place, Document]:
    """Give the fields to add, by the place of the object that gains them."""
    additions: dict[Place, Document] = {}
    for place, text in normalized_fields(post, results).items():
        holder, name = holder_and_name(place)
        target: Any = additions.setdefault(holder, {})
        slot: str | int = output_name(name)
        if indexes := place[len(holder) + 1 :]:  # an item of a list goes to the same place in a list of nulls
            original = object_at(post.document or {}, holder)[name]
            target.setdefault(slot, None)
            for index in indexes:
                target[slot] = target[slot] or [None] * len(original)
                target, slot, original = target[slot], index, original[index]
        target[slot] = text
    return additions


def _with_inner_fields(value: bytes, additions: dict[Place, Document]) -> bytes:
    """Find each object's closing brace by the order in which a parser ends them. Writing anew would round numbers."""
    ended: list[Document] = []

    def note(parsed: Document) -> Document:
        ended.append(parsed)
        return parsed

    document = json.loads(value.decode(), object_hook=note, parse_int=str)
    order = {id(parsed): number for number, parsed in enumerate(ended)}
    pieces = _UP_TO_AN_OBJECTS_END.findall(value.rstrip())
    for holder, added in additions.items():
        number = order[id(object_at(document, holder))]
        pieces[number] = _with_fields(pieces[number], added)
    return b"".join(pieces)
