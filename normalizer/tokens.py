"""A token with all that can be known of it before its post is seen."""

from dataclasses import dataclass

from .candidate import Candidate
from .result import Method
from .tokenizer import before_apostrophe

LOWER, TITLE, UPPER, MIXED = range(4)

# Where a word stands: its capital is required, the writer's to give, or the word's own.
START, OPEN, INSIDE, AFTER_ABBREVIATION = range(4)
AFTER_A_WORD = (INSIDE, INSIDE, INSIDE, INSIDE)

# Signals. The first few tell the context model how the writer types.
TURKISH_LETTERS, DOTTED_LETTERS, LOST_LETTERS, SWAPPED_LETTERS, NOISY, FOREIGN_WORD, CHATTY = (
    1 << bit for bit in range(7)
)
HABITS = (1 << 7) - 1
ANY_NOISE = LOST_LETTERS | SWAPPED_LETTERS | NOISY
TURKISH_WORD, SHOUTED, HAS_CHOICE, MAY_JOIN, LISTED, HAS_MARKS, QUESTION = (1 << bit for bit in range(7, 14))

# For each place, whether a token there may come out other than it went in.
Places = tuple[bool, bool, bool, bool]
NOWHERE, ANYWHERE = (False, False, False, False), (True, True, True, True)
AT_START, WHEN_INSIDE = (True, False, False, False), (False, False, True, True)

# Words are counted by adding up tallies, so that a post needs one sum for both counts.
ONE_UNKNOWN = 1 << 32


@dataclass(slots=True)
class Token:
    """Tokens are cached and shared between posts, so nothing about one post may be stored here."""

    text: str
    # Best first. A token that is not a word has one, which holds its marker for the context model.
    candidates: list[Candidate]
    # The place of the next token, indexed by the place of this one.
    next_place: tuple[int, int, int, int]
    # For a word: its spelling once look-alikes are replaced, and the form that was looked up.
    typed: str = ""
    form: str = ""
    shape: int = LOWER
    method: Method = "lexicon"
    signals: int = 0
    tally: int = 0
    may_change: Places = NOWHERE


def shape_of(word: str) -> int:
    if word.islower():
        return LOWER
    if word.istitle():
        return TITLE
    stem = before_apostrophe(word)
    if len(stem) > 1 and stem.isupper():
        return UPPER
    return TITLE if len(stem) == 1 or stem[1:].islower() else MIXED


def gather_signals(tokens: list[Token]) -> tuple[int, int, int]:
    """The signals that at least one token sends, those that at least two do, and the sum of the tallies."""
    once = twice = tally = 0
    for token in tokens:
        twice |= once & token.signals
        once |= token.signals
        tally += token.tally
    return once, twice, tally


def starts_of(text: str, tokens: list[Token]) -> list[int]:
    starts, end = [], 0
    for token in tokens:
        starts.append(start := text.find(token.text, end))
        end = start + len(token.text)
    return starts
