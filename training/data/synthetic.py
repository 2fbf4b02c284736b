"""Labelled posts that need no labelling: clean sentences, the same with sampled noise, and mixed languages."""

from collections.abc import Sequence

import wordfreq

from ...normalizer.text import tokenizer, turkish
from ...normalizer.text.orthography import is_turkish_form, to_form
from ..channel.noise import NoiseSampler
from .labelled import LabelledPost

_MIXED_LANGUAGES = ("en", "de")
_NOISY_SHARE, _TYPO_SHARE = 0.09, 0.015


def with_noise(sentence: str, noise: NoiseSampler) -> LabelledPost:
    """The sentence as one writer might type it: one keyboard throughout, and a slip now and then."""
    keyboard = noise.keyboard()
    text, edits, end = "", {}, 0
    for kind, token, start in tokenizer.tokenize(sentence):
        text += sentence[end:start]
        end = start + len(token)
        typed = token
        if kind == tokenizer.WORD and is_turkish_form(form := to_form(token)):
            roll, typed = noise.chance.random(), form.translate(keyboard)
            if roll < _NOISY_SHARE:
                typed = noise.typo(form) if roll < _TYPO_SHARE else noise.corrupt(form)
            if typed != form:
                edits[len(text), len(text) + len(typed)] = form
            if token[0].isupper() and noise.chance.random() < 0.5:
                typed = turkish.capitalize(typed)
        text += typed
    return LabelledPost(text, edits)


def with_foreign_words(posts: Sequence[LabelledPost], noise: NoiseSampler) -> list[LabelledPost]:
    """Each post with a run of English or German words set into it, which must stay as they are."""
    chance = noise.chance
    drawn = []
    for language in _MIXED_LANGUAGES:
        frequencies = wordfreq.get_frequency_dict(language, "small")
        words = [word for word in frequencies if word.isalpha()]
        drawn.append(chance.choices(words, [frequencies[word] ** 0.85 for word in words], k=8 * len(posts)))
    mixed = []
    for post in posts:
        source = chance.choice(drawn)
        run = [source.pop() for _ in range(chance.choice([1, 1, 2, 3, 5, 8]))]
        inserted = "".join(f"{word.capitalize() if chance.random() < 0.2 else word} " for word in run)
        gaps = [0] + [index + 1 for index, letter in enumerate(post.text) if letter == " "]
        cut = chance.choice([gap for gap in gaps if not any(start < gap < end for start, end in post.edits)])
        moved = {
            (start, end) if start < cut else (start + len(inserted), end + len(inserted)): right
            for (start, end), right in post.edits.items()
        }
        mixed.append(LabelledPost(post.text[:cut] + inserted + post.text[cut:], moved))
    return mixed
