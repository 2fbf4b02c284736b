"""Bluesky's Jetstream, v1 and v2."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from ...normalizer.result import Span
from ..documents import child, is_foreign_tag, text_of
from ..post import Document, Post, UnreadableRecord

_POSTS = "app.bsky.feed.post"


def extract(document: Document) -> Post:
    """Find the post in a commit event, with its links, mentions and tags protected."""
    event = child(document, "payload") or document
    # A post or a record that has no event around it must not pass for an event that is not a post.
    if "text" in event or not ("did" in event or _is_frame(document)):
        raise UnreadableRecord("no_text", "the record is not a Jetstream event")
    commit = child(event, "commit") or event
    if commit.get("collection") != _POSTS:
        return Post(None, "", status="not_a_post")
    did, key = event.get("did"), commit.get("rkey")
    uri = f"at://{did}/{_POSTS}/{key}" if type(did) is str and type(key) is str else None
    if commit.get("operation") == "delete":
        return Post(uri, "", status="deleted")
    record = child(commit, "record")
    text = text_of(record.get("text"), "record.text")
    tags = record.get("langs")
    tagged_foreign = type(tags) is list and bool(tags) and all(map(is_foreign_tag, tags))
    return Post(uri, text, _facet_spans(text, record.get("facets")), tagged_foreign=tagged_foreign)


def _is_frame(document: Document) -> bool:
    """The stream's own notices are about no account."""
    kind = document.get("$type")
    return kind in ("message", "error") or (type(kind) is str and "jetstream" in kind)


def _facet_spans(text: str, facets: object) -> list[Span]:
    """Turn facets, which count UTF-8 bytes, into ordered spans of code points. Clients write them, some wrongly."""
    if type(facets) is not list or not facets:
        return []
    boundaries = [0, *accumulate(len(character.encode(errors="surrogatepass")) for character in text)]
    indexes = (child(facet, "index") for facet in facets if type(facet) is dict)
    byte_spans = sorted(
        (start, min(end, boundaries[-1]))
        for index in indexes
        if type(start := index.get("byteStart")) is int
        and type(end := index.get("byteEnd")) is int
        and 0 <= start < min(end, boundaries[-1])
    )
    spans: list[Span] = []
    for byte_start, byte_end in byte_spans:
        start, end = bisect_right(boundaries, byte_start) - 1, bisect_left(boundaries, byte_end)
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
