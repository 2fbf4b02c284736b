"""Makes noisy words from clean ones, as the learned channel says that people do."""

import math
import random
from collections import defaultdict

from ...normalizer import turkish
from ...normalizer.alphabet import END, START
from .accent import spoken_spellings
from .channel import Channel

_WITHOUT_TURKISH_LETTERS = str.maketrans("çğıöşü", "cgiosu")
# Keyboards that lack all the Turkish letters, only some of them, or the dotted i.
_KEYBOARDS = [
    _WITHOUT_TURKISH_LETTERS,
    str.maketrans("ı", "i"),
    str.maketrans("ğış", "gis"),
    str.maketrans("ğş", "gs"),
    str.maketrans("i", "ı"),
    str.maketrans("çğiöşü", "cgıosu"),
]
_KEYBOARD_SHARES = [66, 8, 8, 8, 5, 5]
_CLITICS = ["de"] * 9 + ["mi"] * 4 + ["ki", "ki", "misin", "misin", "misiniz", "miyim", "miydi", "miyiz", "midir"]
_LONGEST_PIECE = 4


class NoiseSampler:
    def __init__(self, channel: Channel, seed: int) -> None:
        self.chance = random.Random(seed)
        slips: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for (noisy, piece), (inverse, _) in channel.phrases.items():
            clean = START * noisy.startswith(START) + piece
            if turkish.fold(noisy) != turkish.fold(clean) and 0 < len(clean) <= _LONGEST_PIECE:
                slips[clean][noisy] = math.exp(-inverse)
        self._slips = dict(slips)
        self._slip_rates = {clean: sum(options.values()) for clean, options in slips.items()}

    def keyboard(self) -> dict[int, int]:
        return self.chance.choices(_KEYBOARDS, _KEYBOARD_SHARES)[0]

    def with_clitic(self, word: str) -> str:
        clitic = self.chance.choice(_CLITICS)
        return f"{word} {clitic if clitic == 'ki' else turkish.harmonize(word, clitic)}"

    def corrupt(self, clean: str) -> str:
        roll = self.chance.random
        word, space, rest = clean.partition(" ")
        if roll() < 0.6 and (
            spoken := [form for form in spoken_spellings(word) if len(form) < len(word) or roll() < 0.2]
        ):
            word = self.chance.choice(spoken) if roll() < 0.7 else word
        noisy = (word + space + rest).replace(" ", "").replace("'", "")
        if roll() < 0.55:
            noisy = noisy.translate(self.keyboard())
        if roll() < (0.9 if noisy == clean else 0.3):
            noisy = self.slip(noisy)
        if roll() < 0.06:
            noisy = "".join(letter for letter in noisy if letter not in turkish.VOWELS or roll() < 0.6)
        return turkish.shorten_runs(noisy) or clean.replace(" ", "")

    def slip(self, word: str) -> str:
        """One edit that is more than a lost Turkish letter."""
        marked = START + word + END
        rates = self._slip_rates
        spans = [
            (start, end)
            for start in range(len(marked))
            for end in range(start + 1, min(start + _LONGEST_PIECE, len(marked)) + 1)
            if marked[start:end] in rates
        ]
        if not spans:
            return word
        start, end = self.chance.choices(spans, [rates[marked[start:end]] for start, end in spans])[0]
        options = self._slips[marked[start:end]]
        piece = self.chance.choices(list(options), list(options.values()))[0]
        return (marked[:start] + piece + marked[end:]).strip(START + END)
