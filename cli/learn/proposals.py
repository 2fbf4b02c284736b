"""Weighs the evidence on each new form, and proposes to protect it, to replace it, or nothing."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import NamedTuple

from ...normalizer import Normalizer
from ...normalizer.text import turkish
from ...normalizer.text.negation import flips_negation
from .forms import FEWEST_WRITERS, NAME_SHARE_OF_A_WORD, NewForm, new_forms
from .places import Places
from .posts import Posts
from .resemblance import StandardWords, distance

# The share of a form's uses that must look like a name's, plus a multiple of that share for a word that it fits.
_NAME_SHARE, _TIMES_THE_WORDS_SHARE = 0.12, 2
_FEWEST_NAME_USES = 2
# In percent.
_MOSTLY_CAPITAL = 50
# In this many posts, a form that fits no word is a word of its own.
_MANY_POSTS = 15
_SUFFIX_APART = re.compile("[dt][ae](?:n|ki)|n[iu]n|y[eiu]|yl[ae]")

# A reading's score is in nats. A use counts for less as there are more, since uses are not independent.
_PER_DISTANCE, _PER_LOG_COUNT, _PER_MODEL_CHANCE = 4.0, 0.5, 3.0
_GOOD_FIT, _BAD_FIT, _CLEAR_LEAD = 1.0, -1.0, 0.5
_MODEL_IS_SURE = 0.5
_POSTS_TO_OVERRULE = 5
# The model knows abbreviations that are far from their words.
_FARTHEST_MENDED = 1.5
_READINGS_WEIGHED = 12


@dataclass(frozen=True)
class Suggestion:
    """A form that is its own replacement is protected."""

    form: str
    replacement: str
    count: int
    example: str


class _Reading(NamedTuple):
    """A word that a form may stand for. `chance` is the model's, for the form alone."""

    score: float
    word: str
    chance: float
    fit: float = 0.0


def learn(batches: Iterable[Sequence[str]], normalizer: Normalizer, min_count: int) -> list[Suggestion]:
    """Commonest first. Forms that the normalizer's dictionary covers are left out."""
    with TemporaryFile() as spool:
        posts = Posts(batches, spool)
        chances = {form: _model_chances(form, normalizer) for form in new_forms(posts, normalizer.lexicon, min_count)}
        unlisted = {form: own for form, own in chances.items() if own is not None}
        if not unlisted:
            return []
        uses = posts.original.uses
        standard = StandardWords(normalizer.lexicon, (word for word in uses if uses[word] >= FEWEST_WRITERS))
        readings = {form: _readings(form, own, standard, normalizer) for form, own in unlisted.items()}
        words = {word for some in readings.values() for reading in some for word in reading.word.split()}
        places = Places(posts, [form.text for form in readings], words)
    judge = _Judge(posts, places, normalizer, min(min_count, FEWEST_WRITERS))
    lines = {form: line for form, some in readings.items() if (line := judge.line_for(form, some))}
    # A name's line covers its suffixed forms.
    names = {form.text for form, line in lines.items() if line.form == line.replacement}
    splits = normalizer.lexicon.morphology.name_splits
    return [line for form, line in lines.items() if names.isdisjoint(stem for stem, _ in splits(form.text))]


def _model_chances(form: NewForm, normalizer: Normalizer) -> dict[str, float] | None:
    """The model's candidates for the form, or None if the dictionary covers it."""
    proposals = [proposal for word in normalizer.explain(form.text) for proposal in word.proposals]
    if any("dictionary" in proposal.methods for proposal in proposals):
        return None
    return {turkish.lower(proposal.text): proposal.prior for proposal in proposals}


def _readings(
    form: NewForm, chances: dict[str, float], standard: StandardWords, normalizer: Normalizer
) -> list[_Reading]:
    lexicon = normalizer.lexicon
    mended = [text for text in chances if text != form.text and all(map(lexicon.is_word, text.split() or [""]))]
    readings = []
    costs = standard.like(form.text) | {text: min(_FARTHEST_MENDED, distance(form.text, text)) for text in mended}
    # Losing a suffix or a `de` would lose meaning.
    stems = {stem for stem, suffix in lexicon.morphology.name_splits(form.text) if len(suffix) > 1}
    for word, cost in costs.items():
        count, chance = min(map(lexicon.standard_count, word.split())), chances.get(word, 0.0)
        if word not in stems and not flips_negation(form.text, word):
            score = _PER_LOG_COUNT * math.log1p(count) + _PER_MODEL_CHANCE * chance - _PER_DISTANCE * cost
            readings.append(_Reading(score, word, chance))
    return sorted(readings, reverse=True)[:_READINGS_WEIGHED]


