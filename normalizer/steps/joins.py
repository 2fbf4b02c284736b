"""Finds neighbours that could be one word: `hiç bir`, `Konya ya`, `altın da`. The sentence model decides."""

import math
from collections.abc import Hashable, Iterator
from functools import lru_cache

import numpy as np

from ..arrays import Indices, has
from ..bundle.lexicon import Lexicon, Trait
from ..candidate import Candidate, Source
from ..text import turkish
from ..text.numbers import number_suffix
from ..text.orthography import is_turkish_form
from .alternatives import is_name, with_name_suffix
from .batch import Reading
from .reader import Reader
from .tokens import Draft, Signal, Token

# The model learns what a join is worth. These priors only tell it which sort it sees.
_AFTER_NUMBER, _AFTER_NAME, _AFTER_WORD = math.log(0.6), math.log(0.3), math.log(0.1)
_FIXED, _SPACING = int(Signal.FIXED), int(Source.SPACING)
NO_JOIN = -1
# There are only so many vowels and loose suffixes.
_harmonized = lru_cache(4096)(turkish.harmonize)


def find_joins(reading: Reading, reader: Reader, lexicon: Lexicon) -> Indices:
    """For each token, the row of the token that it would make with the one before it."""
    tokens, signals = reading.tokens, reading.signals
    may_join = has(tokens["own_traits"][1:], Trait.LOOSE_SUFFIX)
    may_join |= has(tokens["traits"][1:], Trait.ENDS_COMPOUND) & has(tokens["traits"][:-1], Trait.STARTS_COMPOUND)
    may_join &= has(signals[:-1], Signal.WORD | Signal.NUMBER) & ~has(signals[1:], Signal.FIXED)
    may_join &= (reading.starts[1:] == reading.ends[:-1] + 1) & (reading.posts[1:] == reading.posts[:-1])
    (lefts,) = may_join.nonzero()
    joins = np.full(len(tokens), NO_JOIN)
    if len(lefts):
        lefts = lefts[[reading.text[end] == " " for end in reading.ends[lefts].tolist()]]
        pairs = list(zip(reading.rows[lefts].tolist(), reading.rows[lefts + 1].tolist(), strict=True))
        drafts: dict[Hashable, Draft] = {}
        for pair in pairs:
            if pair not in reader.rows and pair not in drafts:
                if draft := _draft(reader.table.token(pair[0]), reader.table.token(pair[1]), lexicon):
                    drafts[pair] = draft
                else:
                    reader.rule_out(pair, NO_JOIN)
        reader.add(drafts)
        joins[lefts + 1] = [reader.rows[pair] for pair in pairs]
    return joins


def _draft(left: Token, right: Token, lexicon: Lexicon) -> Draft | None:
    scores = dict(_wholes(left, right.form, lexicon)) if right.text != "I" or left.text.isupper() else None
    if not scores:
        return None
    typed, signals = f"{left.typed or left.text} {right.typed}", left.signals | right.signals & Signal.HAS_MARKS.value
    token = Token(f"{left.text} {right.text}", typed, f"{left.form} {right.form}", signals, method="merge")
    return token, [Candidate(text, score, _SPACING) for text, score in scores.items()]


def _wholes(left: Token, suffix: str, lexicon: Lexicon) -> Iterator[tuple[str, float]]:
    if not left.signals & Signal.WORD.value:
        is_number = left.text.isascii() and left.text.isdigit()
        if is_number and (fitted := number_suffix(left.text, suffix, lexicon.morphology.name_suffixes)):
            yield f"{left.text}'{fitted}", _AFTER_NUMBER
    elif left.signals & _FIXED:
        is_listed_name = left.method == "dictionary" and (left.typed == left.text or not left.typed.islower())
        if is_listed_name and "'" not in left.form and (name := with_name_suffix(left.form, suffix, lexicon)):
            yield name, _AFTER_NAME
    else:
        yield from _after_word(left, suffix, lexicon)


def _after_word(left: Token, suffix: str, lexicon: Lexicon) -> Iterator[tuple[str, float]]:
    word = lexicon.best(left.form).text
    # `hiç birşey` is `hiçbir şey`.
    second, space, rest = lexicon.best(suffix).text.partition(" ")
    if compound := lexicon.spellings.compounds.get(f"{word} {second}"):
        whole, score = compound
        yield whole + space + rest, score
    elif is_turkish_form(word):
        joined = word + _harmonized(turkish.last_vowel(word), suffix)
        if not lexicon.standard_count(joined):
            joined = lexicon.best(left.form + suffix).text
        if turkish.fold(joined)[-1] == turkish.fold(suffix)[-1] and " " not in joined and lexicon.is_word(joined):
            yield joined, _AFTER_NAME if "'" in joined else _AFTER_WORD
        may_be_name = "'" not in word and (not left.typed.islower() or is_name(word, lexicon))
        if may_be_name and (name := with_name_suffix(word, suffix, lexicon)):
            yield name, _AFTER_NAME
