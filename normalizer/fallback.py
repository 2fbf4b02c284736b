"""Candidates for forms that the lexicon misses: from key lookups and the seq2seq, ranked by a small forest."""

import math
import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from rapidfuzz.distance import Levenshtein

from . import methods, turkish
from .candidate import KEEP, Candidate, kind_of
from .keyboard import Q_NEIGHBOURS
from .lexicon import STANDARD, Lexicon, shortened_keys
from .seq2seq import Readings, Seq2Seq
from .sessions import open_session

# Candidates less likely than this, in nats, are dropped: context all but never rescues them.
MIN_SCORE = -3.2

_CLITIC_ENDINGS = ("de", "da", "te", "ta", "ki", *turkish.QUESTIONS)
_LAUGHTER = re.compile("[^aeıioöuü']{8}|^[ahs]*(?:hah|aha){2}|^(?=.*j)[adfghjklmnsş]{6,}$")
_UNSCORED = -20.0
# In nats, from the seq2seq: the least for a reading to count, to spare the search for typos, to spare the forest too
# if the reading is a valid word, and to keep the form as it is.
_MIN_READING, _SURE_READING, _SURE_WORD, _SURE_COPY = -4.5, -0.1, -0.2, -0.15
_SUREST = -0.02
_NO_EDITS = (0,) * 7
# A word with this chance of a capital, in percent, may be a name that lost its apostrophe.
NAME_CHANCE = 40

Row = tuple[float, ...]


def kept(form: str, lexicon: Lexicon, score: float = 0.0) -> Candidate:
    stand_in = lexicon.stand_in(form)
    return Candidate(form, score, KEEP, 0, stand_in, stand_in)


class Proposer:
    """Finds a missed form's candidates and describes them. Training calls this too, to fit the forest."""

    def __init__(self, lexicon: Lexicon, seq2seq: Seq2Seq) -> None:
        self._lexicon = lexicon
        self._seq2seq = seq2seq

    def is_settled(self, form: str) -> bool:
        """Key-mashing, or a valid word that cannot be a commoner one with a letter or a space lost."""
        lexicon = self._lexicon
        if len(form) > 5 and _LAUGHTER.search(turkish.unstretch(form)):
            return True
        if form.isascii() or form.endswith(_CLITIC_ENDINGS) or not lexicon.morphology.stem_length(form):
            return False
        return not lexicon.words_by_key([turkish.loose_key(form).encode()], shortened=False)

    def describe(self, forms: Sequence[str]) -> dict[str, tuple[list[Candidate], list[Row]]]:
        """The candidates of each form, and a row for each. Where the seq2seq is sure, there is one, and no row."""
        shortened = [turkish.shorten_runs(form) for form in forms]
        readings = self._seq2seq.read(shortened, _MIN_READING)
        described = {}
        for form, short in zip(forms, shortened, strict=True):
            sure = self._sure_reading(form, short, readings[short])
            described[form] = ([sure], []) if sure else self._describe(form, short, readings[short])
        return described

    def _sure_reading(self, form: str, short: str, readings: Readings) -> Candidate | None:
        lexicon = self._lexicon
        if form == short and readings.copy_score > _SURE_COPY:
            return kept(form, lexicon)
        text, score = next(iter(readings.scores.items()), (form, _UNSCORED))
        if score > _SURE_WORD and text != form and (lexicon.is_standard(text) or lexicon.morphology.stem_length(text)):
            return lexicon.candidate(text, min(score, _SUREST), kind_of(form, text), methods.SEQ2SEQ)
        return None

    def _propose(self, form: str, short: str, readings: Readings) -> list[Candidate]:
        """For now, a candidate's score is the lexicon's for it as a reading of a form near this one."""
        lexicon = self._lexicon
        found = {form: kept(form, lexicon, _UNSCORED)}

        def add(text: str, method: int, word: int | None, score: float = _UNSCORED) -> None:
            if before := found.get(text):
                before.methods |= method
                before.score = max(before.score, score)
            elif word is None or " " in text:
                found[text] = lexicon.candidate(text, score, kind_of(form, text), method)
            else:
                found[text] = Candidate(text, score, kind_of(form, text), method, word, word)

        near = {turkish.unstretch(short): methods.REPLACEMENT, short: methods.REPLACEMENT}
        near |= dict.fromkeys(readings.scores, methods.SEQ2SEQ)
        near.pop(form, None)
        for text, method in near.items():
            known = lexicon.find(text)
            if method == methods.SEQ2SEQ:
                add(text, method, lexicon.stand_in(text) if known is None else known)
            if known is not None:
                best = lexicon.candidates(text, known)[0]
                add(best.text, method, best.first, best.score)
        for word, method in self._by_key(short, max(readings.scores.values(), default=_UNSCORED) > _SURE_READING):
            add(lexicon.spell(word), method, word)
        for name, suffix in lexicon.morphology.name_splits(short) if "'" not in form else ():
            if (known := lexicon.find(name)) is not None and lexicon.capital_chances[known] >= NAME_CHANCE:
                add(f"{name}'{suffix}", methods.NAMES, None)
        return list(found.values())

    def _by_key(self, form: str, is_read: bool) -> list[tuple[int, int]]:
        """The word with the same loose key or else, unless the seq2seq is sure, the commonest one edit away."""
        lexicon, key = self._lexicon, turkish.loose_key(form).encode()
        if same_key := lexicon.words_by_key([key], shortened=False):
            return [(same_key[0], methods.DIACRITICS)]
        if is_read or len(key) <= 3:
            return []
        shorter = shortened_keys(key)
        typos = {
            *lexicon.words_by_key(shorter, shortened=False),
            *lexicon.words_by_key([key, *shorter], shortened=True),
        }
        return [(word, methods.SPELLING) for word in sorted(typos, key=lexicon.log_counts.__getitem__)[-3:]]

    def _describe(self, form: str, short: str, readings: Readings) -> tuple[list[Candidate], list[Row]]:
        lexicon, stem_length = self._lexicon, self._lexicon.morphology.stem_length
        traits, counts = lexicon.traits, lexicon.log_counts
        candidates = self._propose(form, short, readings)
        plain = turkish.fold(short)
        form_stem = stem_length(form)
        about_form = (
            len(form),
            len(form) - len(short),
            form.isascii(),
            len(plain.encode().translate(None, b"aeiou")) / len(form),
            len(set(form)) / len(form),
            form_stem,
            readings.copy_score,
            max(readings.scores.values(), default=_UNSCORED),
            len(candidates),
        )
        rows: list[Row] = []
        for candidate in candidates:
            text, first, last = candidate.text, candidate.first, candidate.last
            head = text.partition(" ")[0]
            standard = traits[first] & traits[last] & STANDARD
            name_id, suffix_fit = first, 0
            if "'" in head:
                name, _, suffix = head.partition("'")
                name_id = lexicon.word_id(name)
                suffix_fit = len(suffix) if turkish.harmonize(name, suffix) == suffix else -len(suffix)
            about_candidate = (
                candidate.kind,
                candidate.methods & methods.SPELLING,
                candidate.methods & (methods.DIACRITICS | methods.REPLACEMENT | methods.NAMES),
                readings.scores.get(text, readings.copy_score if text == short else _UNSCORED),
                candidate.score,
                min(counts[first], counts[last]) if standard else 0,
                form_stem if text == form else -1 if standard else stem_length(head),
                lexicon.capital_chances[name_id],
                counts[name_id] * (traits[name_id] & STANDARD),
                suffix_fit,
                len(text) - len(head),
            )
            rows.append(about_form + about_candidate + (_edits(short, plain, text) if candidate.kind else _NO_EDITS))
        return candidates, rows


