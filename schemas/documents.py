"""JSON as feeds send it: parsed without loss, and with its fields checked as they are read."""

import base64
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from itertools import accumulate
from typing import NoReturn
from uuid import UUID

import orjson

from .post import Document, Post, UnreadableRecord

Extractor = Callable[[Document], Post]

_LINE_BREAK_AND_INDENT = re.compile(rb"[\r\n]\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')
_NEWLINE, _RETURN = b"\n\r"
_LONGEST_INTEGER = 20
_MAX_DEPTH_WITH_FIELDS = 500
_DEPTH_STEPS = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)


class _RoundedIdError(Exception):
    """orjson reads an integer past 64 bits as a float, which is another id."""


@dataclass(frozen=True, slots=True)
class _Numeral:
    """A number as it was written, where Python's own types would round or refuse it."""

    digits: str

    def __str__(self) -> str:
        return self.digits


def read_json(value: bytes, extract: Extractor, allow_nan: bool = False) -> Post:
    """Parse a record, and let its feed's `extract` find the post in it."""
    try:
        post = extract(_object(orjson.loads(value)))
    except (orjson.JSONDecodeError, _RoundedIdError):
        source = decode(value)
        post, value = _mended(extract(parse_exactly(source, allow_nan))), source.encode()
        post.has_nan = allow_nan and ("NaN" in source or "Infinity" in source)
    if post.fields:
        _check_depth(value)
    if _NEWLINE in value or _RETURN in value:
        # In valid JSON a raw line break is always between tokens, never inside a string.
        value = _LINE_BREAK_AND_INDENT.sub(b"", value)
    post.json = value
    return post


def read_document(document: Document, extract: Extractor) -> Post:
    """Find the post in a record that is already decoded."""
    try:
        post = _mended(extract(_object(document)))
    except _RoundedIdError:
        raise UnreadableRecord("wrong_type", "the id is a floating-point number, which may have been rounded") from None
    post.document = document
    return post


def strict_json(post: Post) -> bytes | None:
    """Give a post's record as JSON that any parser takes: NaN as null, bytes as base64, and times as ISO 8601."""
    if post.json is not None:
        return _without_nan(post.json) if post.has_nan else post.json
    if post.document is None:
        return None
    try:
        return orjson.dumps(post.document, _as_json, orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError:  # it takes no integer past 64 bits, half an emoji, or great depth
        return _without_nan(json.dumps(post.document, default=_as_string).encode())


def decode(value: bytes) -> str:
    """Turn a record's bytes into text, less its byte order marks."""
    try:
        return value.decode().lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise UnreadableRecord("not_utf8", f"not UTF-8 at byte {error.start}") from None


def parse_exactly(source: str, allow_nan: bool = False) -> Document:
    """Parse the JSON that orjson refuses or rounds: half an emoji, or a number of any size."""
    constant = (lambda _name: None) if allow_nan else _refuse_constant
    try:
        return _object(json.loads(source, parse_int=_integer, parse_float=_Numeral, parse_constant=constant))
    except json.JSONDecodeError as error:
        raise UnreadableRecord("not_json", f"not JSON at character {error.pos + 1} ({error.msg})") from None
    except RecursionError:
        raise UnreadableRecord("too_deep", "the JSON is nested too deeply") from None


def whole_characters(text: str) -> str:
    """Put U+FFFD where an emoji was cut in half, which UTF-8 cannot carry. Offsets stay as they were."""
    return _SURROGATE.sub("\ufffd", text)


def text_of(value: object, field: str) -> str:
    """Check a post's text."""
    if type(value) is str:
        return value
    if value is None:
        raise UnreadableRecord("no_text", f"the text field {field!r} is missing or null")
    raise UnreadableRecord("wrong_type", f"the text field {field!r} is not a string")


def id_of(value: object) -> str | None:
    """Give an id as a string, which every consumer reads without rounding. Anything but a string or number is none."""
    if type(value) is str:
        return value
    if type(value) is float:
        raise _RoundedIdError
    return str(value) if type(value) in {int, _Numeral, Decimal, UUID} else None


def child(document: Document, key: str) -> Document:
    """Give the object under `key`, or an empty one."""
    value = document.get(key)
    return value if type(value) is dict else {}


def is_foreign_tag(tag: object) -> bool:
    """Tell whether a language tag names a language, and one that is not Turkish."""
    if type(tag) is not str:
        return False
    language = tag.lower().partition("-")[0]
    # `und`, `zxx` and the private range `q..` (which X gives to posts of only links or handles) name no language.
    return language not in {"", "tr", "tur", "und", "zxx"} and not language.startswith("q")


def _check_depth(value: bytes) -> None:
    """Fields are placed in such a record with Python's own parser, which does not go as deep as orjson."""
    if value.count(b"[") + value.count(b"{") > _MAX_DEPTH_WITH_FIELDS:
        steps = (_DEPTH_STEPS.get(byte, 0) for byte in _STRING_OR_NAN.sub(b"", value))
        if max(accumulate(steps)) > _MAX_DEPTH_WITH_FIELDS:
            raise UnreadableRecord("too_deep", "the JSON is nested too deeply")


def _mended(post: Post) -> Post:
    post.text = whole_characters(post.text)
    post.id = post.id and whole_characters(post.id)
    post.fields = post.fields and {place: whole_characters(text) for place, text in post.fields.items()}
    return post


def _without_nan(value: bytes) -> bytes:
    return _STRING_OR_NAN.sub(lambda found: found[1] or b"null", value)


def _as_json(value: object) -> object:
    return orjson.Fragment(str(value)) if isinstance(value, Decimal) and value.is_finite() else _as_string(value)


def _as_string(value: object) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _object(document: object) -> Document:
    if type(document) is not dict:
        raise UnreadableRecord("wrong_type", "the record is not a JSON object")
    return document


def _integer(digits: str) -> int | _Numeral:
    return int(digits) if len(digits) <= _LONGEST_INTEGER else _Numeral(digits)


def _refuse_constant(name: str) -> NoReturn:
    raise UnreadableRecord("not_json", f"not JSON ({name} is not a JSON number)")
