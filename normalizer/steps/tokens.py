"""A token, with all that can be known of it before its post is seen."""

from enum import IntFlag, auto
from typing import NamedTuple

from ..candidate import Candidate
from ..result import Method


class Signal(IntFlag):
    WORD = auto()
    # It has a circumflex or a curled apostrophe, which its form lacks.
    HAS_MARKS = auto()
    DOUBTFUL_I = auto()
    # It may be written otherwise even if it keeps its form and its shape: it was repaired, for one.
    ALTERED = auto()
    ENDS_SENTENCE = auto()
    # A sentence's first word can come after it, as after a quote, a handle or an emoji.
    PASSED_OVER = auto()
    PAUSE = auto()
    NUMBER = auto()
    # A rule or the dictionary has decided it, and the model is not asked.
    FIXED = auto()
    # `mi` or `te`: the word before it, and not the writer's care, tells whether it is right.
    PARTICLE = auto()
    # These may be part of a phrase, which `phrases.py` looks for.
    LISTED = auto()
    LONE_LETTER = auto()
    ELLIPSIS = auto()
    ROMAN_NUMERAL = auto()


class Habit(IntFlag):
    """What a token tells the rest of its post about the writer."""

    WORD = auto()
    UNKNOWN_WORD = auto()
    TURKISH_WORD = auto()
    FOREIGN_WORD = auto()
    NEIGHBOURING_WORD = auto()
    TURKISH_LETTERS = auto()
    # Of those that no Western keyboard has: `ı`, `ş` and `ğ`.
    RARE_LETTERS = auto()
    LOST_LETTERS = auto()
    SWAPPED_LETTERS = auto()
    JOINED_WORDS = auto()
    OTHER_NOISE = auto()
    CHATTY = auto()
    PUNCTUATION = auto()
    SHOUTED = auto()
    # These two count only inside a sentence.
    STRAY_CAPITAL = auto()
    NAME_WITH_CAPITAL = auto()
    NAME_WITHOUT_CAPITAL = auto()
    START_WITHOUT_CAPITAL = auto()


class Token(NamedTuple):
    """Tokens are cached and shared between posts, so nothing about one post may be stored here."""

    text: str
    # Its spelling once it is repaired, and the form that was looked up. A mark's form is what the model sees of it.
    typed: str
    form: str
    signals: int
    habits: int = 0
    method: Method = "lexicon"


# A token whose candidates are not the lexicon's.
Draft = tuple[Token, list[Candidate]]
