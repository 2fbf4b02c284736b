"""From the model's scores to decisions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, best_in_each, has
from ..candidate import Kind, Source
from ..result import Case
from ..text.shapes import Shape
from .batch import Reading
from .caution import Stakes
from .questions import Questions

# No edit of the model's is certain.
_SUREST = 0.999
_DIGITS = 3
_PROHIBITIVE = 1e4
_ALL_SOURCES = ~Source(0)


class Choices(NamedTuple):
    """For each question: the chosen option's index, the shape to give it, and the confidence in what that changes."""

    options: Indices
    shapes: NDArray[np.integer]
    confidences: NDArray[np.float64]
    # For each option.
    chances: NDArray[np.float32]


@dataclass(frozen=True)
class Chooser:
    case: Case
    min_confidence: float
    sources: Source

    def choose(self, reading: Reading, questions: Questions, scores: NDArray[np.float32]) -> Choices:
        options, keeps, owners = questions.options, questions.first_options, questions.inputs.owners
        shapes, stakes = reading.tokens["shape"], Stakes(reading, questions)
        totals = scores[:, 0] - stakes.spelling_costs()
        if self.sources != _ALL_SOURCES:
            totals[(options["kind"] != Kind.KEEP.value) & ~has(options["sources"], self.sources)] = -_PROHIBITIVE
        best = best_in_each(totals, keeps, owners)
        # "None of these" scores zero.
        top = np.maximum(totals[best], 0)
        odds = np.exp(totals - top[owners])
        chances = odds / (np.add.reduceat(odds, keeps) + np.exp(-top))[owners]
        as_typed = best_in_each(np.where(questions.is_as_typed, totals, -np.inf), keeps, owners)
        chosen = np.where(_rounded(chances[best]) >= self.min_confidence, best, as_typed)
        spelling = _rounded(chances[chosen])
        # A join takes its capitals from its first word.
        heads = questions.tokens - (options["kind"][chosen] == Kind.JOIN.value)
        if self.case != "restore":
            # Lowering is what was asked for, and is never in doubt.
            spelling[(chosen == as_typed) & (self.case == "lower")] = 1
            return Choices(chosen, shapes[heads] * (self.case == "keep"), spelling, chances)

        shape_scores = scores[chosen, 1:]
        shape_scores[np.arange(len(chosen)), shapes[heads]] += stakes.recasing_costs(chosen)
        shape_scores[:, Shape.LOWER] -= stakes.lowering_costs()
        shape_odds = np.exp(shape_scores - shape_scores.max(axis=1, keepdims=True))
        both = _rounded(np.where(chosen == as_typed, 1, spelling) / shape_odds.sum(axis=1))
        wanted = shape_scores.argmax(axis=1)
        is_recased = (wanted != shapes[heads]) & (both >= self.min_confidence)
        return Choices(
            chosen, np.where(is_recased, wanted, shapes[heads]), np.where(is_recased, both, spelling), chances
        )


def _rounded(chances: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.minimum(chances.astype(np.float64).round(_DIGITS), _SUREST)
