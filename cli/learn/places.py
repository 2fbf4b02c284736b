"""Where words stand in the posts, and whether one stands where another does."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from ...normalizer.text import tokenizer, turkish
from ...normalizer.text.orthography import MAX_FORM_LENGTH
from .posts import Posts

_PLACES_IN_ALL = 1_000_000
_POSTS_OF_A_FORM, _PLACES_OF_A_WORD, _PLACES_OF_ANY_WORD = 100, 1000, 100_000
_EXAMPLES, _EXAMPLE_LENGTH = 8, 200
_CHUNKS_CACHED = 50_000
_EDGE = "<edge>"
_ENDING = 2
# A neighbour's ending repeats much of what the neighbour says.
_WEIGHTS = 1.0, 0.5, 1.0, 0.5
# Until a word has this many places for each distinct neighbour, it is taken to stand mostly where any word does.
_SMOOTHING = 2


class Place(NamedTuple):
    """A word's neighbours, with noise in their spelling taken out. One that is no word goes by its kind."""

    before: str
    after: str

    def clues(self) -> tuple[str, ...]:
        return self.before, self.before[-_ENDING:], self.after, self.after[-_ENDING:]


@dataclass
class Sightings:
    """How and where one new form was written, at most once for a post."""

    posts: int = 0
    places: set[Place] = field(default_factory=set)
    spellings: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)

    def add(self, place: Place, typed: str, post: str) -> None:
        if self.posts >= _POSTS_OF_A_FORM:
            return
        self.posts += 1
        self.places.add(place)
        self.spellings[typed] += 1
        if len(self.examples) < _EXAMPLES:
            post = " ".join(post.split())
            start = max(0, min(post.find(typed) - _EXAMPLE_LENGTH // 2, len(post) - _EXAMPLE_LENGTH))
            self.examples.append(post[start : start + _EXAMPLE_LENGTH])


class Places:
    """Samples the places of the new `forms`, of the `words` that they may stand for, and of words at large."""

    def __init__(self, posts: Posts, forms: Collection[str], words: Collection[str]) -> None:
        self.sightings = {form: Sightings() for form in forms}
        self._of_words: dict[str, set[Place]] = {turkish.fold(word): set() for word in words}
        most = min(_PLACES_OF_A_WORD, _PLACES_IN_ALL // max(1, len(words)))
        stride = 1 + posts.original.uses.total() // _PLACES_OF_ANY_WORD
        anywhere, seen = set[Place](), 0
        read = lru_cache(_CHUNKS_CACHED)(_tokens)
        for post in posts:
            tokens = [token for chunk in post.split() for token in read(chunk[: 2 * MAX_FORM_LENGTH])]
            keys = [_EDGE, *(token.key for token in tokens), _EDGE]
            found: dict[str, tuple[Place, str]] = {}
            for (typed, form, plain, _), before, after in zip(tokens, keys, keys[2:], strict=False):
                if not form:
                    continue
                if (seen := seen + 1) % stride == 0 and len(anywhere) < _PLACES_OF_ANY_WORD:
                    anywhere.add(Place(before, after))
                if form in self.sightings:
                    found.setdefault(form, (Place(before, after), typed))
                elif (places := self._of_words.get(plain)) is not None and len(places) < most:
                    places.add(Place(before, after))
            for form, (place, typed) in found.items():
                self.sightings[form].add(place, typed, post)
        self._anywhere, self._sampled = _count_clues(anywhere), len(anywhere)

    def fit(self, form: str, phrase: str) -> float:
        """The log of how much likelier the form's neighbours are beside `phrase` than beside any word, for each use."""
        words, places = phrase.split(), self.sightings[form].places
        first, last = (_count_clues(self._of_words[turkish.fold(word)]) for word in (words[0], words[-1]))
        sides = len(_WEIGHTS) // 2
        terms = []
        for own, beside, anywhere, weight in zip(
            _count_clues(places), first[:sides] + last[sides:], self._anywhere, _WEIGHTS, strict=True
        ):
            unseen = _SMOOTHING * max(1, len(beside))
            total = beside.total() + unseen
            for clue, count in own.items():
                chance = (anywhere[clue] + 1) / (self._sampled + 1)
                terms.append(weight * count * math.log((beside[clue] / chance + unseen) / total))
        return math.fsum(terms) / len(places)


def _count_clues(places: Iterable[Place]) -> list[Counter[str]]:
    clues = [place.clues() for place in places]
    return [Counter(each[kind] for each in clues) for kind in range(len(_WEIGHTS))]


class _Token(NamedTuple):
    """All but `key`, which is the token as a neighbour, are empty for what is no word."""

    typed: str
    form: str
    plain: str
    key: str


def _tokens(chunk: str) -> list[_Token]:
    tokens = []
    for kind, text in tokenizer.tokenize_chunk(chunk):
        if kind == tokenizer.WORD:
            form = turkish.lower(typed := tokenizer.before_apostrophe(text))
            tokens.append(_Token(typed, form, turkish.fold(form), intern(turkish.loose_key(form))))
        else:
            tokens.append(_Token("", "", "", _EDGE if kind in {tokenizer.STOP, tokenizer.PROTECTED} else kind.upper()))
    return tokens
