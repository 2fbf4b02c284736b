"""What labels say about a form, as evidence for the ranker."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ...normalizer.text import turkish
from ..data.labelled import LabelledPost

_NAN = float("nan")


class LabelMemory:
    def __init__(self, posts: Iterable[LabelledPost], word_labels: Mapping[str, list[str]]) -> None:
        self._word_labels = word_labels
        self._by_form: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._by_key: defaultdict[str, Counter[str]] = defaultdict(Counter)
        labelled = [(form, right) for post in posts for _, form, right in post.words()]
        for form, right in labelled:
            self._by_form[form][right] += 1
        for form, right in labelled + [(form, rights[0]) for form, rights in word_labels.items()]:
            self._by_key[turkish.loose_key(form)][right] += 1

    def proposals(self, form: str) -> set[str]:
        """The right forms of this form, and of those that differ from it only in Turkish letters and repeats."""
        similar = self._by_key.get(turkish.loose_key(form), Counter()).most_common(3)
        return {*self._word_labels.get(form, ()), *self._by_form.get(form, ()), *dict(similar)}

    def features(self, form: str, key: str, text: str) -> list[float]:
        rights = self._word_labels.get(form)
        row = [_NAN if rights is None else 1 / len(rights) + (text == rights[0]) if text in rights else 0.0]
        for seen in (self._by_form.get(form), self._by_key.get(key)):
            row += [seen[text], seen[text] / seen.total(), seen.total()] if seen else [0, _NAN, 0]
        # A candidate that labels go on to correct is no answer.
        own = self._by_form.get(text)
        own_rights = self._word_labels.get(text)
        return [*row, own[text] / own.total() if own else _NAN, _NAN if own_rights is None else own_rights[0] == text]

    def misspelt(self) -> set[str]:
        """Forms that the labels all but always change."""
        by_posts = {
            form for form, seen in self._by_form.items() if seen.total() >= 4 and seen[form] * 10 < seen.total()
        }
        return by_posts | {form for form, rights in self._word_labels.items() if form not in rights}
