"""Trains the ranker over all methods' candidates, and compiles the lexicon with it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import lightgbm
import numpy as np

from ...normalizer.candidate import Candidate, rank
from ...normalizer.text import turkish
from ...normalizer.text.orthography import is_turkish_form
from ..channel.accent import spoken_spellings
from ..data.corpus import EDITED, PARLIAMENT, USER_REGISTERS
from ..data.labelled import LabelledPost, Pair
from ..data.standard import Words
from ..data.vocabulary import Vocabulary
from ..parallel import in_parallel
from .features import Describer, Lattice, Lessons
from .forest import Example
from .proposals import CLITIC, Proposers

# A form's candidates, best first.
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


def describe_forms(describer: Describer, forms: Sequence[str], lessons: Lessons) -> list[Lattice]:
    shards = in_parallel(lambda shard: describer.lattices(shard, lessons), forms, "Describing labelled forms")
    return [lattice for shard in shards for lattice in shard]


def ranker_examples(lattices: Iterable[Lattice], posts: Iterable[LabelledPost], weight: float = 1) -> list[Example]:
    rights = right_forms(posts)
    return [
        Example(each.features, [rights[each.form][text] for text in each.texts], rights[each.form].total(), weight)
        for each in lattices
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


def rank_lattices(lattices: Sequence[Lattice], ranker: lightgbm.Booster) -> Entries:
    """A form whose one candidate is to keep it has an empty entry."""
    if not lattices:
        return {}
    features = np.concatenate([lattice.features for lattice in lattices])
    scores = np.asarray(ranker.predict(features, num_threads=1)).tolist()
    entries, end = {}, 0
    for lattice in lattices:
        start, end = end, end + len(lattice.texts)
        candidates = [Candidate(text, 0.0, bits) for text, bits in zip(lattice.texts, lattice.sources, strict=True)]
        ranked = rank(candidates, scores[start:end])
        entries[lattice.form] = ranked if len(ranked) > 1 or ranked[0].text != lattice.form else []
    return entries


def rank_forms(describer: Describer, ranker: lightgbm.Booster, lessons: Lessons, forms: Sequence[str]) -> Entries:
    """The entries of those forms that have a candidate besides keeping."""
    shards = in_parallel(lambda shard: rank_lattices(describer.lattices(shard, lessons), ranker), forms, "Ranking")
    return {form: ranked for shard in shards for form, ranked in shard.items() if ranked}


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
