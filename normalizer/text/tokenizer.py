"""Lossless tokenization. A post is cut at its white space, and each chunk is read alone."""

import re
from collections.abc import Iterator

from .addresses import find_addresses

WORD = "word"
SUFFIXED_NUMBER = "suffixed_number"
NUMBER = "number"
PROTECTED = "protected"
STOP = "stop"
PAUSE = "pause"
MARK = "mark"

APOSTROPHES = "'’‘`´ʼ"

_LETTER = r"[^\W\d_]"
_ACCENT = r"[\u0300-\u036f]"
_APOSTROPHE = f"[{APOSTROPHES}]"
_IN_WORD = f"(?:{_ACCENT}|[$€]|{_APOSTROPHE}(?={_LETTER}))"
_SUFFIX = rf"(?:{_APOSTROPHE}{_LETTER}++)?"
_MARK = r"[^\w\s@#＠＃$€&<:;=,]"
_ROMAN_ORDINAL = r"[IVX]{1,5}\."
_ADDRESSES = [
    r"(?i:(?:https?|ftp)://|www\.)\S*+",
    rf"\w[\w.+%-]{{0,63}}+@[\w-]++(?:\.[\w-]++)++{_SUFFIX}",
]

# Look-aheads are bounded and repeats are possessive, so time is linear in the length of any input.
_PATTERNS = {
    f"{PROTECTED}__": [
        r"\{++\w++\}++|`[^`\s]++`|</?\w{1,16}+(?:/?>|$)",
        r"^(?:[~.]{0,2}/\w[\w.-]*+/|[A-Za-z]:\\|[ur]/)\S*+",
        rf"^(?:[a-z]\)|[ivx]{{2,4}}\)|{_ROMAN_ORDINAL})$",
        rf"[A-Z]{{2,9}}+-\d\w*+{_SUFFIX}",
        # The Ottoman link vowel: `Divan-ı`.
        rf"{_LETTER}{{2,20}}+{_SUFFIX}-y?[ıiuü](?!\w)",
    ],
    # Emoji and brackets come early because they are common, and can start nothing else.
    f"{MARK}_": [rf"(?![.!?…]){_MARK}++"],
    PROTECTED: [
        rf"(?=\w[\w+%-]{{0,63}}+[.@:])(?:{'|'.join(_ADDRESSES)})",
        rf"[@＠]\w++(?:[.@-]\w++)*+{_SUFFIX}",
        rf"[#＃](?:\w|{_ACCENT})++{_SUFFIX}",
        rf"(?<!\w)\$[A-Za-z]{{1,6}}\b{_SUFFIX}",
        r"&#?\w{1,8};|:[a-z][a-z_]{1,30}+:",
        r"(?:[:;=]['^-]?(?:[Dd]++|[Pp]++|[Oo]++|[Ss]++|[Xx]|[Vv]|3++)|[xX][Dd]++|[oO0][._][oO0]|<3++)(?!\w)",
        rf"{_LETTER}(?:\.{_LETTER}(?!\w))++\.?{_SUFFIX}",
        rf"(?:(?<=\w[\"”»)\]])|(?<=[^\s\w]{_APOSTROPHE}))(?!(?<=[(\[\"“:,]{_APOSTROPHE})){_LETTER}{{1,7}}+(?!\w)",
    ],
    SUFFIXED_NUMBER: [rf"[0-9]{{1,4}}+{_LETTER}++(?![\w{APOSTROPHES}])"],
    NUMBER: [rf"\d++(?:[.,:/-]\d++)*+(?:\w++|\.(?!\.))?{_SUFFIX}"],
    WORD: [
        rf"(?:[$€](?={_LETTER}{{2}}))?{_LETTER}++(?:{_IN_WORD}{_LETTER}*+)*+(?![\d_]|\*++{_LETTER})",
    ],
    # What is left of letters is a code or a masked word: `mp3`, `user_name`, `s*k`.
    f"{PROTECTED}_": [rf"\w(?:[\w*$€]|{_ACCENT}|{_APOSTROPHE}(?=\w))*+"],
    STOP: [r"[.!?…]++(?!\S)"],
    PAUSE: [r"[,;](?![-)(])"],
    MARK: [f"{_MARK}++", r"(?s:.)"],
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{'|'.join(patterns)})" for kind, patterns in _PATTERNS.items()))
_KIND_OF_GROUP = {index: name.rstrip("_") for name, index in _TOKEN.groupindex.items()}
_PLAIN_WORD = re.compile(rf"((?![xX]|{_ROMAN_ORDINAL}){_LETTER}{{2,}}+(?:['’]{_LETTER}++)?)(?:(,)|([.!?…]++))?")
_ANY_APOSTROPHE = re.compile(_APOSTROPHE)
_CHUNK_OR_LINE_BREAK = re.compile(r"\S+|\n")


def split_chunks(text: str) -> list[str]:
    """The runs between white space. A line break is a chunk too, since it can end a sentence."""
    return _CHUNK_OR_LINE_BREAK.findall(text) if "\n" in text else text.split()


def before_apostrophe(word: str) -> str:
    return word if word.isalpha() and "ʼ" not in word else _ANY_APOSTROPHE.split(word, 1)[0]


def is_plain_word(chunk: str) -> bool:
    """A quick test that passes most words, and nothing else. An `x` may start an emoticon."""
    return chunk.isalpha() and chunk[0] not in "xX"


def tokenize_chunk(chunk: str) -> list[tuple[str, str]]:
    """The (kind, text) tokens of a chunk."""
    if plain := _PLAIN_WORD.fullmatch(chunk):
        word, pause, stop = plain.groups()
        if pause or stop:
            return [(WORD, word), (PAUSE, pause) if pause else (STOP, stop)]
        return [(WORD, word)]
    tokens, done = [], 0
    for start, end in find_addresses(chunk) if "." in chunk else ():
        if start < done:
            continue
        # A link or a path may hold what looks like an address, and is then taken whole.
        around = next(match for match in _TOKEN.finditer(chunk, done) if match.end() > start)
        if around.start() == start:
            tokens += _tokens_between(chunk, done, start)
            tokens.append((PROTECTED, chunk[start : (done := max(end, around.end()))]))
        if done >= len(chunk) or around.start() < start:
            break
    return tokens + _tokens_between(chunk, done, len(chunk))


def _tokens_between(chunk: str, start: int, end: int) -> list[tuple[str, str]]:
    return [(_KIND_OF_GROUP[match.lastindex or 0], match[0]) for match in _TOKEN.finditer(chunk, start, end)]


def tokenize(text: str) -> Iterator[tuple[str, str, int]]:
    """The kind, text and start of each token. Only white space lies between tokens."""
    end = 0
    for chunk in split_chunks(text):
        for kind, token in tokenize_chunk(chunk):
            start = text.find(token, end)
            end = start + len(token)
            yield kind, token, start
