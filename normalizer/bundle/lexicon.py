"""Every form of the training corpus, with the changes that were ranked for it at training time."""

import math
from collections.abc import Callable, Mapping, Sequence
from enum import IntFlag, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import marisa_trie
import numpy as np

from ..arrays import Indices, Records, has, ranges, starts_of
from ..candidate import Candidate, Kind, kind_of
from ..text import turkish
from ..text.negation import flips_negation
from .manifest import read_array, read_table, write_table
from .morphology import Morphology


class Trait(IntFlag):
    STANDARD = auto()
    # Far commoner in another language, or about as common there.
    FOREIGN = auto()
    SHARED = auto()
    ACRONYM = auto()
    ABBREVIATION = auto()
    # A stem and suffixes of the common language.
    VALID = auto()
    LISTED_NAME = auto()
    OBSCENE = auto()
    # Of its last vowel.
    BACK = auto()
    ROUNDED = auto()
    LOOSE_SUFFIX = auto()
    # Of a language so like Turkish that most of its words look Turkish, such as Azeri.
    NEIGHBOURING = auto()
    ODDLY_SPELLED = auto()
    STARTS_COMPOUND = auto()
    ENDS_COMPOUND = auto()
    UNKNOWN = auto()


# Logarithms are stored in a byte, in steps of this many nats. A cost is a negated log probability.
COST_STEP, COUNT_STEP, COUNT_FLOOR = 1 / 32, 1 / 12, -3.0
MOST_STEPS = 255
# From this chance of a capital on, in percent, a word is more often a name than not.
LIKELY_NAME = 50
_RECENT_WORDS = 8192

FORM = np.dtype(
    [
        ("traits", "u2"),
        # The chance of a capital inside a sentence, in percent.
        ("capital", "u1"),
        ("count", "u1"),
        ("keep_cost", "u1"),
        # The count of the likeliest word that it spells but for Turkish letters, or 0.
        ("reading_count", "u1"),
        ("changes", "u1"),
    ]
)
# Each form's changes follow those of the form before it, likeliest first.
CHANGE = np.dtype([("target", "u4"), ("cost", "u1"), ("kind", "u1"), ("sources", "u2"), ("flips_negation", "?")])


class Option(NamedTuple):
    """A way to write a token: its text's row in the lexicon, and what sort of change it is."""

    traits: int
    capital: int
    count_steps: int
    cost: int = 0
    kind: int = Kind.KEEP
    sources: int = 0
    flips_negation: bool = False


OPTION = np.dtype(list(zip(Option._fields, ("u2", "u1", "u1", "u1", "u1", "u2", "?"), strict=True)))

_STANDARD, _VALID, _UNKNOWN = int(Trait.STANDARD), int(Trait.VALID), int(Trait.UNKNOWN)
_OF_THE_STEM = int(Trait.ACRONYM | Trait.LISTED_NAME | Trait.ODDLY_SPELLED | Trait.FOREIGN | Trait.SHARED)
_OF_THE_FIRST_WORD = _OF_THE_STEM | int(Trait.VALID | Trait.UNKNOWN | Trait.ENDS_COMPOUND)
HARMONY = int(Trait.BACK | Trait.ROUNDED)
_HARMONY_OF = {"ı": int(Trait.BACK), "i": 0, "u": HARMONY, "ü": int(Trait.ROUNDED)}
# The chance of a capital for a word that was never met, by whether it is valid.
_UNMET_CAPITAL = {True: 2, False: 30}


def cost_of(score: float) -> int:
    return min(MOST_STEPS, round(-score / COST_STEP))


def count_steps(count: float) -> int:
    return min(MOST_STEPS, max(0, round((math.log(count) - COUNT_FLOOR) / COUNT_STEP))) if count else 0


def spelling_traits(word: str, morphology: Morphology) -> int:
    """The traits that follow from a word's letters."""
    return _HARMONY_OF[turkish.high_vowel(word)] | _VALID * (morphology.stem_length(word) > 0)


class Spellings(NamedTuple):
    # Names whose usual capitals no rule gives: `iPhone`, `Instagram`.
    odd: dict[str, str]
    # The last syllable of a name whose letters hide how it is said, which its suffixes follow.
    spoken: dict[str, str]
    # For two words that are often one, such as `hiç bir`: the whole, and its log probability.
    compounds: dict[str, tuple[str, float]]