class _Judge:
    def __init__(self, posts: Posts, places: Places, normalizer: Normalizer, fewest_places: int) -> None:
        self._words, self._places, self._normalizer = posts.original, places, normalizer
        self._fewest_places = fewest_places

    def line_for(self, form: NewForm, readings: list[_Reading]) -> Suggestion | None:
        seen = self._places.sightings[form.text]
        if len(seen.places) < self._fewest_places or self._is_of_another_language(seen.examples):
            return None
        ranked = sorted((self._in_place(form, reading) for reading in readings), reverse=True)
        fitting = [reading for reading in ranked if reading.fit >= _GOOD_FIT]
        if self._is_name(form, fitting[0].word if fitting else None):
            written = replacement = self._as_a_name(form)
        elif form.is_foreign or self._normalizer.lexicon.standard_count(form.text):
            return None
        elif word := self._stands_for(form, ranked):
            written, replacement = form.text, word
        elif seen.posts >= _MANY_POSTS and self._fits_nothing(ranked):
            written = replacement = form.text
        else:
            return None
        return Suggestion(written, replacement, form.count, seen.examples[0])

    def _is_of_another_language(self, examples: list[str]) -> bool:
        return 2 * sum(result.foreign for result in self._normalizer.normalize_batch(examples)) > len(examples)

    def _in_place(self, form: NewForm, reading: _Reading) -> _Reading:
        fit = self._places.fit(form.text, reading.word) * math.sqrt(len(self._places.sightings[form.text].places))
        return reading._replace(score=reading.score + fit, fit=fit)

    def _name_uses(self, form: NewForm) -> int:
        places = self._places.sightings[form.text].places
        return form.uses_as_name + sum(_SUFFIX_APART.fullmatch(place.after) is not None for place in places)

    def _is_name(self, form: NewForm, word: str | None) -> bool:
        """Whether it has capitals and suffixes, and more of them than the `word` that it fits would have had."""
        least = NAME_SHARE_OF_A_WORD if form.is_word or form.is_familiar else _NAME_SHARE
        if word and (first := word.split()[0]) in self._words.uses:
            least += _TIMES_THE_WORDS_SHARE * self._words.uses_as_name[first] / self._words.uses[first]
        return self._name_uses(form) >= max(_FEWEST_NAME_USES, least * form.uses)

    def _as_a_name(self, form: NewForm) -> str:
        """Its commonest spelling with capitals. A line would give those to a common word too, so that gets none."""
        if form.is_familiar and form.is_word and self._normalizer.lexicon.describe(form.text).capital < _MOSTLY_CAPITAL:
            return form.text
        spellings = self._places.sightings[form.text].spellings
        # Capitals throughout are as often shouting.
        weights = {typed: count / (1 + typed.isupper()) for typed, count in spellings.items() if typed != form.text}
        return max(weights, key=lambda typed: weights[typed], default=form.text)

    def _stands_for(self, form: NewForm, ranked: list[_Reading]) -> str | None:
        if not ranked or (len(ranked) > 1 and ranked[0].score - ranked[1].score < _CLEAR_LEAD):
            return None
        best = ranked[0]
        # New names are often two words run together, and whether to cut off a `de` depends on the sentence.
        if " " in best.word and turkish.fold(best.word) == turkish.fold(form.text):
            return None
        is_seconded = best.chance >= _MODEL_IS_SURE
        if not is_seconded and (form.is_word or self._places.sightings[form.text].posts < _POSTS_TO_OVERRULE):
            return None
        return best.word if best.fit >= _GOOD_FIT or (is_seconded and best.fit > _BAD_FIT) else None

    @staticmethod
    def _fits_nothing(ranked: list[_Reading]) -> bool:
        return all(reading.fit < (_BAD_FIT if reading.chance >= _MODEL_IS_SURE else _GOOD_FIT) for reading in ranked)
