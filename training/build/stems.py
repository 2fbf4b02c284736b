"""Weighs the stems and suffix chains, drops those that only chance gave, and indexes the rest for the search."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from ...normalizer.bundle.morphology import LONGEST_STEM, Morphology
from ...normalizer.bundle.pieces import Piece, Pieces
from ...normalizer.text import turkish
from ..data.corpus import EDITED, FORUM, PARLIAMENT
from ..data.standard import Words
from ..data.vocabulary import Vocabulary

# Nouns' joints are the low half of the bits, and verbs' the high half.
_NOUN = (1 << 32) - 1
_CLASSES = (_NOUN, _NOUN << 32)
_ROUNDS = 12
# About one chain in ten fits a stem.
_TRIES, _DAMPING = 20, 0.8
# How many words a piece must explain, and what a stem that no word has is taken to.
_LEAST_FOR_CHAIN, _LEAST_FOR_STEM, _UNMET = 1.0, 0.02, 0.2
# A word that does not parse, such as a name, is a stem by itself if it was met this often.
_COMMON = 8
# Only a verb that ends in this vowel takes each of these.
_AFTER_NEW_VERB = {"la": "yacak", "le": "yecek"}

# A piece's text, and the joints of one class.
_Key = tuple[str, int]


@dataclass
class Stems:
    """A piece's weight is the log of how many words of edited text it explains."""

    morphology: Morphology
    stems: list[Piece]
    chains: list[Piece]

    def inflections(self, count: int, chance: random.Random) -> list[str]:
        """Words put together at random. Most are in no corpus, like the rare words that traffic brings."""
        if not self.stems:
            return []
        stems, chains = (
            chance.choices(pieces, [math.exp(_DAMPING * piece.weight) for piece in pieces], k=_TRIES * count)
            for pieces in (self.stems, self.chains)
        )
        return [
            stem.text + chain.text for stem, chain in zip(stems, chains, strict=True) if stem.joints & chain.joints
        ][:count]

    def index(self, standard: Mapping[str, float]) -> Pieces:
        suffixes = self.morphology.suffixes
        # A joint that no suffix fits.
        bare = suffixes[""] & ~reduce(or_, (joints for chain, joints in suffixes.items() if chain), 0)
        whole_words = [
            Piece(word, bare, math.log(count) / 2)
            for word, count in standard.items()
            if count >= _COMMON
            and len(word) <= LONGEST_STEM
            and "'" not in word
            and not self.morphology.stem_length(word)
        ]
        new_verbs = {ending: suffixes.get(chain, 0) for ending, chain in _AFTER_NEW_VERB.items()}
        return Pieces.pack(self.stems + whole_words, self.chains, new_verbs)


def weigh_stems(vocabulary: Vocabulary, words: Words) -> Stems:
    """`yaz` is a noun and a verb, so nouns seem to take `-ıyor`. Sharing each word out undoes that."""
    old = words.morphology
    written = np.flatnonzero(vocabulary.counts[:, [EDITED, PARLIAMENT, FORUM]].sum(axis=1))
    trusted = [word for index in written if (word := vocabulary.forms[index]) in words.standard]
    stem_counts, chain_counts = _share_out(trusted, old)
    stems = [
        Piece(stem, joints & part, math.log(count + _UNMET))
        for stem, joints in old.stems.items()
        for part in _CLASSES
        if joints & part and (count := stem_counts.get((stem, part), _UNMET)) >= _LEAST_FOR_STEM
    ]
    chains = [
        Piece(chain, joints & part, math.log(count + _UNMET))
        for chain, joints in old.suffixes.items()
        for part in _CLASSES
        if joints & part
        and ((count := chain_counts.get((turkish.harmonize("e", chain), part), 0)) >= _LEAST_FOR_CHAIN or not chain)
    ]
    return Stems(Morphology(_joints(stems), _joints(chains), old.name_suffixes), stems, chains)


def _joints(pieces: list[Piece]) -> dict[str, int]:
    joints: defaultdict[str, int] = defaultdict(int)
    for piece in pieces:
        joints[piece.text] |= piece.joints
    return dict(joints)


def _analyses(word: str, morphology: Morphology) -> Iterator[tuple[_Key, _Key]]:
    for cut in range(2, min(len(word), LONGEST_STEM) + 1):
        if joints := morphology.stems.get(word[:cut], 0) & morphology.suffixes.get(word[cut:], 0):
            yield from (((word[:cut], part), (word[cut:], part)) for part in _CLASSES if joints & part)


def _share_out(words: list[str], morphology: Morphology) -> tuple[dict[_Key, float], dict[_Key, float]]:
    """Expectation-maximization: a word goes to each of its analyses by how many words their pieces have so far."""
    fronted = {chain: turkish.harmonize("e", chain) for chain in morphology.suffixes}
    stem_ids: dict[_Key, int] = {}
    chain_ids: dict[_Key, int] = {}
    rows = [
        (index, stem_ids.setdefault(stem, len(stem_ids)), chain_ids.setdefault((fronted[chain], part), len(chain_ids)))
        for index, word in enumerate(words)
        for stem, (chain, part) in _analyses(word, morphology)
    ]
    owners, stems, chains = np.array(rows, np.intp).reshape(-1, 3).T
    shares: NDArray[np.floating] = np.ones(len(rows))
    for _ in range(_ROUNDS):
        shares /= np.bincount(owners, shares)[owners]
        stem_counts, chain_counts = np.bincount(stems, shares), np.bincount(chains, shares)
        # The root is damped, or a derived stem, which few words have, would lose them all to its base.
        shares = np.sqrt(stem_counts[stems]) * chain_counts[chains] + 1e-9
    return dict(zip(stem_ids, stem_counts.tolist(), strict=True)), dict(
        zip(chain_ids, chain_counts.tolist(), strict=True)
    )
