"""Chooses among candidates by Viterbi, with a word bigram model and the habits of the post's writer."""

from bisect import bisect_left
from collections.abc import Iterator
from math import exp, log, log1p

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Bundle
from normalizer.candidate import Candidate
from normalizer.lexicon import BREAK_WORD, COUNT_FLOOR, COUNT_STEP, Lexicon
from normalizer.tokens import FOREIGN_WORD, HABITS, HAS_CHOICE, LOWER, TITLE, Token

GROUPS = 256
# A pair seen this often, or expected this often, is as much evidence as none.
PRIOR_COUNT = 0.6

_BESIDE_FOREIGN, _CAPITAL_INSIDE, _ALL_CAPITALS, _MISSED, _OPENS_IN_LOWER_CASE = (HABITS + 1 << bit for bit in range(5))
SITUATION_BITS = _OPENS_IN_LOWER_CASE.bit_length()

# The chosen candidate, its confidence, and the scores that all the token's candidates had.
Choice = tuple[Candidate, float, list[float]]


def situation_features(situations: NDArray[np.int64]) -> NDArray[np.float64]:
    """A column for each bit, then a constant one."""
    bits = situations[:, None] >> np.arange(SITUATION_BITS) & 1
    return np.column_stack([bits, np.ones(len(situations))])


class Bigrams:
    """Word pairs, backed off to pairs of word groups, which cover rare words through their endings."""

    def __init__(self, bundle: Bundle, lexicon: Lexicon) -> None:
        self._log_counts = lexicon.log_counts
        self._groups = bundle.array("groups")
        self._group_gains = bundle.array("group_gains")
        self._first_follower = bundle.array("first_follower")
        self._followers = bundle.array("followers")
        self._expected_offset = 2 * COUNT_FLOOR - bundle.table("bigrams")["log_total"] - log(PRIOR_COUNT)
        self._seen_gains = [log1p(exp(COUNT_FLOOR + COUNT_STEP * step) / PRIOR_COUNT) for step in range(256)]

    def gains(self, left: int, right: int) -> tuple[float, float]:
        """In nats: how much likelier than chance the groups are to meet, and the words likelier than that."""
        by_groups: float = self._group_gains[self._groups[left] * GROUPS + self._groups[right]]
        counts = self._log_counts
        by_words = -log1p(exp(COUNT_STEP * (counts[left] + counts[right]) + by_groups + self._expected_offset))
        end = self._first_follower[left + 1]
        index = bisect_left(self._followers, right << 8, self._first_follower[left], end)
        if index < end and (packed := self._followers[index]) >> 8 == right:
            by_words += self._seen_gains[packed & 255]
        return by_groups, by_words


class Situations:
    """Reads off a post what speaks for or against each kind of change to one of its words."""

    def __init__(self, lexicon: Lexicon) -> None:
        marker = lexicon.candidate(BREAK_WORD, 0.0, 0, 0)
        self.edge = Token("", [marker], (0, 0, 0, 0))

    def of_choices(self, tokens: list[Token], once: int, twice: int) -> Iterator[tuple[int, Token, Token, int]]:
        """For each token with a choice: its index, its neighbours and its situation."""
        edge = self.edge
        lower_start = _OPENS_IN_LOWER_CASE * (next((token for token in tokens if token.form), edge).shape == LOWER)
        for index, token in enumerate(tokens):
            if token.signals & HAS_CHOICE:
                before = tokens[index - 1] if index else edge
                after = tokens[index + 1] if index + 1 < len(tokens) else edge
                # A word is no evidence about itself.
                situation = (twice | once & ~token.signals) & HABITS | lower_start
                if (before.signals | after.signals) & FOREIGN_WORD:
                    situation |= _BESIDE_FOREIGN
                if token.shape != LOWER:
                    situation |= _ALL_CAPITALS if token.shape != TITLE else _CAPITAL_INSIDE * bool(before.form)
                if token.method == "seq2seq":
                    situation |= _MISSED
                yield index, before, after, situation


class Context:
    def __init__(self, bundle: Bundle, lexicon: Lexicon) -> None:
        self.bigrams = Bigrams(bundle, lexicon)
        self._situations = Situations(lexicon)
        weights = bundle.table("context")
        self._prior_weight, self._group_weight, self._word_weight = (
            weights["prior"],
            weights["groups"],
            weights["words"],
        )
        self._biases = (situation_features(np.arange(1 << SITUATION_BITS)) @ np.array(weights["situations"])).tolist()

    def choose(self, tokens: list[Token], once: int, twice: int) -> dict[int, Choice]:
        """`once` and `twice` are the signals that at least one, and at least two, of the tokens send."""
        gains, group_weight, word_weight = self.bigrams.gains, self._group_weight, self._word_weight

        def link(left: int, right: int) -> float:
            by_groups, by_words = gains(left, right)
            score: float = group_weight * by_groups + word_weight * by_words
            return score

        # Forward: the best score of any path that ends in each candidate.
        steps = []
        scores: list[float] = []
        for index, before, after, situation in self._situations.of_choices(tokens, once, twice):
            biases, candidates, lefts = self._biases[situation], tokens[index].candidates, before.candidates
            if len(lefts) == 1:
                left = lefts[0].last
                paths = [link(left, option.first) for option in candidates]
            else:
                paths = [
                    max([score + link(other.last, option.first) for score, other in zip(scores, lefts, strict=True)])
                    for option in candidates
                ]
            scores = [
                path + self._prior_weight * option.score + biases[option.kind]
                for path, option in zip(paths, candidates, strict=True)
            ]
            steps.append((index, candidates, scores, after))
        # Backward: each word takes the candidate that best leads into the one already chosen after it.
        choices: dict[int, Choice] = {}
        for index, candidates, scores, after in reversed(steps):
            right = (choices[index + 1][0] if index + 1 in choices else after.candidates[0]).first
            totals = [score + link(option.last, right) for score, option in zip(scores, candidates, strict=True)]
            best = max(totals)
            # What the candidates' priors leave over is the chance that none of them is right.
            covered = sum([exp(option.score) for option in candidates])
            confidence = min(covered, 1.0) / sum([exp(total - best) for total in totals])
            choices[index] = (candidates[totals.index(best)], confidence, totals)
        return choices
