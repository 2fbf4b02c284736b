"""Chooses among candidates by Viterbi, with a word bigram model and the habits of the post's writer."""

from functools import cache
from math import exp
from operator import add

from . import turkish
from .bigrams import Bigrams
from .bundle import Bundle
from .candidate import KEEP, Candidate
from .lexicon import BREAK_WORD, Lexicon
from .tokens import AFTER_A_WORD, ANY_NOISE, FOREIGN_WORD, HABITS, HAS_CHOICE, LOWER, QUESTION, TITLE, Token

_BESIDE_FOREIGN, _BEFORE_MARK, _CAPITAL_INSIDE, _ALL_CAPITALS, MISSED = (HABITS + 1 << bit for bit in range(5))
_OPENS_IN_LOWER_CASE, _ENDS_IN_FULL_STOP, _MUCH_NOISE = (MISSED << bit for bit in range(1, 4))
SITUATION_BITS = _MUCH_NOISE.bit_length()

# The chosen candidate, its confidence, and the scores that all the token's candidates had.
Choice = tuple[Candidate, float, list[float]]


def harmony(before: Token, question: Candidate) -> int:
    """Whether a question particle has the vowel that the word before it asks for."""
    return question.text[1:2] == turkish.high_vowel(before.candidates[0].text) if before.form else 0


class Situations:
    """Reads off a post what speaks for or against each kind of change to one of its words."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._edge = Token("", [lexicon.candidate(BREAK_WORD, 0.0, KEEP, 0)], AFTER_A_WORD)

    def of_choices(self, tokens: list[Token], once: int, twice: int) -> list[tuple[int, Token, Token, int]]:
        """For each token with a choice: its index, its neighbours and its situation."""
        shared = twice & HABITS | _MUCH_NOISE * (twice & ANY_NOISE > 0) | _ENDS_IN_FULL_STOP * (tokens[-1].text == ".")
        for token in tokens:
            if token.form:
                shared |= _OPENS_IN_LOWER_CASE * (token.shape == LOWER)
                break
        found, before = [], self._edge
        for index, token in enumerate(tokens):
            if token.signals & HAS_CHOICE:
                after = tokens[index + 1] if index + 1 < len(tokens) else self._edge
                # A word is no evidence about itself.
                situation = once & ~token.signals & HABITS | shared
                if (before.signals | after.signals) & FOREIGN_WORD:
                    situation |= _BESIDE_FOREIGN
                if not after.form:
                    situation |= _BEFORE_MARK
                if token.shape != LOWER:
                    situation |= _ALL_CAPITALS if token.shape != TITLE else _CAPITAL_INSIDE * bool(before.form)
                if token.method == "seq2seq":
                    situation |= MISSED
                found.append((index, before, after, situation))
            before = token
        return found


class Context:
    def __init__(self, bundle: Bundle, lexicon: Lexicon) -> None:
        self.bigrams = Bigrams(bundle, lexicon)
        self._situations = Situations(lexicon)
        weights = bundle.table("context")
        # For words that the lexicon knows, and for those that it misses: of their own score, of groups, of pairs.
        self._evidence_weights = weights["known"], weights["missed"]
        self._harmony_weight = weights["harmony"]
        # A row for each bit of a situation, then a constant one.
        self._situation_weights = weights["situations"]
        self._weights_in = cache(self._weigh)

    def _weigh(self, situation: int) -> tuple[list[float], list[float]]:
        """The weights of the evidence, and a bias for each kind of change."""
        if not situation:
            return self._evidence_weights[0], self._situation_weights[-1]
        bit = situation.bit_length() - 1
        biases = map(add, self._weights_in(situation ^ 1 << bit)[1], self._situation_weights[bit])
        return self._evidence_weights[situation & MISSED > 0], list(biases)

    def choose(self, tokens: list[Token], once: int, twice: int) -> dict[int, Choice]:
        """`once` and `twice` are the signals that at least one, and at least two, of the tokens send."""
        gain = self.bigrams.gain
        # Forward: the best score of any path that ends in each candidate.
        steps = []
        scores: list[float] = []
        for index, before, after, situation in self._situations.of_choices(tokens, once, twice):
            (prior_weight, by_groups, by_words), biases = self._weights_in(situation)
            candidates, lefts = tokens[index].candidates, before.candidates
            paths, scores = scores, []
            for option in candidates:
                best = gain(lefts[0].last, option.first, by_groups, by_words)
                if len(lefts) > 1:
                    best += paths[0]
                    for rank in range(1, len(lefts)):
                        best = max(best, paths[rank] + gain(lefts[rank].last, option.first, by_groups, by_words))
                if tokens[index].signals & QUESTION:
                    best += self._harmony_weight * harmony(before, option)
                scores.append(best + prior_weight * option.score + biases[option.kind])
            steps.append((index, candidates, scores, after, by_groups, by_words))
        # Backward: each word takes the candidate that best leads into the one already chosen after it.
        choices: dict[int, Choice] = {}
        for index, candidates, scores, after, by_groups, by_words in reversed(steps):
            right = (choices[index + 1][0] if index + 1 in choices else after.candidates[0]).first
            # What the candidates' priors leave over is the chance that none of them is right.
            covered = odds = 0.0
            for rank, option in enumerate(candidates):
                scores[rank] += gain(option.last, right, by_groups, by_words)
                covered += exp(option.score)
            best = max(scores)
            for score in scores:
                odds += exp(score - best)
            choices[index] = (candidates[scores.index(best)], (covered if covered < 1 else 1.0) / odds, scores)
        return choices
