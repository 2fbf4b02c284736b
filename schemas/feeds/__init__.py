"""One reader per feed: a record in, a `Post` out."""

from collections.abc import Callable, Sequence
from typing import Literal

from ..documents import Extractor, decode, read_document, read_json
from ..fields import holder_and_name, object_at, output_name
from ..post import Document, Post, UnreadableRecord
from . import bluesky, mastodon, plain_json, x

Feed = Literal["json", "text", "x", "bluesky", "mastodon"]
PostReader = Callable[[bytes | Document], Post]

DEFAULT_MAX_TEXT_LENGTH = 100_000


def reader_for(
    feed: Feed = "json",
    text_field: str | Sequence[str] = "text",
    id_field: str = "id",
    max_text_length: int = DEFAULT_MAX_TEXT_LENGTH,
    *,
    inline_as: str | None = None,
    allow_nan: bool = False,
) -> PostReader:
    """Build a feed's reader, which raises `UnreadableRecord` and nothing else.

    It takes a record's bytes, or a dict that is already decoded, as from Avro. `text_field` is one path or several
    (see `fields`); it and `id_field` serve the `json` feed alone, and a decoded record under the `text` feed.

    If the posts will be written inline, pass the name of the added field (`fields.OUTPUT_FIELD`) as `inline_as`: a
    record that already has a field that would be added is then refused. With `allow_nan`, `NaN` and `Infinity` read as
    null.
    """
    services: dict[Feed, Extractor] = {"x": x.extract, "bluesky": bluesky.extract, "mastodon": mastodon.extract}
    paths = [text_field] if isinstance(text_field, str) else text_field
    extract = services.get(feed) or plain_json.extractor(paths, id_field)
    if inline_as is not None:
        extract = _refusing_taken_names(extract, inline_as)

    def read(record: bytes | Document) -> Post:
        if not isinstance(record, bytes):
            post = read_document(record, extract)
        elif feed == "text":
            post = Post(None, decode(record))
        else:
            post = read_json(record, extract, allow_nan)
        return within_limit(post, max_text_length)

    return read


def within_limit(post: Post, max_text_length: int) -> Post:
    """Refuse a post that is too long to normalize in bounded time. Several fields count together."""
    length = sum(map(len, post.fields.values())) if post.fields else len(post.text)
    if length > max_text_length:
        message = f"the text has {length:,} characters, and the limit is {max_text_length:,}"
        raise UnreadableRecord("text_too_long", message)
    return post


def _refusing_taken_names(extract: Extractor, output_field: str) -> Extractor:
    def checked(document: Document) -> Post:
        post = extract(document)
        if post.fields is None and output_field in document:
            raise UnreadableRecord("field_taken", f"the record already has a field {output_field!r}")
        for holder, name in map(holder_and_name, post.fields or ()):
            if output_name(name) in object_at(document, holder):
                raise UnreadableRecord("field_taken", f"the record already has a field {output_name(name)!r}")
        return post

    return checked
