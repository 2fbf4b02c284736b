"""Reads passages with the library's own steps, and sets the right answer beside each question that they ask."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...normalizer.arrays import Indices
from ...normalizer.bundle.lexicon import Lexicon, Trait
from ...normalizer.candidate import Kind, Source
from ...normalizer.result import Usage
from ...normalizer.steps.alternatives import NAME_CHANCE
from ...normalizer.steps.batch import Reading
from ...normalizer.steps.fallback import Fallback
from ...normalizer.steps.joins import find_joins
from ...normalizer.steps.phrases import Phrases
from ...normalizer.steps.questions import Questions, ask, undecided
from ...normalizer.steps.reader import Reader
from ...normalizer.steps.table import TOKEN_FEATURES, Table
from ...normalizer.text.shapes import Shape
from .passages import Passage

NOT_KNOWN, NONE_OF_THESE = -2, -1
PASSAGES_PER_LESSON = 192
_LESSONS_AT_ONCE = 40
_LOWER, _TITLE = int(Shape.LOWER), int(Shape.TITLE)


class _FeatureTable(Table):
    """A token's vector is its features, since the encoder is yet to be trained."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon, lambda _, features: features, np.dtype((np.uint8, len(TOKEN_FEATURES))))

    def __getstate__(self) -> dict[str, object]:
        """A lesson needs only the arrays."""
        return {name: vars(self)[name] for name in ("_rows", "_options", "_vectors")}


@dataclass
class Lesson:
    """One step of training. For each question: the place of its right option, and its right shape."""

    reading: Reading
    joins: Indices
    asked: Indices
    options: NDArray[np.int8]
    shapes: NDArray[np.int8]

    def questions(self) -> tuple[Reading, Questions]:
        # A copy, so that what it works out is not kept for every lesson.
        reading = replace(self.reading)
        return reading, ask(reading, self.joins, self.asked)


def lessons_of(passages: Iterable[Passage], lexicon: Lexicon, fallback: Fallback) -> Iterator[Lesson]:
    reader = Reader(_FeatureTable(lexicon), lexicon, fallback, None, Usage())
    phrases, remaining = Phrases(lexicon, None, "restore", ~Source(0)), iter(passages)
    while group := list(islice(remaining, PASSAGES_PER_LESSON * _LESSONS_AT_ONCE)):
        # New words are read faster in bulk.
        reader.read([passage.text for passage in group])
        for start in range(0, len(group), PASSAGES_PER_LESSON):
            some = group[start : start + PASSAGES_PER_LESSON]
            reading = phrases.fuse(reader.read([passage.text for passage in some]), reader)
            joins = find_joins(reading, reader, lexicon)
            options, shapes = _answers(
                some, reading, ask(reading, joins, asked := undecided(reading, joins, "restore"))
            )
            if (is_known := (options != NOT_KNOWN) | (shapes != NOT_KNOWN)).any():
                yield Lesson(replace(reading, text=""), joins, asked[is_known], options[is_known], shapes[is_known])


def _answers(
    passages: list[Passage], reading: Reading, questions: Questions
) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    asked, all_texts = questions.tokens, reading.table.option_texts
    texts = [all_texts[row] for row in questions.option_rows.tolist()]
    is_join = (questions.options["kind"] == Kind.JOIN.value).tolist()
    is_common = (
        (questions.options["traits"] & Trait.VALID.value > 0) & (questions.options["capital"] < NAME_CHANCE)
    ).tolist()
    posts, bounds = reading.posts[asked], [*questions.first_options.tolist(), len(texts)]
    starts, ends = ((places[asked] - reading.post_starts[posts]).tolist() for places in (reading.starts, reading.ends))
    opening = reading.starts_sentence
    options, shapes = [NOT_KNOWN] * len(asked), [NOT_KNOWN] * len(asked)
    for index, (post, start, end, token) in enumerate(zip(posts.tolist(), starts, ends, asked.tolist(), strict=True)):
        answer = passages[post].answers.get(start)
        if not answer or answer.end != end or not answer.form:
            continue
        first, options[index] = bounds[index], NONE_OF_THESE
        for option in range(first, bounds[index + 1]):
            if texts[option] == answer.form and is_join[option] == answer.joins:
                options[index] = option - first
                shapes[index] = NOT_KNOWN if answer.shape is None else answer.shape
                if not passages[post].has_sentence_capitals and opening[token - answer.joins]:
                    is_plain = answer.shape == _LOWER or (answer.shape is None and is_common[option])
                    shapes[index] = _TITLE if is_plain else shapes[index]
                break
    return np.array(options, np.int8), np.array(shapes, np.int8)
