"""One way to write a word."""

from dataclasses import dataclass

from . import turkish

KEEP, ADD_LETTERS, SWAP_LETTERS, UNSTRETCH, APOSTROPHE, SPLIT, EXPAND, RESPELL = KINDS = range(8)


@dataclass(slots=True)
class Candidate:
    """`score` is a log probability, judged without context. `first` and `last` are the ids of its outer words."""

    text: str
    score: float
    kind: int
    methods: int
    first: int
    last: int


def kind_of(form: str, text: str) -> int:
    """What sort of change this is. The rest of a post speaks for or against whole sorts."""
    if text == form:
        return KEEP
    plain_form, plain_text = turkish.fold(form), turkish.fold(text)
    if "'" in text and "'" not in form:
        return APOSTROPHE
    if plain_form == plain_text:
        if " " in text:
            return SPLIT
        return ADD_LETTERS if len(text.encode()) > len(form.encode()) else SWAP_LETTERS
    if len(plain_text) > len(plain_form):
        return EXPAND
    return UNSTRETCH if turkish.unstretch(plain_form) == turkish.unstretch(plain_text) else RESPELL
