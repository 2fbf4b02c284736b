"""Runs of tokens that the dictionary or a rule decides. Each becomes one token, which the model only reads."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import has
from ..bundle.lexicon import Lexicon
from ..candidate import Candidate, Source
from ..result import Case, Method
from ..text.orthography import to_form
from ..text.shapes import Shape, shape_of
from .batch import Reading
from .dictionary import Dictionary
from .reader import Reader
from .run_together import part
from .tokens import Draft, Habit, Signal, Token

_RULE_SCORE = math.log(0.9)
_SPACED_LETTERS = range(3, 141)
_MAY_START = Signal.LISTED | Signal.ELLIPSIS | Signal.ROMAN_NUMERAL | Signal.LONE_LETTER
_WORD, _LONE_LETTER = int(Signal.WORD), int(Signal.LONE_LETTER)


class _Phrase(NamedTuple):
    first: int
    last: int
    # Characters at the end of the last token that are no part of it.
    left_over: int
    # None leaves it as it came.
    written: str | None
    method: Method
    score: float = _RULE_SCORE


class Phrases:
    def __init__(self, lexicon: Lexicon, dictionary: Dictionary | None, case: Case, sources: Source) -> None:
        self._lexicon, self._dictionary = lexicon, dictionary
        self._rules = {
            Signal.LISTED.value: self._listed,
            Signal.ELLIPSIS.value: self._cut_word,
            Signal.LONE_LETTER.value: self._spaced_letters if Source.SPACING in sources else None,
            Signal.ROMAN_NUMERAL.value: self._roman_ordinal if case == "restore" else None,
        }

    def fuse(self, reading: Reading, reader: Reader) -> Reading:
        phrases = list(self._find(reading))
        if not phrases:
            return reading
        rows, ends, stays = reading.rows.copy(), reading.ends.copy(), np.ones(len(reading.rows), np.bool_)
        keys: list[Hashable] = []
        drafts: dict[Hashable, Draft] = {}
        for phrase in phrases:
            ends[phrase.first] = end = reading.ends[phrase.last] - phrase.left_over
            stays[phrase.first + 1 : phrase.last + 1] = False
            keys.append(
                key := (text := reading.text[reading.starts[phrase.first] : end], phrase.written, phrase.method)
            )
            if key not in reader.rows:
                drafts[key] = _draft(text, phrase)
        reader.add(drafts)
        rows[[phrase.first for phrase in phrases]] = [reader.rows[key] for key in keys]
        return replace(reading, rows=rows[stays], starts=reading.starts[stays], ends=ends[stays])

    def _find(self, reading: Reading) -> Iterator[_Phrase]:
        signals = reading.signals.copy()
        # Lone letters are common, and worth a look only as the first or second of a run of three or more.
        letters = has(signals, Signal.LONE_LETTER)
        signals[letters] ^= _LONE_LETTER
        pairs = letters[:-1] & letters[1:] & (reading.posts[:-1] == reading.posts[1:])
        if (threes := pairs[:-1] & pairs[1:]).any():
            threes[2:] &= ~threes[:-2]
            signals[:-2][threes] |= _LONE_LETTER
        (starts,) = has(signals, _MAY_START).nonzero()
        done = 0
        for index in starts.tolist():
            post = range(*reading.bounds[reading.posts[index] :][:2].tolist())
            for signal, rule in self._rules.items():
                phrase = index >= done and signals.item(index) & signal and rule and rule(reading, index, post)
                if phrase and phrase.first >= done:
                    yield phrase
                    done = phrase.last + 1

    def _listed(self, reading: Reading, index: int, post: range) -> _Phrase | None:
        if not self._dictionary:
            return None
        end = min(post.stop, index + self._dictionary.longest_entry)
        if not (match := self._dictionary.match(_tokens(reading, index, end))):
            return None
        last = index + match.tokens - 1
        # A replacement must not fuse with a word that follows with no space, as in `dr.ali`.
        if last + 1 in post and reading.signals[last + 1] & _WORD and reading.starts[last + 1] == reading.ends[last]:
            return None
        return _Phrase(index, last, match.left_over, match.replacement, "dictionary", 0.0)

    def _cut_word(self, reading: Reading, index: int, post: range) -> _Phrase | None:
        """A service that shortens a post may cut its last word: `bunu dusun…`."""
        if index - 1 not in post or not reading.signals[index - 1] & _WORD:
            return None
        # Only a link follows the cut.
        is_last = post.stop - index <= 2 and not reading.signals[post[-1]] & _WORD
        is_cut = is_last and reading.ends[index - 1] == reading.starts[index]
        return _Phrase(index - 1, index - 1, 0, None, "lexicon") if is_cut else None

    def _spaced_letters(self, reading: Reading, index: int, post: range) -> _Phrase | None:
        """`s e l a m`. The last letter may be a word of its own."""
        end = index + 1
        while end in post and end - index < _SPACED_LETTERS.stop and reading.signals[end] & _LONE_LETTER:
            if reading.text[reading.ends[end - 1] : reading.starts[end]] != " ":
                break
            end += 1
        letters = "".join([token.form for token in _tokens(reading, index, end)])
        for length in (len(letters), len(letters) - 1):
            parted = length in _SPACED_LETTERS and part(letters[:length], self._lexicon)
            if parted and all(map(self._lexicon.morphology.stem_length, parted[0].split(" "))):
                return _Phrase(index, index + length - 1, 0, parted[0], "merge")
        return None

    def _roman_ordinal(self, reading: Reading, index: int, post: range) -> _Phrase | None:
        """`xix. yüzyıl`. As `ii` is also short for `iyi`, it needs a capital after it."""
        if index + 2 not in post:
            return None
        numeral, stop, after = _tokens(reading, index, index + 3)
        if stop.text != "." or not after.signals & _WORD:
            return None
        if numeral.text == "ii" and (shape_of(after.typed) != Shape.TITLE or not reading.tokens["capital"][index + 2]):
            return None
        return _Phrase(index, index + 1, 0, f"{numeral.text.upper()}.", "case")


def _tokens(reading: Reading, start: int, end: int) -> list[Token]:
    return [reading.table.token(row) for row in reading.rows[start:end].tolist()]


def _draft(text: str, phrase: _Phrase) -> Draft:
    written = text if phrase.written is None else phrase.written
    form = " ".join(to_form(written).split())
    habits = Habit.WORD | Habit.TURKISH_WORD * (phrase.method != "lexicon")
    signals = Signal.WORD | Signal.FIXED | Signal.ALTERED * (phrase.written is not None)
    return Token(text, written, form, int(signals), int(habits), phrase.method), [Candidate(form, phrase.score)]
