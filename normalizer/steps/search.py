"""Finds words that no table holds, as a stem and a suffix chain with at most one slip between them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from ..arrays import Indices, Records
from ..bundle.lexicon import Lexicon, Trait
from ..bundle.morphology import LONGEST_STEM
from ..bundle.pieces import CHAIN, NEAR_CHAIN, NEAR_STEM, STEM, Pieces, near_keys
from ..text import turkish

_MOST_TRIED, _MOST_ANCHORS = 6, 3
_SHORTEST_SLIPPED = 4
_NEW_VERB = re.compile("(?<=...)l[ae]")
_LOANED = int(Trait.FOREIGN | Trait.SHARED | Trait.LISTED_NAME)
# In nats: what a new verb weighs, and what a piece gains when it needs no slip.
_NEW_VERB_WEIGHT, _EXACT_GAIN = 2.0, 8.0

# Words, each with how common its stem and its suffixes are, in nats.
Found = dict[str, float]


class _Anchor(NamedTuple):
    """A piece that one end of a form spells as it is."""

    form: int
    text: str
    joints: int
    weight: float
    is_stem: bool
    # The letters that are left for the other piece.
    rest: str


class Search:
    def __init__(self, lexicon: Lexicon, pieces: Pieces) -> None:
        self._lexicon, self._pieces = lexicon, pieces

    def words(self, forms: Sequence[str], may_slip: Sequence[bool]) -> list[Found]:
        """For each form, the words that it spells but for Turkish letters, and those one slip away if it may slip."""
        keys = list(map(turkish.fold, forms))
        anchors = self._anchors(keys, may_slip) + self._new_verbs(forms)
        longest = _longest(anchors)
        wanted: list[str] = []
        sizes, exact = [], []
        for index, anchor in enumerate(anchors):
            before = len(wanted)
            if anchor.is_stem:
                exact.append(before)
                wanted.append(CHAIN + anchor.rest)
            if may_slip[anchor.form] and len(keys[anchor.form]) >= _SHORTEST_SLIPPED and index in longest:
                mark = NEAR_CHAIN if anchor.is_stem else NEAR_STEM
                wanted += [mark + key for key in near_keys(anchor.rest)]
            sizes.append(len(wanted) - before)
        found: list[Found] = [{} for _ in forms]
        if not wanted:
            return found
        asked, pieces = self._pieces.find(wanted)
        gains = np.zeros(len(wanted))
        gains[exact] = _EXACT_GAIN
        owners, pieces = _likeliest(anchors, np.arange(len(anchors)).repeat(sizes)[asked], pieces, gains[asked])
        for owner, text, weight in zip(
            owners.tolist(), self._pieces.spell(pieces), pieces["weight"].tolist(), strict=True
        ):
            anchor = anchors[owner]
            word = anchor.text + text if anchor.is_stem else text + anchor.text
            if OSA.distance(turkish.fold(text), anchor.rest, score_cutoff=1) <= 1:
                found[anchor.form].setdefault(word, anchor.weight + weight)
        return found

    def _anchors(self, keys: Sequence[str], may_slip: Sequence[bool]) -> list[_Anchor]:
        cuts = [(index, cut) for index, key in enumerate(keys) for cut in range(2, min(len(key), LONGEST_STEM) + 1)]
        tails = [(index, cut) for index, cut in cuts if may_slip[index]]
        wanted = [STEM + keys[index][:cut] for index, cut in cuts] + [CHAIN + keys[index][cut:] for index, cut in tails]
        asked, pieces = self._pieces.find(wanted)
        places, anchors = cuts + tails, []
        facts = (asked.tolist(), self._pieces.spell(pieces), pieces["joints"].tolist(), pieces["weight"].tolist())
        for query, text, joints, weight in zip(*facts, strict=True):
            (index, cut), is_stem = places[query], query < len(cuts)
            head, tail = keys[index][:cut], keys[index][cut:]
            # Two keys can share a hash.
            if turkish.fold(text) == (head if is_stem else tail):
                anchors.append(_Anchor(index, text, joints, weight, is_stem, tail if is_stem else head))
        return anchors

    def _new_verbs(self, forms: Sequence[str]) -> list[_Anchor]:
        """A foreign word or a name with `la` or `le`: `stalkladi`."""
        anchors = []
        for index, form in enumerate(forms):
            for ending in _NEW_VERB.finditer(form):
                stem, joints = form[: ending.start()], self._pieces.new_verbs[ending[0]]
                if self._lexicon.find(stem) is not None and self._lexicon.describe(stem).traits & _LOANED:
                    rest = turkish.fold(form[ending.end() :])
                    anchors.append(_Anchor(index, stem + ending[0], joints, _NEW_VERB_WEIGHT, True, rest))
        return anchors


def _longest(anchors: list[_Anchor]) -> set[int]:
    """The anchors that leave the fewest letters to a slip. A form's come in order of their cuts."""
    stems, chains = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for index, anchor in enumerate(anchors):
        (stems if anchor.is_stem else chains)[anchor.form].append(index)
    return {
        *chain.from_iterable(indices[-_MOST_ANCHORS:] for indices in stems.values()),
        *chain.from_iterable(indices[:_MOST_ANCHORS] for indices in chains.values()),
    }


def _likeliest(anchors: list[_Anchor], owners: Indices, pieces: Records, gains: Records) -> tuple[Indices, Records]:
    """Of the pieces that fit their anchors, the weightiest few for each form, weightiest first."""
    forms, _, joints, weights, *_ = zip(*anchors, strict=True)
    (fit,) = (np.array(joints, np.uint64)[owners] & pieces["joints"]).nonzero()
    form_of = np.array(forms)[owners[fit]]
    order = np.lexsort((-(np.array(weights)[owners[fit]] + pieces["weight"][fit] + gains[fit]), form_of))
    form_of = form_of[order]
    kept = fit[order[np.arange(len(order)) - form_of.searchsorted(form_of) < _MOST_TRIED]]
    return owners[kept], pieces[kept]
