"""What the fallback's forest is told of a missed form and each of its candidates."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ..bundle.lexicon import Lexicon, Trait
from ..bundle.seq2seq import Readings
from ..candidate import Source, kind_of
from ..text import turkish
from ..text.keyboard import Q_NEIGHBOURS
from ..text.negation import flips_negation

UNSCORED = -20.0
_STANDARD, _VALID, _LISTED_NAME = int(Trait.STANDARD), int(Trait.VALID), int(Trait.LISTED_NAME)
_FOREIGN = int(Trait.FOREIGN | Trait.SHARED)
_REPLACEMENT = int(Source.REPLACEMENT)

Row = tuple[float, ...]


@dataclass(slots=True)
class Evidence:
    """What the methods that proposed a candidate made of it, in nats."""

    sources: int = 0
    stem_weight: float = UNSCORED
    # As a reading of a listed form that is near the missed one.
    lexicon_score: float = UNSCORED
    parting_cost: float = 0.0


class _OfForm(NamedTuple):
    length: int
    stretch: int
    is_ascii: bool
    consonant_share: float
    distinct_share: float
    form_stem_length: int
    copy_score: float
    best_score: float
    best_stem_weight: float
    candidates: int
    # How much of its start is a listed word, and whether that word is foreign.
    known_start: int
    starts_foreign: bool


class _OfCandidate(NamedTuple):
    kind: int
    is_unstretched: bool
    score: float
    lexicon_score: float
    stem_weight: float
    stem_weight_behind: float
    parting_cost: float
    count_steps: int
    is_valid: bool
    capital: int
    is_listed_name: bool
    name_count: int
    suffix_fit: int
    words: int
    last_word_length: int
    flips_negation: bool


class _Slip(IntEnum):
    """From the easiest to make."""

    DOUBLED = auto()
    LOST_VOWEL = auto()
    LOST_CONSONANT = auto()
    UNSOFTENED = auto()
    KEY_BESIDE = auto()
    ADDED_KEY_BESIDE = auto()
    OTHER_KEY = auto()
    ADDED_OTHER_KEY = auto()


class _OfEdits(NamedTuple):
    turkish_letters_added: int = 0
    turkish_letters_removed: int = 0
    growth: int = 0
    other_edits: int = 0
    is_swap: bool = False
    from_start: int = 0
    from_end: int = 0
    slip: int = 0


FEATURES = (*_OfForm._fields, *_OfCandidate._fields, *_OfEdits._fields)
_NO_EDITS = _OfEdits()


def rows_of(form: str, short: str, readings: Readings, proposed: Mapping[str, Evidence], lexicon: Lexicon) -> list[Row]:
    """A row for each candidate. `short` is the form with its stretched letters cut to two."""
    plain = turkish.fold(short)
    best_weight = max([evidence.stem_weight for evidence in proposed.values()])
    known_start = max(lexicon.trie.prefixes(short), default="")
    of_form = _OfForm(
        len(form),
        len(form) - len(short),
        form.isascii(),
        len(turkish.consonants(plain)) / len(form),
        len(set(form)) / len(form),
        lexicon.morphology.stem_length(form),
        readings.copy_score,
        max(readings.scores.values(), default=UNSCORED),
        best_weight,
        len(proposed),
        len(known_start),
        bool(known_start and lexicon.describe(known_start).traits & _FOREIGN),
    )
    rows: list[Row] = []
    for text, evidence in proposed.items():
        about = lexicon.describe(text)
        name_count = suffix_fit = 0
        if "'" in text:
            name, _, suffix = text.partition(" ")[0].partition("'")
            name_count = lexicon.describe(name).count_steps
            fits = turkish.harmonize(lexicon.spellings.spoken.get(name, name), suffix) == suffix
            suffix_fit = len(suffix) if fits else -len(suffix)
        of_candidate = _OfCandidate(
            kind_of(form, text),
            bool(evidence.sources & _REPLACEMENT),
            readings.scores.get(text, readings.copy_score if text == short else UNSCORED),
            evidence.lexicon_score,
            evidence.stem_weight,
            evidence.stem_weight - best_weight,
            evidence.parting_cost,
            about.count_steps if about.traits & _STANDARD else 0,
            bool(about.traits & _VALID),
            about.capital,
            bool(about.traits & _LISTED_NAME),
            name_count,
            suffix_fit,
            text.count(" "),
            len(text.rpartition(" ")[2]) if " " in text else 0,
            flips_negation(form, text),
        )
        rows.append(of_form + of_candidate + (_edits(short, plain, text) if text != form else _NO_EDITS))
    return rows


def _edits(typed: str, plain: str, text: str) -> _OfEdits:
    plain_text = turkish.fold(text)
    # Each Turkish letter takes one more byte.
    gained = len(text.encode()) - len(text) - len(typed.encode()) + len(typed)
    if plain_text == plain:
        return _OfEdits(max(gained, 0), max(-gained, 0))
    edits = Levenshtein.editops(plain, plain_text)
    first = next(iter(edits))
    operation, place, meant_place = first.tag, first.src_pos, first.dest_pos
    return _OfEdits(
        max(gained, 0),
        max(-gained, 0),
        len(plain_text) - len(plain),
        len(edits),
        len(edits) == 2 and sorted(plain) == sorted(plain_text),
        place,
        len(plain) - place,
        _slip(plain, operation, place, plain_text[meant_place : meant_place + 1]),
    )


def _slip(typed: str, operation: str, place: int, meant: str) -> _Slip:
    if operation == "insert":
        return _Slip.LOST_VOWEL if meant in turkish.VOWELS else _Slip.LOST_CONSONANT
    if operation == "replace":
        pair = typed[place] + meant
        return (
            _Slip.UNSOFTENED
            if pair in ("kg", "pb", "td")
            else _Slip.KEY_BESIDE
            if pair in Q_NEIGHBOURS
            else _Slip.OTHER_KEY
        )
    pairs = (typed[max(place - 1, 0) : place + 1], typed[place : place + 2])
    if typed[place] * 2 in pairs:
        return _Slip.DOUBLED
    return _Slip.ADDED_KEY_BESIDE if Q_NEIGHBOURS.intersection(pairs) else _Slip.ADDED_OTHER_KEY
