"""Turns decisions into edits and results. Python touches only the tokens that may change."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, has
from ..bundle.lexicon import COST_STEP
from ..candidate import Kind
from ..result import Edit, Method, Result, apply_edits
from ..text.shapes import Shape
from .batch import Reading
from .choice import Choices
from .questions import Questions
from .tokens import Habit, Signal
from .writing import Writer


class Changes(NamedTuple):
    """For each: its first and last token, the rows of the token and the option to write, a shape and a confidence."""

    firsts: Indices
    lasts: Indices
    rows: Indices
    option_rows: Indices
    shapes: NDArray[np.integer]
    confidences: NDArray[np.float64]


def chosen_changes(reading: Reading, joins: Indices, questions: Questions, choices: Choices) -> Changes:
    asked = questions.tokens
    is_change = (choices.options != questions.first_options) | (choices.shapes != reading.tokens["shape"][asked])
    (kept,) = (is_change | has(reading.signals[asked], Signal.ALTERED)).nonzero()
    lasts, options = asked[kept], choices.options[kept]
    is_join = questions.options["kind"][options] == Kind.JOIN.value
    rows = np.where(is_join, joins[lasts], reading.rows[lasts])
    option_rows = questions.option_rows[options]
    return Changes(lasts - is_join, lasts, rows, option_rows, choices.shapes[kept], choices.confidences[kept])


def fixed_changes(reading: Reading) -> Changes:
    """What the dictionary and the rules decided. It is a token's last option."""
    (fixed,) = has(reading.signals, Signal.FIXED).nonzero()
    tokens = reading.tokens.take(fixed)
    is_change = (has(tokens["signals"], Signal.ALTERED) | (tokens["options"] > 1)) & ~reading.is_foreign[
        reading.posts[fixed]
    ]
    fixed, options = fixed[is_change], (tokens["first_option"] + tokens["options"] - 1)[is_change]
    confidences = np.exp(-COST_STEP * reading.table.options["about"]["cost"][options]).round(2)
    shapes = reading.starts_sentence[fixed] * Shape.TITLE.value
    return Changes(fixed, fixed, reading.rows[fixed], options, shapes, confidences)


class Editor:
    """It belongs with one table, whose rows it remembers."""

    def __init__(self, writer: Writer, min_confidence: float) -> None:
        self._writer, self._min_confidence = writer, min_confidence
        self._written: dict[tuple[int, int], tuple[str, str, Method]] = {}

    def results(self, texts: Sequence[str], reading: Reading, changes: Sequence[Changes]) -> list[Result]:
        firsts, lasts, rows, option_rows, shapes, confidences = map(np.concatenate, zip(*changes, strict=True))
        # Of changes that start together the longest comes first, and is the one that is made.
        order = np.lexsort((-lasts, firsts))
        order = order[confidences[order] >= self._min_confidence]
        posts = reading.posts[firsts[order]]
        starts = reading.starts[firsts[order]] - reading.post_starts[posts]
        columns = (posts, starts, rows[order], option_rows[order], shapes[order], confidences[order])
        edits: list[list[Edit]] = [[] for _ in texts]
        written = self._written
        for post, start, row, option, shape, confidence in zip(*[column.tolist() for column in columns], strict=True):
            original, replacement, method = written.get((option, shape)) or self._write(reading, row, option, shape)
            if replacement != original and not (edits[post] and edits[post][-1].end > start):
                edits[post].append(Edit(start, start + len(original), original, replacement, method, confidence))
        outputs = [apply_edits(text, own) if own else text for text, own in zip(texts, edits, strict=True)]
        counts = reading.count(Habit.WORD).tolist(), reading.count(Habit.UNKNOWN_WORD).tolist()
        return list(map(Result, outputs, edits, reading.is_foreign.tolist(), *counts))

    def _write(self, reading: Reading, row: int, option: int, shape: int) -> tuple[str, str, Method]:
        token, text = reading.table.token(row), reading.table.option_texts[option]
        method = token.method
        if reading.table.options["is_as_typed"][option] and not token.signals & Signal.FIXED.value:
            method = "case" if token.typed == token.text else "orthography"
        found = self._written[option, shape] = token.text, self._writer.write(token, text, shape), method
        return found
