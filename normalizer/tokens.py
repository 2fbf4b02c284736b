"""A token with all that can be known of it before its post is seen."""

from dataclasses import dataclass

from normalizer.candidate import Candidate
from normalizer.result import Method

LOWER, TITLE, UPPER, MIXED = range(4)

# Where a word stands: its capital is required, the writer's to give, or the word's own.
START, OPEN, INSIDE, AFTER_ABBREVIATION = range(4)
AFTER_A_WORD = (INSIDE, INSIDE, INSIDE, INSIDE)

# Signals. The first few tell the context model how the writer types.
TURKISH_LETTERS, DOTTED_LETTERS, LOST_LETTERS, SWAPPED_LETTERS, NOISY, FOREIGN_WORD = (1 << bit for bit in range(6))
HABITS = (1 << 6) - 1
TURKISH_WORD, SHOUTED, HAS_CHOICE, MAY_JOIN, LISTED = (1 << bit for bit in range(6, 11))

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
    # It comes out as it went in, unless it is a word that starts a sentence.
    quiet: bool = True


def shape_of(word: str) -> int:
    if word.islower():
        return LOWER
    stem = word.replace("’", "'").partition("'")[0]
    if len(stem) > 1 and stem.isupper():
        return UPPER
    return TITLE if len(stem) == 1 or stem[1:].islower() else MIXED


def starts_of(text: str, tokens: list[Token]) -> list[int]:
    starts, end = [], 0
    for token in tokens:
        starts.append(start := text.find(token.text, end))
        end = start + len(token.text)
    return starts
