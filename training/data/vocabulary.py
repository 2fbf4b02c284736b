"""Counts of every form in the corpus, by register and by letter case."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...normalizer import turkish
from ...normalizer.lexicon import MARKERS
from ...normalizer.orthography import MAX_FORM_LENGTH, dotted_form, to_form
from ...normalizer.tokens import MIXED, TITLE, UPPER, shape_of
from .corpus import BREAK, REGISTERS, Corpus

# How far each register speaks for the standard language of a post.
REGISTER_WEIGHTS = np.array([1.0, 0.2, 1.5, 2.0, 0.3])


@dataclass
class Vocabulary:
    """`case_counts[form, register, shape]` counts only places where a capital is the word's own."""

    forms: list[str]
    ids: dict[str, int]
    streams: list[NDArray[np.int32]]
    counts: NDArray[np.int64]
    case_counts: NDArray[np.int32]
    odd_spellings: dict[str, str]


def count_forms(corpus: Corpus) -> Vocabulary:
    ids = {marker: index for index, marker in enumerate(MARKERS)}
    form_of = np.array(
        [ids.setdefault(form, len(ids)) if len(form) <= MAX_FORM_LENGTH else BREAK for form in _forms(corpus)],
        dtype=np.int32,
    )
    shapes = np.array([shape_of(surface) for surface in corpus.surfaces])
    shapes[shapes == MIXED] = TITLE
    counts = np.zeros((len(ids), len(REGISTERS)), dtype=np.int64)
    case_counts = np.zeros((len(ids), len(REGISTERS), 3), dtype=np.int32)
    inside = np.zeros(len(corpus.surfaces), dtype=np.int64)
    for register, stream in enumerate(corpus.streams):
        counts[:, register] = np.bincount(form_of[stream], minlength=len(ids))
        shouted = shapes[stream] == UPPER
        free = (stream[:-2] != BREAK) & ~shouted[:-2] & ~shouted[2:]
        surface_counts = np.bincount(stream[1:-1][free], minlength=len(corpus.surfaces))
        np.add.at(case_counts[:, register], (form_of, shapes), surface_counts)
        inside += surface_counts
    forms = list(ids)
    odd_spellings = _odd_spellings(corpus.surfaces, forms, form_of, inside)
    return Vocabulary(forms, ids, [form_of[stream] for stream in corpus.streams], counts, case_counts, odd_spellings)


def _forms(corpus: Corpus) -> list[str]:
    """A capital `I` is read as `i` where that reading is by far the commoner in lower case."""
    times = np.bincount(np.concatenate(corpus.streams), minlength=len(corpus.surfaces)).tolist()
    forms = [to_form(surface) for surface in corpus.surfaces]
    plain: Counter[str] = Counter()
    for surface, form, count in zip(corpus.surfaces, forms, times, strict=True):
        plain[form] += count * ("I" not in surface)
    for index, surface in enumerate(corpus.surfaces):
        if "I" in surface and "İ" not in surface and plain[dotted := dotted_form(surface)] > 10 * plain[forms[index]]:
            forms[index] = dotted
    return forms


def _odd_spellings(
    surfaces: list[str], forms: list[str], form_of: NDArray[np.int32], counts: NDArray[np.int64]
) -> dict[str, str]:
    """Names whose usual capitals no rule gives: `iPhone`, `YouTube`, `FIFA`."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for index in np.flatnonzero(counts >= 2).tolist():
        form = forms[form_of[index]]
        if "'" not in form and len(form) == len(surfaces[index]) and not surfaces[index].islower():
            spellings[form][surfaces[index]] = int(counts[index])
    odd = {}
    for form, seen in spellings.items():
        usual = seen.most_common(1)[0][0]
        regular = usual in (turkish.capitalize(form), turkish.upper(form))
        if not regular and not set(usual) & set("âîûÂÎÛ"):
            odd[form] = usual
    return odd
