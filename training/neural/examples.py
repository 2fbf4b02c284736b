"""The words that the seq2seq trains on."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...normalizer import turkish
from ...normalizer.orthography import is_turkish_form
from ..channel.noise import NoiseSampler
from ..data.labelled import Pair

_REAL_SHARE = 0.38


class Examples:
    """Real pairs, noise sampled from the channel, and right words that must be copied."""

    def __init__(
        self, pairs: Sequence[Pair], standard: Mapping[str, float], others: Sequence[str], noise: NoiseSampler
    ) -> None:
        self._pairs, self._others, self._noise = pairs, others, noise
        self._words = list(standard)
        # Misses are rare words, so frequency counts for little.
        self._weights = np.cumsum(np.array(list(standard.values())) ** 0.35).tolist()

    def draw(self, count: int, seed: int) -> list[Pair]:
        chance = self._noise.chance
        chance.seed(seed)
        drawn = []
        for word in chance.choices(self._words, cum_weights=self._weights, k=count):
            roll = chance.random()
            if self._pairs and chance.random() < _REAL_SHARE:
                drawn.append(chance.choice(self._pairs))
            elif roll < 0.06 and self._others:
                drawn.append((other := chance.choice(self._others), other))
            elif roll < 0.28:
                drawn.append((word, word))
            else:
                clean = self._noise.with_clitic(word) if roll < 0.33 else word
                drawn.append((self._noise.corrupt(clean), clean))
        return [(turkish.shorten_runs(noisy), clean) for noisy, clean in drawn if is_turkish_form(noisy)]
