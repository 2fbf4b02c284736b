"""Lays out each word's candidates and scores, for a person to read."""

from collections.abc import Iterator
from math import exp

from ..bundle.lexicon import COST_STEP, MOST_STEPS, Option
from ..candidate import Kind, names_of
from ..result import Edit, Explanation, Proposal
from .batch import Reading
from .choice import Choices
from .questions import Questions
from .tokens import Signal, Token

# Keeping a word is always an option, and is not shown where it has no chance at all.
_LEAST_SHOWN = 0.0005


def explanations(
    reading: Reading, decided: tuple[Questions, Choices] | None, edits: list[Edit]
) -> Iterator[Explanation]:
    """For a batch of one post."""
    table, chances = reading.table, dict[int, dict[int, float]]()
    if decided:
        questions, choices = decided
        asked = questions.tokens[questions.inputs.owners]
        for index, row, chance in zip(asked, questions.option_rows, choices.chances.tolist(), strict=True):
            chances.setdefault(int(index), {})[int(row)] = chance
    edit_until = {edit.end: edit for edit in edits}
    joined = {edit.start for edit in edits}
    for index, (row, start, end) in enumerate(
        zip(reading.rows, reading.starts.tolist(), reading.ends.tolist(), strict=True)
    ):
        token, edit = table.token(row), edit_until.get(end)
        if not token.signals & (Signal.WORD | Signal.FIXED) or (start in joined and not edit):
            continue
        if token.signals & Signal.FIXED:
            chance = edit.confidence if edit else 1.0
            proposals = [Proposal(edit.replacement if edit else token.text, (token.method,), chance, chance)]
        else:
            own = chances.get(index) or {int(table.rows["first_option"][row]): 1.0}
            proposals = list(_proposals(reading, token, own))
        proposals.sort(key=lambda proposal: -proposal.probability)
        if edit:
            yield Explanation(edit.start, end, edit.original, edit.replacement, tuple(proposals))
        else:
            yield Explanation(start, end, token.text, token.text, tuple(proposals))


def _proposals(reading: Reading, token: Token, chances: dict[int, float]) -> Iterator[Proposal]:
    for row, chance in chances.items():
        option = Option(*reading.table.options["about"].item(row))
        if option.kind or option.cost < MOST_STEPS or chance > _LEAST_SHOWN:
            # The first name is the one that an edit would have.
            method = "merge" if option.kind == Kind.JOIN else token.method
            methods = tuple(dict.fromkeys([method, *names_of(option.sources)])) if option.kind else ("keep",)
            yield Proposal(reading.table.option_texts[row], methods, exp(-COST_STEP * option.cost), chance)