class Lexicon:
    """A form's id in the trie is its row in `forms`."""

    def __init__(
        self, trie: marisa_trie.Trie, forms: Records, changes: Records, morphology: Morphology, spellings: Spellings
    ) -> None:
        self.trie, self.forms, self.changes = trie, forms, changes
        self.morphology, self.spellings = morphology, spellings
        self.find: Callable[[str], int | None] = trie.get
        self.spell: Callable[[int], str] = trie.restore_key
        self._first_changes = forms["changes"].cumsum(dtype=np.uint32) - forms["changes"]
        # Several steps ask about a new word, one soon after another.
        self.describe = lru_cache(_RECENT_WORDS)(self._describe)
        self.best = lru_cache(_RECENT_WORDS)(self._best)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.trie, self.forms, self.changes, self.morphology, self.spellings)

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(
            marisa_trie.Trie().mmap(str(folder / "forms.marisa")),
            read_array(folder, "forms"),
            read_array(folder, "changes"),
            Morphology(**read_table(folder, "morphology")),
            Spellings(**read_table(folder, "spellings")),
        )

    def save(self, folder: Path) -> None:
        self.trie.save(str(folder / "forms.marisa"))
        np.save(folder / "forms.npy", self.forms)
        np.save(folder / "changes.npy", self.changes)
        write_table(folder, "morphology", self.morphology)
        write_table(folder, "spellings", self.spellings._asdict())

    def with_entries(self, entries: Mapping[str, Sequence[Candidate]]) -> "Lexicon":
        """This lexicon with other candidates for some forms. The trie must hold every text."""
        forms, firsts, added = self.forms.copy(), self._first_changes.copy(), list[tuple[int, ...]]()
        for form, candidates in entries.items():
            kept = [cost_of(each.score) for each in candidates if each.text == form]
            changes = [
                (self.trie[text], cost_of(each.score), kind_of(form, text), each.sources, flips_negation(form, text))
                for each in candidates
                if (text := each.text) != form
            ]
            row = self.trie[form]
            forms["keep_cost"][row], forms["changes"][row] = min(kept, default=MOST_STEPS * bool(changes)), len(changes)
            firsts[row] = len(self.changes) + len(added)
            added += changes
        table = np.concatenate([self.changes, np.array(added, CHANGE)])[ranges(firsts, forms["changes"])]
        count_readings(forms, table)
        return Lexicon(self.trie, forms, table, self.morphology, self.spellings)

    def options_of(self, ids: Indices, forms: Sequence[str]) -> tuple[Indices, Records, list[str]]:
        """How many options each known form has, then all of them and their texts. Keeping a form comes first."""
        rows = self.forms.take(ids)
        changes = self.changes.take(ranges(self._first_changes[ids], rows["changes"]))
        sizes = rows["changes"].astype(np.intp) + 1
        keeps = starts_of(sizes)
        is_change = np.ones(len(ids) + len(changes), np.bool_)
        is_change[keeps] = False
        targets, options = ids.repeat(sizes), np.zeros(len(is_change), OPTION)
        targets[is_change] = changes["target"]
        words = self.forms.take(targets)
        options["traits"], options["capital"], options["count_steps"] = (
            words["traits"],
            words["capital"],
            words["count"],
        )
        options["cost"] = words["keep_cost"]
        for field in ("cost", "kind", "sources", "flips_negation"):
            options[field][is_change] = changes[field]
        texts = np.empty(len(options), object)
        texts[keeps], texts[is_change] = forms, list(map(self.spell, changes["target"].tolist()))
        return sizes, options, texts.tolist()

    def _describe(self, text: str) -> Option:
        """Any text as an option that keeps it. A phrase or a suffixed name that is not listed goes by its parts."""
        if (known := self.find(text)) is not None:
            traits, capital, count, *_ = self.forms.item(known)
            return Option(traits, capital, count)
        if " " in text:
            first, *_, last = parts = list(map(self.describe, text.split(" ")))
            traits = first.traits & _OF_THE_FIRST_WORD | first.traits & last.traits & _STANDARD
            return Option(traits | last.traits & HARMONY, first.capital, min(part.count_steps for part in parts))
        traits = spelling_traits(text, self.morphology) | _UNKNOWN
        if "'" in text:
            stem = self.describe(text.partition("'")[0])
            return Option(traits | stem.traits & _OF_THE_STEM, (100 + stem.capital) // 2, 0)
        return Option(traits, _UNMET_CAPITAL[traits & _VALID > 0], 0)

    def option(self, form: str, candidate: Candidate, kind: Kind | None = None) -> Option:
        traits, capital, count, *_ = self.describe(text := candidate.text)
        kind = kind or kind_of(form, text)
        return Option(
            traits, capital, count, cost_of(candidate.score), kind, candidate.sources, flips_negation(form, text)
        )

    def _best(self, form: str) -> Candidate:
        """The likeliest way to write a form. One that is not listed stays as it is."""
        if (known := self.find(form)) is None:
            return Candidate(form, 0.0)
        *_, keep_cost, _, changes = self.forms.item(known)
        if changes:
            target, cost, _, sources, _ = self.changes.item(self._first_changes.item(known))
            if cost < keep_cost:
                return Candidate(self.spell(target), -cost * COST_STEP, sources)
        return Candidate(form, -keep_cost * COST_STEP)

    def standard_count(self, word: str) -> float:
        """How often a standard word was met. Any other counts 0."""
        if (known := self.find(word)) is None:
            return 0
        traits, _, count, *_ = self.forms.item(known)
        return math.exp(COUNT_FLOOR + COUNT_STEP * count) if traits & _STANDARD else 0

    def is_word(self, word: str) -> bool:
        return self.standard_count(word) > 0 or self.morphology.stem_length(word) > 0


def count_readings(forms: Records, changes: Records) -> None:
    """Fills in `reading_count` from the rest."""
    best = np.arange(len(forms))
    (ranked,) = forms["changes"].nonzero()
    first = changes[starts_of(forms["changes"])[ranked]]
    wins = first["cost"] < forms["keep_cost"][ranked]
    best[ranked[wins]] = first["target"][wins]
    is_word = has(forms["traits"][best], Trait.STANDARD) & ~has(forms["traits"], Trait.FOREIGN)
    is_word[ranked[wins & (first["kind"] != Kind.ADD_LETTERS)]] = False
    forms["reading_count"] = forms["count"][best] * is_word
