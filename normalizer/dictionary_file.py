"""Reads a user's dictionary: one `form<TAB>replacement` a line."""

import csv
import hashlib
import re
from pathlib import Path

from .errors import DurulaError
from .text import tokenizer, turkish
from .text.capital_i import dotted_form
from .text.orthography import compose, to_form

MAX_BYTES = 50_000_000
MAX_PHRASE_TOKENS = 12
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_HEADER = ["form", "replacement"]

Key = tuple[str, ...]
# A replacement, or None for a form that is protected.
Entries = dict[Key, str | None]


class DictionaryError(DurulaError):
    """The dictionary file cannot be used. The message names the line."""


def read_dictionary(path: Path) -> tuple[Entries, str]:
    """The file's entries and a short id of its content."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DictionaryError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
        content = path.read_bytes()
        lines = content.decode("utf-8-sig").splitlines()
    except OSError as error:
        raise DictionaryError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DictionaryError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from error
    entries: Entries = {}
    first_seen: dict[Key, int] = {}
    for number, text in enumerate(lines, 1):
        cells = _cells(text)
        if not cells[0] or cells[0] == "#" or cells[0].startswith("# "):
            continue
        if fault := _fault_in(cells):
            raise DictionaryError(f"{path}, line {number}: {fault}")
        if not entries and [cell.lower() for cell in cells] == _HEADER:
            continue
        form, replacement = cells
        pieces = [token for _, token, _ in tokenizer.tokenize(form)]
        if len(pieces) > MAX_PHRASE_TOKENS:
            raise DictionaryError(f"{path}, line {number}: a form can have at most {MAX_PHRASE_TOKENS} words")
        # A name that is listed with its capitals is protected too, and gets them wherever it lacks them.
        is_protected = replacement == form and turkish.lower(form) == form
        key, value = tuple(map(to_form, pieces)), None if is_protected else replacement
        if key in first_seen and entries[key] != value:
            raise DictionaryError(f"{path}, line {number}: line {first_seen[key]} gives this form another replacement")
        first_seen.setdefault(key, number)
        entries[key] = value
        entries.setdefault(tuple(dotted_form(piece) for piece in pieces), value)
    return entries, hashlib.sha256(content).hexdigest()[:12]


def _fault_in(cells: list[str]) -> str | None:
    if _CONTROL.search("".join(cells)):
        return "it has a control character; save the file as plain UTF-8"
    return None if len(cells) == len(_HEADER) and all(cells) else "expected a form, one tab and a replacement"


def _cells(line: str) -> list[str]:
    """Spreadsheets put quotes around a cell that has a comma or a quote."""
    try:
        cells = next(csv.reader([line.strip()], delimiter="\t", strict=True))
    except csv.Error:
        cells = line.strip().split("\t")
    return [compose(cell.strip()) for cell in cells] or [""]
