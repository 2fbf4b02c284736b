"""JSON as feeds send it: parsed without loss, and with its fields checked as they are read."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import orjson

from .post import Post, UnreadableRecord

Document = dict[str, Any]
Extractor = Callable[[Document], Post]

_LINE_BREAK_AND_INDENT = re.compile(rb"[\r\n]\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NEWLINE, _RETURN = b"\n\r"
_LONGEST_INTEGER = 20


class _RoundedIdError(Exception):
    """orjson reads an integer past 64 bits as a float, which is another id."""


@dataclass(frozen=True, slots=True)
class _Numeral:
    """A number as it was written, where Python's own types would round or refuse it."""

    digits: str

    def __str__(self) -> str:
        return self.digits


def read_json(value: bytes, extract: Extractor) -> Post:
    """Parse a record, and let its feed's `extract` find the post in it."""
    try:
        post = extract(_object(orjson.loads(value)))
    except (orjson.JSONDecodeError, _RoundedIdError):
        source = decode(value)
        post, value = extract(parse_exactly(source)), source.encode()
        post.text = whole_characters(post.text)
        post.id = post.id and whole_characters(post.id)
    if _NEWLINE in value or _RETURN in value:
        # In valid JSON a raw line break is always between tokens, never inside a string.
        value = _LINE_BREAK_AND_INDENT.sub(b"", value)
    post.json = value
    return post


def decode(value: bytes) -> str:
    """Turn a record's bytes into text, less its byte order marks."""
    try:
        return value.decode().lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise UnreadableRecord("not_utf8", f"not UTF-8 at byte {error.start}") from None


def parse_exactly(source: str) -> Document:
    """Parse the JSON that orjson refuses or rounds: half an emoji, or a number of any size."""
    try:
        return _object(json.loads(source, parse_int=_integer, parse_float=_Numeral, parse_constant=_refuse_constant))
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
    return str(value) if type(value) in {int, _Numeral} else None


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


def _object(document: object) -> Document:
    if type(document) is not dict:
        raise UnreadableRecord("wrong_type", "the record is not a JSON object")
    return document


def _integer(digits: str) -> int | _Numeral:
    return int(digits) if len(digits) <= _LONGEST_INTEGER else _Numeral(digits)


def _refuse_constant(name: str) -> NoReturn:
    raise UnreadableRecord("not_json", f"not JSON ({name} is not a JSON number)")
