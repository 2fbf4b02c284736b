"""One reader per feed: a record's bytes in, a `Post` out."""

from collections.abc import Callable
from typing import Literal

from ..documents import decode, read_json
from ..post import Post, UnreadableRecord
from . import bluesky, mastodon, plain_json, x

Feed = Literal["json", "text", "x", "bluesky", "mastodon"]
PostReader = Callable[[bytes], Post]

DEFAULT_MAX_TEXT_LENGTH = 100_000


def reader_for(
    feed: Feed = "json",
    text_field: str = "text",
    id_field: str = "id",
    max_text_length: int = DEFAULT_MAX_TEXT_LENGTH,
) -> PostReader:
    """Build a feed's reader, which raises `UnreadableRecord` and nothing else. The two fields serve `json` alone."""
    if feed == "text":
        return lambda value: within_limit(Post(None, decode(value)), max_text_length)
    extract = {
        "json": plain_json.extractor(text_field, id_field),
        "x": x.extract,
        "bluesky": bluesky.extract,
        "mastodon": mastodon.extract,
    }[feed]
    return lambda value: within_limit(read_json(value, extract), max_text_length)


def within_limit(post: Post, max_text_length: int) -> Post:
    """Refuse a post that is too long to normalize in bounded time."""
    if len(post.text) > max_text_length:
        message = f"the text has {len(post.text):,} characters, and the limit is {max_text_length:,}"
        raise UnreadableRecord("text_too_long", message)
    return post
