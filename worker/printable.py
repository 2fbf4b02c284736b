"""Users' text made safe for a log or a terminal."""

import re

# Control characters, line separators, the marks that reorder text, and bytes of an argument that were not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out what a terminal would obey, in a way that is also valid inside JSON: ESC becomes `\u001b`."""
    return _UNPRINTABLE.sub(_spell_out, text)


def printable_lines(text: str) -> str:
    """Do as `printable` does, but keep line breaks and tabs."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in "\n\t" else _spell_out(found), text)


def _spell_out(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
