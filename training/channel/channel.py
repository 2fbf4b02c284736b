"""The noise channel: fixed phrase costs mine pairs, and those pairs teach better costs."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import product

from ...normalizer.text import turkish
from ...normalizer.text.alphabet import END, START
from ...normalizer.text.keyboard import F_NEIGHBOURS, Q_NEIGHBOURS
from ..data.labelled import Pair
from .alignment import align
from .automata import Automaton
from .decoder import PhraseCosts, PhraseTable, decode, phrase_table

LONGEST_PHRASE = 5
_SOUND_ALIKE = [
    "wv",
    "qk",
    "qg",
    "jc",
    "jş",
    "yğ",
    "zs",
    "sz",
    "td",
    "dt",
    "pb",
    "bp",
    "kg",
    "gk",
    "nm",
    "mn",
    "ea",
    "ae",
]
_RARE_EDIT_COST = 3.0
_OPTIONS_PER_PIECE = 40


def edit_costs() -> dict[Pair, float]:
    """Çolakoğlu's weighted edit distance, with duplication and keyboard-neighbour insertion, written as phrases."""
    costs = {(START, ""): 0.0, (END, END): 0.0}
    for typed, other in product(turkish.LETTERS, repeat=2):
        slip = 0.0 if typed + other in Q_NEIGHBOURS else 1.5 if typed + other in F_NEIGHBOURS else 2.5
        if typed == other:
            costs[typed, typed] = 0.0
            costs[typed * 2, typed] = 1.5
            costs[typed, typed * 2] = 3.5
            costs[typed, ""] = 7.0
            costs[typed, typed + "'"] = 2.0
            costs[typed, typed + " "] = 3.0
            costs[START, typed] = 7.5
            continue
        if turkish.fold(typed) == turkish.fold(other):
            costs[typed, other] = 0.7 if typed.isascii() else 2.0
            costs[typed * 2, other] = 2.5
        else:
            costs[typed, other] = 4.0 if typed + other in _SOUND_ALIKE else 5.0 + slip
        costs[typed + other, other + typed] = 5.0
        costs[typed, typed + other] = 3.0 if other in turkish.VOWELS + "ğ" else 5.5
        if slip < 2.5:
            costs[typed + other, typed] = costs[other + typed, typed] = 5.0 + slip
    return costs | {("'", "'"): 0.0, ("'", ""): 4.0}


@dataclass(frozen=True)
class Weights:
    """The log-linear model's weights, beside a language model weight of one."""

    inverse: float = 0.8
    direct: float = 0.3
    phrase: float = 0.2
    letter: float = 0.0


@dataclass
class Channel:
    """For each phrase, the costs of the noisy piece given the clean one, and of the reverse."""

    phrases: dict[Pair, tuple[float, float]]

    def table(self, weights: Weights) -> PhraseTable:
        return phrase_table(
            {
                phrase: weights.inverse * inverse
                + weights.direct * direct
                + weights.phrase
                + weights.letter * len(phrase[1])
                for phrase, (inverse, direct) in self.phrases.items()
            }
        )

    def noise_costs(self) -> PhraseCosts:
        return {phrase: inverse for phrase, (inverse, _) in self.phrases.items()}


def learn_channel(pairs: Mapping[Pair, float]) -> Channel:
    """`pairs` weighs (noisy, clean) words, and includes words that were typed right."""
    counts: Counter[Pair] = Counter()
    for (noisy, clean), weight in pairs.items():
        source, pieces = START + noisy + END, [*align(noisy, clean), END]
        for start in range(len(source)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(source)) + 1):
                counts[source[start:end], "".join(pieces[start:end])] += weight  # type: ignore[assignment]
    noisy_totals: Counter[str] = Counter()
    clean_totals: Counter[tuple[bool, str]] = Counter()
    for (noisy, clean), count in counts.items():
        noisy_totals[noisy] += count
        clean_totals[noisy[0] == START, clean] += count
    # A letter can be added anywhere, so that is what its count is measured against.
    clean_totals[False, ""] = sum(count for noisy, count in noisy_totals.items() if len(noisy) == 1)
    phrases = {phrase: (cost + _RARE_EDIT_COST,) * 2 for phrase, cost in edit_costs().items()}
    options: Counter[str] = Counter()
    for (noisy, clean), count in counts.most_common():
        options[noisy] += 1
        if count >= 3 and options[noisy] <= _OPTIONS_PER_PIECE * (3 if len(noisy) == 1 else 1):
            inverse = math.log((clean_totals[noisy[0] == START, clean] + 3) / count)
            phrases[noisy, clean] = (inverse, math.log((noisy_totals[noisy] + 3) / count))
    return Channel(phrases)


def tune_weights(channel: Channel, model: Automaton, dev: Iterable[Pair]) -> Weights:
    """Minimum error rate training by coordinate search."""
    pairs: Sequence[Pair] = list(dev)

    def hits(weights: Weights) -> int:
        table = channel.table(weights)
        return sum([clean] == [text for text, _ in decode(table, model, noisy, 1)] for noisy, clean in pairs)

    best = Weights()
    most = hits(best)
    for step, index in product((0.4, 0.2), range(len(astuple(best)))):
        for change in (step, -step):
            values = list(astuple(best))
            values[index] += change
            if (found := hits(Weights(*values))) > most:
                best, most = Weights(*values), found
                break
    return best
