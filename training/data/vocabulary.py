"""Counts of every form in the corpus, by register and by letter case."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...normalizer.text import turkish
from ...normalizer.text.capital_i import likelier_form
from ...normalizer.text.orthography import MAX_FORM_LENGTH, to_form
from ...normalizer.text.shapes import Shape, shape_of
from .corpus import BREAK, MARKERS, REGISTERS, Corpus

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
    shapes[shapes == Shape.MIXED] = Shape.TITLE
    counts = np.zeros((len(ids), len(REGISTERS)), dtype=np.int64)
    case_counts = np.zeros((len(ids), len(REGISTERS), 3), dtype=np.int32)
    inside = np.zeros(len(corpus.surfaces), dtype=np.int64)
    for register, stream in enumerate(corpus.streams):
        counts[:, register] = np.bincount(form_of[stream], minlength=len(ids))
        shouted = shapes[stream] == Shape.UPPER
        free = (stream[:-2] != BREAK) & ~shouted[:-2] & ~shouted[2:]
        surface_counts = np.bincount(stream[1:-1][free], minlength=len(corpus.surfaces))
        np.add.at(case_counts[:, register], (form_of, shapes), surface_counts)
        inside += surface_counts
    forms = list(ids)
    odd_spellings = _odd_spellings(corpus.surfaces, forms, form_of, inside)
    return Vocabulary(forms, ids, [form_of[stream] for stream in corpus.streams], counts, case_counts, odd_spellings)


def _forms(corpus: Corpus) -> list[str]:
    times = np.bincount(np.concatenate(corpus.streams), minlength=len(corpus.surfaces)).tolist()
    beyond_doubt: Counter[str] = Counter()
    for surface, count in zip(corpus.surfaces, times, strict=True):
        beyond_doubt[to_form(surface)] += count * ("I" not in surface)
    return [likelier_form(surface, beyond_doubt.__getitem__) for surface in corpus.surfaces]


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
