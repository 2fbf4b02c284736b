"""Lays out each word's candidates and scores, for a person to read."""

from collections.abc import Iterator
from math import exp

from .context import Choice
from .methods import names_of
from .result import Edit, Explanation, Proposal
from .tokens import ANYWHERE, Token, starts_of


def explanations(
    text: str, tokens: list[Token], choices: dict[int, Choice], edits: list[Edit]
) -> Iterator[Explanation]:
    written = {edit.start: edit.replacement for edit in edits}
    for index, (token, start) in enumerate(zip(tokens, starts_of(text, tokens), strict=True)):
        if token.form or token.may_change == ANYWHERE:
            proposals = sorted(_proposals(token, choices.get(index)), key=lambda proposal: -proposal.probability)
            end = start + len(token.text)
            yield Explanation(start, end, token.text, written.get(start, token.text), tuple(proposals))


def _proposals(token: Token, choice: Choice | None) -> Iterator[Proposal]:
    chances = priors = [exp(option.score) for option in token.candidates]
    if choice:
        _, confidence, totals = choice
        chances = [confidence * exp(total - max(totals)) for total in totals]
    for option, prior, chance in zip(token.candidates, priors, chances, strict=True):
        methods = names_of(option.methods) if option.kind else ("keep",)
        yield Proposal(option.text, ("dictionary",) if token.method == "dictionary" else methods, prior, chance)
