"""Learns which neighbours are one word: frequent pairs from their counts, and loose suffixes from labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...normalizer import turkish
from ...normalizer.lexicon import Lexicon
from ...normalizer.merges import AFTER_WORD, join_suffix
from ...normalizer.reader import Reader
from ...normalizer.tokens import Token, starts_of
from ..data.corpus import EDITED, FORUM, PARLIAMENT
from ..data.labelled import LabelledPost
from ..data.pair_counts import PairCounts
from ..data.standard import Words
from ..data.vocabulary import Vocabulary
from ..ranker.forest import Example, train_forest
from ..ranker.ranking import Entries

_LIKELY = 0.5
_COMPOUND_CHANCE = 0.8
_PRIOR_POSTS = 2.0

Pairs = dict[str, dict[str, tuple[str | None, float]]]


def learn_merges(
    posts: Sequence[LabelledPost], reader: Reader, lexicon: Lexicon, counts: "JoinCounts", seed: int
) -> dict[str, object]:
    pairs: Counter[tuple[str, str, bool]] = Counter()
    suffixes: Counter[tuple[str, int, bool]] = Counter()
    for left, right, merged in _neighbours(posts, reader):
        first, second = left.candidates[0].text, right.candidates[0].text
        if left.form and (whole := counts.whole(first, second)):
            pairs[first, second, merged == whole] += 1
        if joined := join_suffix(lexicon, left, right.form):
            suffixes[right.form, joined[0], merged == joined[1]] += 1
    return {"pairs": _pair_chances(pairs, counts, seed), "suffixes": _suffix_chances(suffixes, counts)}


def _neighbours(posts: Sequence[LabelledPost], reader: Reader) -> Iterator[tuple[Token, Token, str | None]]:
    """Each word with the token one space before it, and what the two become if a label joins them."""
    for post, tokens in zip(posts, reader.read([post.text for post in posts]), strict=True):
        for (left, start), (right, second) in pairwise(zip(tokens, starts_of(post.text, tokens), strict=True)):
            if right.form and second == start + len(left.text) + 1:
                yield left, right, post.edits.get((start, second + len(right.text)))


class JoinCounts:
    def __init__(self, vocabulary: Vocabulary, words: Words, pairs: Sequence[PairCounts], entries: Entries) -> None:
        self.vocabulary, self.words = vocabulary, words
        self._edited, self._typed = pairs
        self._entries = entries

    def whole(self, first: str, second: str) -> str | None:
        """The commoner standard word that the two make: run together, or as a name and its suffix."""
        standard = self.words.standard
        spellings = [word for word in (first + second, f"{first}'{second}") if word in standard]
        word = max(spellings, key=standard.__getitem__, default=None)
        best = options[0].text if word and (options := self._entries.get(word)) else word
        return best if best and " " not in best else word

    def is_compound(self, first: str, second: str) -> bool:
        """A headword that editors all but never write as these two words."""
        ids, whole = self.vocabulary.ids, first + second
        if (
            min(len(first), len(second)) < 3
            or whole not in self.words.headwords
            or not ids.keys() >= {first, second, whole}
        ):
            return False
        return bool(20 * (self._edited.of(ids[first], ids[second]) + 1) < self.written(whole))

    def written(self, form: str) -> int:
        """How often editors wrote it."""
        known = self.vocabulary.ids.get(form)
        return 0 if known is None else int(self.vocabulary.counts[known, [EDITED, PARLIAMENT]].sum())

    def seen_pairs(self) -> list[tuple[str, str]]:
        """Pairs that users have typed, and that could be one word."""
        forms = self.vocabulary.forms
        typed = zip(self._typed.lefts.tolist(), self._typed.rights.tolist(), strict=True)
        return [(forms[left], forms[right]) for left, right in typed if self.whole(forms[left], forms[right])]

    def features(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        ids, suffixes = self.vocabulary.ids, self.words.morphology.suffixes
        joined = [self.whole(*pair) or "" for pair in pairs]
        triples = [[ids.get(word, 0) for word in (*pair, whole)] for pair, whole in zip(pairs, joined, strict=True)]
        lefts, rights, wholes = np.array(triples).T
        counts = self.vocabulary.counts + 0.3
        edited, typed = counts[:, [EDITED, PARLIAMENT]].sum(axis=1), counts[:, FORUM:].sum(axis=1)
        apart_edited, apart_typed = self._edited.of(lefts, rights) + 0.3, self._typed.of(lefts, rights) + 0.3
        columns = [
            *(apart_edited, apart_typed, edited[wholes], typed[wholes], edited[lefts], edited[rights]),
            apart_edited / edited[wholes],
            apart_typed / typed[wholes],
            apart_typed / apart_edited,
            apart_typed * edited[wholes] / typed[wholes] / apart_edited,
            apart_typed / typed[lefts] / typed[rights],
            edited[wholes] / edited[lefts],
            edited[wholes] / edited[rights],
            typed[rights] / edited[rights],
            self.words.capital_chances[wholes],
            self.words.capital_chances[lefts],
            ["'" in whole for whole in joined],
            [len(first) for first, _ in pairs],
            [len(second) for _, second in pairs],
            [second in suffixes for _, second in pairs],
            [second in ("de", "da") for _, second in pairs],
            [first + second in self.words.headwords for first, second in pairs],
            [f"{first} {second}" in self.words.headwords for first, second in pairs],
        ]
        return np.column_stack(columns).astype(np.float32)


def _pair_chances(labels: Counter[tuple[str, str, bool]], counts: JoinCounts, seed: int) -> Pairs:
    labelled = sorted({(first, second) for first, second, _ in labels})
    if not any(merged for _, _, merged in labels):
        return {}
    examples = [
        Example(row[None], [labels[*pair, True]], labels[*pair, True] + labels[*pair, False])
        for pair, row in zip(labelled, counts.features(labelled), strict=True)
    ]
    pairs = sorted({*labelled, *counts.seen_pairs()})
    scores = np.asarray(train_forest(examples, 300, 10, 0.06, seed).predict(counts.features(pairs)))
    chances: Pairs = {}
    for (first, second), learned in zip(pairs, (1 / (1 + np.exp(-scores))).tolist(), strict=True):
        prior = max(learned, _COMPOUND_CHANCE * counts.is_compound(first, second))
        if (chance := _smoothed(labels[first, second, True], labels[first, second, False], prior)) >= _LIKELY:
            chances.setdefault(second, {})[first] = (counts.whole(first, second), chance)
    return chances


def _suffix_chances(labels: Counter[tuple[str, int, bool]], counts: JoinCounts) -> dict[str, list[float]]:
    """A suffix that is no word of its own starts from what labels say of all such suffixes."""
    loose = {
        spelling
        for suffix, names in counts.words.morphology.name_suffixes.items()
        for spelling in (suffix, turkish.fold(suffix))
        if names >= 20 and (spelling not in counts.words.headwords or 10 * counts.written(spelling) < names)
    }
    chances: dict[str, list[float]] = {}
    for kind in range(3):
        merged, apart = (sum(labels[suffix, kind, outcome] for suffix in loose) for outcome in (True, False))
        for suffix in sorted(loose | {suffix for suffix, _, _ in labels}):
            prior = _smoothed(merged, apart, 0.5) if suffix in loose else 0.1
            # That `hiç bir` is one word says nothing of `tek bir`: two real words are the pairs' business.
            if kind == AFTER_WORD and suffix not in loose:
                chances[suffix].append(0.0)
                continue
            chances.setdefault(suffix, []).append(
                _smoothed(labels[suffix, kind, True], labels[suffix, kind, False], prior)
            )
    return {suffix: row for suffix, row in chances.items() if max(row) >= _LIKELY}


def _smoothed(merged: int, apart: int, prior: float) -> float:
    return round((merged + _PRIOR_POSTS * prior) / (merged + apart + _PRIOR_POSTS), 3)
