"""Fits the fallback's forest through the library's own code, so that it sees just what that will show it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from ...normalizer.bundle.lexicon import Lexicon
from ...normalizer.errors import DurulaError
from ...normalizer.steps.fallback import Proposer
from ...normalizer.text.capital_i import lookup_form
from ...normalizer.text.orthography import is_turkish_form
from ..ranker.forest import Example, ForestSize, export_forest, train_forest
from ..sentences.passages import Passage

FOREST = ForestSize(trees=120, leaves=40, rate=0.15)


def train_fallback(proposer: Proposer, lexicon: Lexicon, passages: Iterable[Passage], seed: int) -> bytes:
    """It learns from the words of these passages that the lexicon really misses."""
    rights: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for passage in passages:
        for start, answer in passage.answers.items():
            form = lookup_form(passage.text[start : answer.end], lexicon.standard_count)
            if answer.form and not answer.joins and is_turkish_form(form) and lexicon.find(form) is None:
                rights[form][answer.form] += 1
    examples = [
        Example(np.array(rows, np.float32), [rights[form][option.text] for option in options], rights[form].total())
        for form, (options, rows) in proposer.describe(
            [form for form in rights if not proposer.is_settled(form)]
        ).items()
        if rows
    ]
    if not examples:
        raise DurulaError("the corpus is too small: no held-out word is new, so the fallback has nothing to learn from")
    return export_forest(train_forest(examples, FOREST, seed))
