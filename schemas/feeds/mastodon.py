"""Mastodon: a status, alone or inside a frame of the streaming API."""

import html
import re

from ...normalizer.result import Span
from ..documents import child, id_of, is_foreign_tag, parse_exactly, text_of, whole_characters
from ..post import Document, Post, UnreadableRecord

# Servers sanitize content down to a few plain tags. Unlike `html.parser`, this takes linear time on any input.
_TAG = re.compile(r'<(/?[a-zA-Z][a-zA-Z0-9]*+)(?:[^<>"]++|"[^"<]*+")*+>')
# The line that stands in for a quoted post, which clients are to hide. It holds a link and no other paragraph.
_QUOTE_LINE = re.compile(r'<p class="(?=[^"<]*\bquote-inline\b)[^"<]*+">(?:[^<]++|<(?!/?p\b))*+</p>')
_ERROR_FIELDS = frozenset({"error", "error_description", "status"})
_BREAKS = {"p": "\n\n", "blockquote": "\n\n", "pre": "\n\n", "ul": "\n\n", "ol": "\n\n", "li": "\n"}
_VERBATIM = {"a", "code"}
_CUSTOM_EMOJI = re.compile(r"(?<!\w):[a-zA-Z0-9_]{2,}+:(?!\w)")


def extract(document: Document) -> Post:
    """Find a status, or the one that it boosts, as plain text with its links, code and custom emoji protected.

    A content warning is the writer's text too, and becomes the first paragraph.
    """
    if "error" in document and document.keys() <= _ERROR_FIELDS:
        return Post(None, "", status="not_a_post")
    status = document
    if "event" in document and ("payload" in document or document.keys() <= {"event", "stream"}):
        payload = document.get("payload")
        if document["event"] == "delete":
            return Post(id_of(payload), "", status="deleted")
        if document["event"] not in ("update", "status.update"):
            return Post(None, "", status="not_a_post")
        status = parse_exactly(payload) if type(payload) is str else child(document, "payload")
    source = child(status, "reblog") or status
    content = _QUOTE_LINE.sub("<p></p>", text_of(source.get("content"), "content"))
    if type(warning := source.get("spoiler_text")) is str and warning.strip():
        content = f"<p>{html.escape(warning)}</p>{content}"
    text, protected = _plain_text(content)
    uri = id_of(status.get("uri") or status.get("id"))
    return Post(uri and whole_characters(uri), text, protected, tagged_foreign=is_foreign_tag(source.get("language")))


def _plain_text(content: str) -> tuple[str, list[Span]]:
    parts: list[str] = []
    protected: list[Span] = []
    length = 0
    pending_break = ""
    verbatim_depth = 0
    pieces = ["", *_TAG.split(whole_characters(content))]
    for tag, piece in zip(map(str.lower, pieces[::2]), pieces[1::2], strict=True):
        name = tag.removeprefix("/")
        if name == "br":
            pending_break += "\n"
        elif name in _BREAKS:
            pending_break = max(pending_break, _BREAKS[name])
        elif name in _VERBATIM:
            verbatim_depth = verbatim_depth + 1 if tag == name else max(verbatim_depth - 1, 0)
        if not piece or (pending_break and piece.isspace()):
            continue
        if parts:
            parts.append(pending_break)
            length += len(pending_break)
        pending_break = ""
        text = _unescape(piece)
        if not verbatim_depth:
            protected += [(length + found.start(), length + found.end()) for found in _CUSTOM_EMOJI.finditer(text)]
        elif protected and protected[-1][1] == length:  # a link is split over several `span` elements
            protected[-1] = (protected[-1][0], length + len(text))
        elif text:
            protected.append((length, length + len(text)))
        parts.append(text)
        length += len(text)
    return "".join(parts), protected


def _unescape(piece: str) -> str:
    try:
        return html.unescape(piece)
    except ValueError:  # Python refuses to read a number of thousands of digits
        raise UnreadableRecord("wrong_type", "'content' has a character reference that is not HTML") from None
