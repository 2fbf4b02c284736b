"""Candidates for forms that the lexicon misses: from key lookups and the seq2seq, ranked by a small forest."""

import math
import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from normalizer import methods, turkish
from normalizer.candidate import KEEP, Candidate, kind_of
from normalizer.keyboard import Q_NEIGHBOURS
from normalizer.lexicon import STANDARD, Lexicon, shortened_keys
from normalizer.seq2seq import Readings, Seq2Seq
from normalizer.sessions import open_session

# Candidates less likely than this, in nats, are dropped: context all but never rescues them.
MIN_SCORE = -4.6

_CLITIC_ENDINGS = ("de", "da", "te", "ta", "ki", *turkish.QUESTIONS)
_LAUGHTER = re.compile("[^aeıioöuü']{8}|^[ahs]*(?:hah|aha){2}|^(?=.*j)[adfghjklmnsş]{6,}$")
_UNSCORED = -20.0
# A word with this chance of a capital, in percent, may be a name that lost its apostrophe.
NAME_CHANCE = 40

Proposals = dict[str, tuple[int, float]]
Row = tuple[float, ...]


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

    def describe(self, forms: Sequence[str]) -> list[tuple[list[Candidate], list[Row]]]:
        shortened = [turkish.shorten_runs(form) for form in forms]
        readings = self._seq2seq.read(shortened)
        return [self._describe(form, short, readings[short]) for form, short in zip(forms, shortened, strict=True)]

    def _propose(self, form: str, short: str, readings: Readings) -> Proposals:
        """Each candidate's methods, and the lexicon's score for it as a reading of a form near this one."""
        lexicon = self._lexicon
        found: Proposals = {form: (0, _UNSCORED)}

        def add(text: str, method: int, score: float = _UNSCORED) -> None:
            before = found.get(text)
            found[text] = (before[0] | method, max(before[1], score)) if before else (method, score)

        near = {turkish.unstretch(form): methods.REPLACEMENT, short: methods.REPLACEMENT}
        for text in readings.scores:
            add(text, methods.SEQ2SEQ)
            near.setdefault(text, methods.SEQ2SEQ)
        for text, method in near.items():
            if text != form and (known := lexicon.find(text)) is not None:
                best = lexicon.candidates(text, known)[0]
                add(best.text, method, best.score)
        key = turkish.loose_key(form).encode()
        same_key = lexicon.words_by_key([key], shortened=False)
        for word in same_key:
            add(lexicon.spell(word), methods.DIACRITICS)
        if not same_key and len(key) > 3:
            shorter = shortened_keys(key)
            typos = lexicon.words_by_key(shorter, shortened=False) + lexicon.words_by_key(
                [key, *shorter], shortened=True
            )
            for word in sorted(set(typos), key=lexicon.log_counts.__getitem__)[-3:]:
                add(lexicon.spell(word), methods.SPELLING)
        for name, suffix in lexicon.morphology.name_splits(short) if "'" not in form else ():
            if (known := lexicon.find(name)) is not None and lexicon.capital_chances[known] >= NAME_CHANCE:
                add(f"{name}'{suffix}", methods.NAMES)
        return found

    def _describe(self, form: str, short: str, readings: Readings) -> tuple[list[Candidate], list[Row]]:
        lexicon, stem_length = self._lexicon, self._lexicon.morphology.stem_length
        found = self._propose(form, short, readings)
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
            len(found),
        )
        candidates = []
        rows: list[Row] = []
        for text, (proposers, near_score) in found.items():
            candidate = lexicon.candidate(text, 0.0, kind_of(form, text), proposers)
            first, last = candidate.first, candidate.last
            head = text.partition(" ")[0]
            name, apostrophe, suffix = head.partition("'")
            standard = lexicon.traits[first] & lexicon.traits[last] & STANDARD
            name_id = lexicon.word_id(name) if apostrophe else first
            plain_text = turkish.fold(text)
            edits = Levenshtein.editops(plain, plain_text).as_list() if plain_text != plain else []
            candidates.append(candidate)
            rows.append(
                (
                    *about_form,
                    candidate.kind,
                    proposers & methods.SPELLING,
                    proposers & (methods.DIACRITICS | methods.REPLACEMENT | methods.NAMES),
                    readings.scores.get(text, readings.copy_score if text == short else _UNSCORED),
                    near_score,
                    min(lexicon.log_counts[first], lexicon.log_counts[last]) if standard else 0,
                    form_stem if text == form else -1 if standard else stem_length(head),
                    lexicon.capital_chances[name_id],
                    lexicon.log_counts[name_id] * (lexicon.traits[name_id] & STANDARD),
                    len(suffix) * (1 if turkish.harmonize(name, suffix) == suffix else -1) if apostrophe else 0,
                    len(text) - len(head),
                    len(plain_text) - len(plain),
                    len(edits),
                    Levenshtein.distance(short, text) - len(edits),
                    len(edits) == 2 and sorted(plain) == sorted(plain_text),
                    *(_first_edit(plain, plain_text, *edits[0]) if edits else (0, 0, 0)),
                )
            )
        return candidates, rows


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
        found = {
            form: [self._lexicon.candidate(form, 0.0, KEEP, 0)] for form in forms if self._proposer.is_settled(form)
        }
        open_forms = [form for form in forms if form not in found]
        if open_forms:
            described = self._proposer.describe(open_forms)
            features = np.array([row for _, rows in described for row in rows], dtype=np.float32)
            scores = self._forest.run(None, {"features": features})[0].ravel().tolist()
            end = 0
            for form, (candidates, _) in zip(open_forms, described, strict=True):
                start, end = end, end + len(candidates)
                found[form] = rank(candidates, scores[start:end])
        return found, len(open_forms)
