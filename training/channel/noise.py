"""Makes noisy words from clean ones, as the learned channel says that people do."""

import math
import random
import re
from collections import defaultdict

from ...normalizer.text import turkish
from ...normalizer.text.alphabet import END, START
from ...normalizer.text.keyboard import Q_NEIGHBOURS
from .accent import spoken_spellings
from .channel import Channel

WITHOUT_TURKISH_LETTERS = str.maketrans("çğıöşü", "cgiosu")
# Keyboards that lack all the Turkish letters, only some of them, or the dotted i.
_KEYBOARDS = [
    WITHOUT_TURKISH_LETTERS,
    str.maketrans("ı", "i"),
    str.maketrans("ğış", "gis"),
    str.maketrans("ğş", "gs"),
    str.maketrans("i", "ı"),
    str.maketrans("çğiöşü", "cgıosu"),
]
_KEYBOARD_SHARES = [66, 8, 8, 8, 5, 5]
_CLITICS = ["de"] * 9 + ["mi"] * 4 + ["ki", "ki", "misin", "misin", "misiniz", "miyim", "miydi", "miyiz", "midir"]
_LONGEST_PIECE = 4
_TYPO_SHARES = {"drop": 30, "beside": 22, "swap": 13, "add beside": 12, "add": 10, "double": 6, "other": 7}
_BESIDE = {letter: sorted(pair[1] for pair in Q_NEIGHBOURS if pair[0] == letter) for letter in turkish.LETTERS}
_SOFTENED = re.compile(f"(?<=..)[ğbc](?=[{turkish.VOWELS}])")
_HARDENED = {"ğ": "k", "b": "p", "c": "ç"}
_UNSOFTENED_SHARE = 0.08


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

    def typo(self, word: str) -> str:
        """A slip of the finger, anywhere in the word, or a consonant that was not softened: `kitapı`."""
        chance = self.chance
        if chance.random() < _UNSOFTENED_SHARE and (soft := _SOFTENED.search(word)):
            return word[: soft.start()] + _HARDENED[soft[0]] + word[soft.end() :]
        place = chance.randrange(len(word))
        letter, after = word[place], word[place + 1 : place + 2]
        beside, other = chance.choice(_BESIDE.get(letter) or letter), chance.choice(turkish.LETTERS)
        pieces = {
            "drop": after,
            "beside": beside + after,
            "swap": after + letter,
            "add beside": chance.choice([letter + beside, beside + letter]) + after,
            "add": letter + other + after,
            "double": letter * 2 + after,
            "other": other + after,
        }
        (slip,) = chance.choices(list(_TYPO_SHARES), list(_TYPO_SHARES.values()))
        return (word[:place] + pieces[slip] + word[place + 2 :]).strip("'") or word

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
