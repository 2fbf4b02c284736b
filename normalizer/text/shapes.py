"""Which letters of a word are capitals."""

from enum import IntEnum, auto

from .tokenizer import before_apostrophe


class Shape(IntEnum):
    LOWER = 0
    TITLE = auto()
    UPPER = auto()
    MIXED = auto()


def shape_of(word: str) -> Shape:
    """What follows an apostrophe is a suffix, and does not count."""
    if word.islower():
        return Shape.LOWER
    stem = before_apostrophe(word)
    if stem == stem.lower():
        return Shape.LOWER
    if len(stem) == 1 or stem[1:].islower():
        return Shape.TITLE
    return Shape.UPPER if stem.isupper() else Shape.MIXED