def _edits(typed: str, plain: str, text: str) -> Row:
    """The changes in Turkish letters alone, then those that go beyond them."""
    distance, plain_text = Levenshtein.distance(typed, text), turkish.fold(text)
    if plain_text == plain:
        return (distance, *_NO_EDITS[1:])
    edits = Levenshtein.editops(plain, plain_text).as_list()
    swapped = len(edits) == 2 and sorted(plain) == sorted(plain_text)
    first = _first_edit(plain, plain_text, *edits[0])
    return (distance - len(edits), len(plain_text) - len(plain), len(edits), swapped, *first)


def _first_edit(typed: str, meant: str, operation: str, place: int, meant_place: int) -> tuple[int, int, int]:
    """How far the edit is from each end, and how easy a slip it is."""
    if operation == "insert":
        ease = 1 if meant[meant_place] in turkish.VOWELS else 2
    elif operation == "replace":
        ease = 3 if typed[place] + meant[meant_place] in Q_NEIGHBOURS else 5
    else:
        pairs = (typed[max(place - 1, 0) : place + 1], typed[place : place + 2])
        ease = 0 if any(pair == typed[place] * 2 for pair in pairs) else 4 if Q_NEIGHBOURS.intersection(pairs) else 6
    return place, len(typed) - place, ease


def rank(candidates: list[Candidate], scores: Sequence[float]) -> list[Candidate]:
    """The likely candidates with their log probabilities, best first. "None of these" scores zero."""
    total = math.log(1 + sum(map(math.exp, scores)))
    for candidate, score in zip(candidates, scores, strict=True):
        candidate.score = score - total
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    return ranked[:1] + [candidate for candidate in ranked[1:] if candidate.score >= MIN_SCORE]


class Fallback:
    def __init__(self, lexicon: Lexicon, seq2seq: bytes, forest: bytes) -> None:
        self._lexicon = lexicon
        self._proposer = Proposer(lexicon, Seq2Seq(seq2seq))
        self._forest = open_session(forest)

    def candidates(self, forms: Sequence[str]) -> tuple[dict[str, list[Candidate]], int]:
        """Each form's candidates, and how many forms the seq2seq had to read."""
        open_forms = [form for form in forms if not self._proposer.is_settled(form)]
        described = self._proposer.describe(open_forms) if open_forms else {}
        if rows := [row for _, rows in described.values() for row in rows]:
            features = np.fromiter(chain.from_iterable(rows), np.float32).reshape(len(rows), -1)
            scores = self._forest.run(None, {"features": features})[0].ravel().tolist()
        found, end = {}, 0
        for form in forms:
            candidates, rows = described.get(form) or ([kept(form, self._lexicon)], [])
            start, end = end, end + len(rows)
            found[form] = rank(candidates, scores[start:end]) if rows else candidates
        return found, len(open_forms)
