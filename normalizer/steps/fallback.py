"""Candidates for forms that the lexicon misses: from the seq2seq and the searches, ranked by a small forest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..bundle.lexicon import Lexicon
from ..bundle.pieces import Pieces
from ..bundle.seq2seq import Readings, Seq2Seq
from ..bundle.sessions import open_session
from ..candidate import Candidate, Source, rank
from ..text import turkish
from .alternatives import suffixed_names, with_clitic_both_ways
from .evidence import UNSCORED, Evidence, Row, rows_of
from .run_together import part
from .search import Found, Search

_CLITIC_ENDINGS = ("de", "da", "te", "ta", "ki", *turkish.QUESTIONS)
_LAUGHTER = re.compile("[^aeıioöuü']{8}|^[ahs]*(?:hah|aha){2}|^(?=.*j)[adfghjklmnsş]{6,}$")
_SHORTEST_LAUGHTER = 6
_SEQ2SEQ, _REPLACEMENT, _STEMS = int(Source.SEQ2SEQ), int(Source.REPLACEMENT), int(Source.STEMS)
_NAMES, _SPACING = int(Source.NAMES), int(Source.SPACING)


@dataclass(frozen=True)
class Effort:
    """Where the costly steps are spared. Scores are the seq2seq's, in nats."""

    # The least for a reading to count at all.
    least_reading: float = -3.2
    # A reading this sure is the answer if it is a word, and one this likely spares the search for slips.
    sure_word: float = -0.12
    likely_word: float = -0.35
    # A form that it copies this surely stays as it is, word or not.
    sure_copy: float = -0.02
    most_searched: int = 3
    shortest_run_together: int = 7


EFFORT = Effort()
_SUREST = -0.02


class Proposer:
    """Finds a missed form's candidates and describes them. Training calls this too, to fit the forest."""

    def __init__(self, lexicon: Lexicon, pieces: Pieces, seq2seq: Seq2Seq) -> None:
        self._lexicon, self._seq2seq, self._search = lexicon, seq2seq, Search(lexicon, pieces)

    def is_settled(self, form: str) -> bool:
        """Key-mashing, or a valid word that has lost neither its Turkish letters nor a space."""
        if len(form) >= _SHORTEST_LAUGHTER and _LAUGHTER.search(turkish.unstretch(form)):
            return True
        if form.isascii() or form.endswith(_CLITIC_ENDINGS) or not self._lexicon.morphology.stem_length(form):
            return False
        # `bolüm` parses too, but the lexicon has a word for its letters.
        return self._lexicon.find(plain := turkish.fold(form)) is None or self._lexicon.best(plain).text == form

    def describe(self, forms: Sequence[str]) -> dict[str, tuple[list[Candidate], list[Row]]]:
        """The candidates of each form, and a row for each. Where the seq2seq is sure, there is one, and no row."""
        shortened = [turkish.shorten_runs(form) for form in forms]
        readings = self._seq2seq.read(shortened, EFFORT.least_reading)
        described: dict[str, tuple[list[Candidate], list[Row]]] = {}
        unsure, may_slip = {}, []
        for form, short in zip(forms, shortened, strict=True):
            text, score = next(iter(readings[short].scores.items()), (form, UNSCORED))
            is_word = score > EFFORT.likely_word and all(map(self._lexicon.is_word, text.split(" ")))
            if (is_word and score > EFFORT.sure_word) or (text == form and score > EFFORT.sure_copy):
                described[form] = [Candidate(text, min(score, _SUREST), _SEQ2SEQ)], []
            else:
                unsure[form] = short
                may_slip.append(not is_word)
        searched = self._search.words(list(unsure.values()), may_slip) if unsure else []
        for (form, short), found, is_lost in zip(unsure.items(), searched, may_slip, strict=True):
            evidence = self._propose(form, short, readings[short], found, is_lost)
            candidates = [Candidate(text, 0.0, each.sources) for text, each in evidence.items()]
            described[form] = candidates, rows_of(form, short, readings[short], evidence, self._lexicon)
        return described

    def _propose(self, form: str, short: str, readings: Readings, found: Found, is_lost: bool) -> dict[str, Evidence]:
        lexicon = self._lexicon
        proposed = {form: Evidence(stem_weight=found.get(form, UNSCORED))}

        def add(text: str, source: int) -> Evidence:
            evidence = proposed.get(text) or proposed.setdefault(text, Evidence(stem_weight=found.get(text, UNSCORED)))
            evidence.sources |= source
            return evidence

        near = dict.fromkeys([turkish.unstretch(short), short, turkish.fold(short)], _REPLACEMENT) | dict.fromkeys(
            readings.scores, _SEQ2SEQ
        )
        near.pop(form, None)
        for text, source in near.items():
            if source == _SEQ2SEQ:
                add(text, source)
            if lexicon.find(text) is not None:
                best = lexicon.best(text)
                add(best.text, source).lexicon_score = best.score
        for word in list(found)[: EFFORT.most_searched]:
            add(word, _STEMS)
        for name in suffixed_names(short, lexicon):
            add(name, _NAMES)
        if is_lost and len(short) >= EFFORT.shortest_run_together and (parted := part(short, lexicon)):
            add(parted[0], _SPACING).parting_cost = parted[1]
        return proposed


class Fallback:
    def __init__(self, lexicon: Lexicon, pieces: Pieces, seq2seq: bytes, forest: bytes) -> None:
        self._lexicon = lexicon
        self._proposer = Proposer(lexicon, pieces, Seq2Seq(seq2seq))
        self._forest = open_session(forest)

    def candidates(self, forms: Sequence[str]) -> tuple[dict[str, list[Candidate]], int]:
        """Each form's candidates, likeliest first, and how many forms the seq2seq had to read."""
        open_forms = [form for form in forms if not self._proposer.is_settled(form)]
        described = self._proposer.describe(open_forms) if open_forms else {}
        if rows := [row for _, rows in described.values() for row in rows]:
            features = np.fromiter(chain.from_iterable(rows), np.float32).reshape(len(rows), -1)
            scores = self._forest.run(None, {"features": features})[0].ravel().tolist()
        found, end = {form: [Candidate(form, 0.0)] for form in forms}, 0
        for form, (candidates, rows) in described.items():
            start, end = end, end + len(rows)
            ranked = rank(candidates, scores[start:end]) if rows else candidates
            found[form] = with_clitic_both_ways(ranked, self._lexicon)
        return found, len(open_forms)
