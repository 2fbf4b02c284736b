"""Migrates the lexicon of a format-1 bundle as it is opened. The folder is only read."""

from pathlib import Path

import marisa_trie
import numpy as np

from ..candidate import Kind
from ..text.negation import flips_negation
from .lexicon import CHANGE, FORM, MOST_STEPS, Lexicon, Trait, count_readings, spelling_traits
from .manifest import read_array, read_table

_COLUMNS = ("traits", "capital", "count", "group", "offset", "candidates")
# From the low bit up, a candidate was its text's id, its kind and its cost.
_ID_BITS, _KIND_BITS = 21, 3
_OLD_TRAITS = int(Trait.STANDARD | Trait.FOREIGN | Trait.SHARED | Trait.ACRONYM | Trait.ABBREVIATION)


def open_lexicon(folder: Path, shipped: Lexicon) -> Lexicon:
    """Its words, counts and candidates are its own. Stems, compounds and the newer traits are the shipped bundle's."""
    trie = marisa_trie.Trie().mmap(str(folder / "forms.marisa"))
    old = dict(zip(_COLUMNS, read_array(folder, "form_rows").T, strict=True))
    packed, words = read_array(folder, "candidates"), np.empty(len(trie), object)
    for word, known in trie.iteritems():
        words[known] = word
    owners = np.arange(len(trie)).repeat(old["candidates"])
    costs, kinds = packed >> _ID_BITS + _KIND_BITS, packed >> _ID_BITS & (1 << _KIND_BITS) - 1
    is_change = kinds != Kind.KEEP.value

    changes = np.zeros(is_change.sum(), CHANGE)
    changes["target"], changes["cost"] = packed[is_change] & (1 << _ID_BITS) - 1, costs[is_change]
    changes["kind"], changes["sources"] = kinds[is_change], read_array(folder, "candidate_methods")[is_change]
    changes["flips_negation"] = list(map(flips_negation, words[owners[is_change]], words[changes["target"]]))

    forms = np.zeros(len(trie), FORM)
    forms["capital"], forms["count"] = old["capital"], old["count"]
    forms["changes"] = np.bincount(owners[is_change], minlength=len(trie))
    forms["keep_cost"] = MOST_STEPS * (forms["changes"] > 0)
    forms["keep_cost"][owners[~is_change]] = costs[~is_change]
    there = np.array([shipped.trie.get(word, -1) for word in words])
    traits = shipped.forms["traits"][there]
    traits[there < 0] = [spelling_traits(word, shipped.morphology) for word in words[there < 0]]
    forms["traits"] = traits & ~np.uint16(_OLD_TRAITS) | old["traits"]
    count_readings(forms, changes)
    spellings = shipped.spellings._replace(odd=shipped.spellings.odd | read_table(folder, "odd_spellings"))
    return Lexicon(trie, forms, changes, shipped.morphology, spellings)
