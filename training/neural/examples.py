"""The words that the seq2seq trains on."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...normalizer.text import turkish
from ...normalizer.text.orthography import is_turkish_form
from ..channel.accent import clipped_negatives
from ..channel.noise import WITHOUT_TURKISH_LETTERS, NoiseSampler
from ..data.labelled import Pair

_REAL_SHARE = 0.38
# Of the rest.
_SHARES = {"foreign": 6, "right": 22, "clitic": 5, "ascii": 6, "typo": 10, "negative": 2, "noise": 49}


class Examples:
    """Real pairs, noise sampled from the channel, and right words that must be copied."""

    def __init__(
        self, pairs: Sequence[Pair], standard: Mapping[str, float], others: Sequence[str], noise: NoiseSampler
    ) -> None:
        self._pairs, self._others, self._noise = pairs, others, noise
        self._words = list(standard)
        self._negatives = [word for word in standard if standard[word] > 1 and clipped_negatives(word)]
        # Misses are rare words, so frequency counts for little.
        self._weights = np.cumsum(np.array(list(standard.values())) ** 0.35).tolist()

    def draw(self, count: int, seed: int) -> list[Pair]:
        chance = self._noise.chance
        chance.seed(seed)
        words = chance.choices(self._words, cum_weights=self._weights, k=count)
        drawn = map(self._pair, words, chance.choices(list(_SHARES), list(_SHARES.values()), k=count))
        return [(turkish.shorten_runs(noisy), clean) for noisy, clean in drawn if is_turkish_form(noisy)]

    def _pair(self, word: str, sort: str) -> Pair:
        noise, chance = self._noise, self._noise.chance
        if self._pairs and chance.random() < _REAL_SHARE:
            return chance.choice(self._pairs)
        match sort:
            case "foreign" if self._others:
                return (other := chance.choice(self._others)), other
            case "right":
                return word, word
            case "ascii":
                return word.translate(WITHOUT_TURKISH_LETTERS), word
            case "typo":
                return noise.typo(word), word
            case "negative" if self._negatives:
                clipped = chance.choice(clipped_negatives(word := chance.choice(self._negatives)))
                return chance.choice([clipped, clipped.translate(noise.keyboard())]), word
            case "clitic":
                word = noise.with_clitic(word)
        return noise.corrupt(word), word
