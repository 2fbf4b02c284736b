"""Tells when a change would turn a verb's meaning around."""

import re

from . import turkish

_NEGATIVE = re.compile("(?<=..)m(?:[ae](?:d[ıiae]|z|y[ae][clnr]|y[ıi][np]|m[ıiae]|s[ıiae]|m?$)|[ıiuü]yor)")
# As it is typed, often with no vowel: `gelmdi`, `yapmcam`, `olmuyo`.
_TYPED_NEGATIVE = re.compile("(?<=..)m[aeiu]?[cdyz]|(?<=..)m[ae](?:[ms]|$)")


def is_negative(word: str) -> bool:
    return _NEGATIVE.search(word) is not None


def flips_negation(form: str, text: str) -> bool:
    """Whether `text` lacks the `m` that makes `form` look negative, or is negative by an `m` that was not typed."""
    if text.count("m") == form.count("m"):
        return False
    typed = turkish.loose_key(form)
    gained = turkish.loose_key(text).count("m") - typed.count("m")
    if is_negative(text):
        return gained > 0 and not _TYPED_NEGATIVE.search(typed)
    return gained < 0 and _TYPED_NEGATIVE.search(typed) is not None
