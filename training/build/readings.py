"""Adds to a form's ranked candidates the readings that only its sentence can rule out."""

import math
from collections import defaultdict
from collections.abc import Mapping

from ...normalizer.bundle.lexicon import Lexicon, Trait, count_steps
from ...normalizer.candidate import Candidate, Kind, Source, kind_of
from ...normalizer.steps.alternatives import UNLIKELY, suffixed_names, with_clitic_both_ways
from ...normalizer.text import turkish
from ...normalizer.text.orthography import is_turkish_form
from ..ranker.proposals import index_words
from ..ranker.ranking import Entries

# A reading must have been met this often, or be this large a share of the likeliest one.
_SURELY_REAL, _LEAST_SHARE = 25, 0.01
_MOST_READINGS = 4
_OFTEN_TYPED = count_steps(20)
# Shorter names are found by chance at the start of too many common words.
_SHORTEST_NAME = 4
# These follow the word before them, so the writer's vowel or consonant may be the wrong one.
_PARTICLES = [("de", "da", "te", "ta"), ("mi", "mı", "mu", "mü")]
_NEVER_APART = ("te", "ta")
_COMMON_WORD = int(Trait.STANDARD | Trait.VALID)


class Readings:
    def __init__(
        self, standard: Mapping[str, float], accents: Mapping[str, list[str]], entries: Entries, lexicon: Lexicon
    ) -> None:
        self._standard, self._accents, self._lexicon = standard, accents, lexicon
        self._shorthands: defaultdict[str, list[Candidate]] = defaultdict(list)
        for form, ranked in entries.items():
            if not form.isascii() and ranked[0].text != form and lexicon.describe(form).count_steps > _OFTEN_TYPED:
                self._shorthands[turkish.fold(form)] += ranked[:2]
        self._by_letters = index_words(standard, turkish.fold)

    def complete(self, form: str, ranked: list[Candidate]) -> list[Candidate]:
        """Likeliest first, or nothing if the form can only stay."""
        if not is_turkish_form(form):
            return ranked
        candidates = ranked or [Candidate(form, 0.0)]
        best = candidates[0].text
        texts = {candidate.text: candidate for candidate in with_clitic_both_ways(candidates, self._lexicon)}
        for candidate in self._same_letters(form) + self._names(form, best) + self._spoken(form, best):
            texts.setdefault(candidate.text, candidate)
        for particles in _PARTICLES:
            for other in particles if form in particles else ():
                if other not in _NEVER_APART:
                    texts.setdefault(other, Candidate(other, UNLIKELY, Source.SPELLING.value))
        return [] if texts.keys() == {form} else sorted(texts.values(), key=lambda candidate: -candidate.score)

    def _same_letters(self, form: str) -> list[Candidate]:
        """Every standard word that the form is with Turkish letters added, or an apostrophe added or dropped."""
        typed = form.replace("'", "")
        words = [
            word
            for word in self._by_letters.get(turkish.fold(form), ())
            if all(letter.isascii() or letter == own for letter, own in zip(typed, word.replace("'", ""), strict=True))
        ]
        total, found = sum(self._standard[word] for word in words), []
        for word in words[:_MOST_READINGS]:
            if (count := self._standard[word]) >= min(_SURELY_REAL, _LEAST_SHARE * total):
                source = Source.NAMES if ("'" in word) != ("'" in form) else Source.DIACRITICS
                found.append(Candidate(word, UNLIKELY + math.log(count / total) / 2, source.value))
        return found

    def _spoken(self, form: str, best: str) -> list[Candidate]:
        """What else an ASCII form may be short for: `olcem` is two verbs, and `tsk` may be `tşk`."""
        if not form.isascii():
            return []
        found = [Candidate(each.text, UNLIKELY + each.score, each.sources) for each in self._shorthands.get(form, ())]
        for word in self._accents.get(turkish.loose_key(form), ())[:2] if kind_of(form, best) == Kind.EXPAND else ():
            if (count := self._standard[word]) >= _SURELY_REAL:
                share = count / (count + self._standard.get(best, 0))
                found.append(Candidate(word, math.log(share / 3), Source.ACCENT.value))
        return found

    def _names(self, form: str, best: str) -> list[Candidate]:
        lexicon = self._lexicon
        is_common = lexicon.describe(best).traits & _COMMON_WORD == _COMMON_WORD
        return [
            Candidate(name, UNLIKELY, Source.NAMES.value)
            for name in suffixed_names(form, lexicon)
            if lexicon.describe(name).traits & Trait.LISTED_NAME.value
            and (not is_common or len(name.partition("'")[0]) >= _SHORTEST_NAME)
        ]
