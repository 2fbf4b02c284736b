"""Trains the ranker over all methods' candidates, and compiles the lexicon with it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import lightgbm
import numpy as np

from ...normalizer import turkish
from ...normalizer.candidate import Candidate, kind_of
from ...normalizer.fallback import rank
from ...normalizer.orthography import is_turkish_form
from ..channel.accent import spoken_spellings
from ..data.corpus import EDITED, PARLIAMENT, USER_REGISTERS
from ..data.labelled import LabelledPost, Pair
from ..data.standard import Words
from ..data.vocabulary import Vocabulary
from ..parallel import in_parallel
from .features import Describer, Lessons
from .forest import Example
from .proposals import CLITIC, Proposers

# A form's candidates, best first. Their word ids are not set: the lexicon has none yet.
Entries = dict[str, list[Candidate]]

_FOLDED_WORDS = 220_000
_SPOKEN_WORDS = 50_000
_RARE = 3
_PAIRS_PER_FORM = 4


def right_forms(posts: Iterable[LabelledPost]) -> dict[str, Counter[str]]:
    rights: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for post in posts:
        for _, form, right in post.words():
            rights[form][right] += 1
    return dict(rights)


def ranker_examples(
    describer: Describer, rights: Mapping[str, Counter[str]], lessons: Lessons, weight: float
) -> list[Example]:
    return [
        Example(
            lattice.features,
            [rights[lattice.form][text] for text in lattice.texts],
            rights[lattice.form].total(),
            weight,
        )
        for lattices in in_parallel(
            lambda forms: describer.lattices(forms, lessons), list(rights), "Describing examples"
        )
        for lattice in lattices
    ]


def forms_to_rank(proposers: Proposers) -> list[str]:
    """Leaves out forms that only editors wrote, and valid words that nothing resembles: those stay as they are."""
    vocabulary, words = proposers.vocabulary, proposers.words
    written = vocabulary.counts[:, [EDITED, PARLIAMENT]].sum(axis=1).tolist()
    typed = vocabulary.counts[:, USER_REGISTERS].sum(axis=1).tolist()
    forms = []
    for form, by_editors, by_users in zip(vocabulary.forms, written, typed, strict=True):
        if is_turkish_form(form):
            key = turkish.loose_key(form)
            has_rival = proposers.by_key.get(key, [form]) != [form] or key in proposers.accents
            is_safe = form in words.standard and not has_rival and not CLITIC.fullmatch(form)
            if not (is_safe and by_editors * 2 >= by_users) and (by_users or has_rival or form in words.standard):
                forms.append(form)
    # Spellings that the corpus happens to lack, yet that traffic is sure to bring.
    common = sorted(words.standard, key=words.standard.__getitem__, reverse=True)
    expected = [turkish.fold(word) for word in common[:_FOLDED_WORDS]]
    expected += [spelling for word in common[:_SPOKEN_WORDS] for spelling in spoken_spellings(word)]
    return forms + [form for form in dict.fromkeys(expected) if form not in vocabulary.ids and is_turkish_form(form)]


def rank_forms(describer: Describer, ranker: lightgbm.Booster, lessons: Lessons, forms: Sequence[str]) -> Entries:
    """The entries of those forms that have a candidate besides keeping."""

    def rank_shard(shard: Sequence[str]) -> Entries:
        lattices = describer.lattices(shard, lessons)
        features = np.concatenate([lattice.features for lattice in lattices])
        scores = np.asarray(ranker.predict(features, num_threads=1)).tolist()
        entries, end = {}, 0
        for lattice in lattices:
            start, end = end, end + len(lattice.texts)
            candidates = [
                Candidate(text, 0.0, kind_of(lattice.form, text), mask, 0, 0)
                for text, mask in zip(lattice.texts, lattice.methods, strict=True)
            ]
            ranked = rank(candidates, scores[start:end])
            if len(ranked) > 1 or ranked[0].kind:
                entries[lattice.form] = ranked
        return entries

    return {form: ranked for shard in in_parallel(rank_shard, forms, "Ranking forms") for form, ranked in shard.items()}


def rare_pairs(vocabulary: Vocabulary, words: Words, entries: Entries) -> list[Pair]:
    """Forms that users typed seldom are like those that the lexicon will miss. Likelier readings come more often."""
    typed = vocabulary.counts[:, USER_REGISTERS].sum(axis=1)
    pairs = []
    for index in np.flatnonzero((typed > 0) & (vocabulary.counts.sum(axis=1) <= _RARE)).tolist():
        form = vocabulary.forms[index]
        if form in entries:
            total = sum(math.exp(option.score) for option in entries[form])
            for option in entries[form]:
                pairs += [(form, option.text)] * round(_PAIRS_PER_FORM * math.exp(option.score) / total)
        elif is_turkish_form(form):
            pairs += [(form, form)] * (1 if words.morphology.stem_length(form) else _PAIRS_PER_FORM)
    return pairs
