"""Text as someone typed it, with the right answer for each word that has one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...normalizer.bundle.lexicon import Lexicon
from ...normalizer.text import tokenizer, turkish
from ...normalizer.text.capital_i import dotted_form, likelier_form
from ...normalizer.text.shapes import Shape, shape_of
from ..data.labelled import LabelledPost, read_table


class Answer(NamedTuple):
    end: int
    # Empty if it is not known.
    form: str
    shape: Shape | None
    # Whether `form` is this word and the one before it together.
    joins: bool = False


class Passage(NamedTuple):
    text: str
    # By where each word starts.
    answers: dict[int, Answer]
    # If not, a word that starts a sentence needs a capital whatever its answer says.
    has_sentence_capitals: bool = False


def read_capitals() -> dict[tuple[str, int], list[str]]:
    """For some of the labelled posts, the words that have capitals of their own."""
    return {(row["source"], int(row["line"])): (row["words"] or "").split() for row in read_table("capitals.tsv")}


def labelled_passage(post: LabelledPost, capitals: Sequence[str] | None, lexicon: Lexicon) -> Passage:
    shapes = None if capitals is None else {turkish.fold(dotted_form(word)): shape_of(word) for word in capitals}
    edits = {end: (start, right) for (start, end), right in post.edits.items()}
    answers: dict[int, Answer] = {}
    starts: list[int] = []
    for kind, text, start in tokenizer.tokenize(post.text):
        end = start + len(text)
        first, right = edits.get(end, (start, ""))
        joins = first != start and starts[-1:] == [first]
        starts.append(start)
        if kind != tokenizer.WORD or (first != start and not joins):
            continue
        if not right and not any(left < end and start < last for left, last in post.edits):
            right = likelier_form(text, lexicon.standard_count)
            # With no label on letter case, an `I` hides whether the word is right.
            right = right if "I" not in text or lexicon.standard_count(right) else ""
        answers[start] = Answer(end, right, _shape(right, shapes), joins)
    return Passage(post.text, answers)


def _shape(right: str, shapes: Mapping[str, Shape] | None) -> Shape | None:
    if shapes is None or not right:
        return None
    return shapes.get(turkish.fold(right.partition(" ")[0]), Shape.LOWER)
