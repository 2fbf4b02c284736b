"""Undoes what software and disguise do to a word's letters, before the word is read."""

import html
import re
from functools import lru_cache

_LETTER = "[A-Za-zÇĞİÖŞÜçğıöşüâîû]"
_INVISIBLE = "[\u00ad\u180e\u200b-\u200f\u2060\ufeff]"
# What the later bytes of a UTF-8 character look like in the Western and the Turkish code pages.
_CONTINUATION = "[\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘’‚“”„†‡•…‰‹›€™]"
_DAMAGE = re.compile(
    f"(?P<mojibake>[ÃÄÅ]{_CONTINUATION}|â[€\x80][™\x99])"
    f"|(?P<entity>&(?:[a-zA-Z]{{4,6}}|#[0-9]{{2,4}}|#x[0-9a-fA-F]{{2,4}});)"
    f"|(?<={_LETTER}){_INVISIBLE}{{1,4}}+(?={_LETTER})"
)
_MAY_BE_DAMAGED = re.compile(f"[ÃÄÅ&™\x99]|{_INVISIBLE}")
_MENDS = re.compile(f"{_LETTER}|['’]")
# Turkish text read as Latin-1: `Ýzmir`, `sýcak`.
_MISREAD = str.maketrans("ÝýÞþÐð", "İıŞşĞğ")
_DIGITS_AS_LETTERS = str.maketrans("013457", "oieast")
# A digit must stand between letters, or a zero before them: `ps4` and `4g` are codes.
_DISGUISED = re.compile(f"(?=0{_LETTER}{{2}}|{_LETTER}+[013457]{{1,2}}{_LETTER})(?:{_LETTER}|[013457]){{3,30}}")

may_be_damaged = _MAY_BE_DAMAGED.search


def mend(chunk: str) -> tuple[str, list[int]]:
    """The chunk without mojibake, letter entities and invisible characters, and where each of its characters was.

    The list has one more item, for the chunk's end.
    """
    pieces, places, done = [], list[int](), 0
    for damage in _DAMAGE.finditer(chunk):
        letter = _decode(damage[0]) if damage["mojibake"] else html.unescape(damage[0]) if damage["entity"] else ""
        if not letter or _MENDS.fullmatch(letter):
            pieces += [chunk[done : damage.start()], letter]
            places += range(done, damage.start() + len(letter))
            done = damage.end()
    return "".join(pieces) + chunk[done:], [*places, *range(done, len(chunk) + 1)]


@lru_cache(256)
def _decode(mojibake: str) -> str:
    # Imported here: it takes longer to load than most runs spend in it.
    import ftfy

    # `fix_encoding` would leave `aÅŸk`, to be safe. Here only Turkish letters are accepted, so it need not guess.
    plan = [("apply", "fix_c1_controls"), ("encode", "sloppy-windows-1252"), ("decode", "utf-8")]
    return ftfy.apply_plan(mojibake, plan)


def in_turkish_code_page(word: str) -> str:
    return word.translate(_MISREAD)


def without_digits(code: str) -> str | None:
    """The letters that a code such as `s4l4k` would stand for, if it is a disguise."""
    return code.translate(_DIGITS_AS_LETTERS) if _DISGUISED.fullmatch(code) and not code.isupper() else None
