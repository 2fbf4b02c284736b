"""Fits the parts that run for each post: the fallback's forest and the context model's weights."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ...normalizer.bigrams import Bigrams
from ...normalizer.candidate import KINDS, Candidate
from ...normalizer.context import MISSED, SITUATION_BITS, Situations, harmony
from ...normalizer.errors import DurulaError
from ...normalizer.fallback import Proposer
from ...normalizer.lexicon import Lexicon
from ...normalizer.reader import Reader
from ...normalizer.tokens import QUESTION, Token, gather_signals, starts_of
from ..data.labelled import LabelledPost
from ..ranker.forest import Example, export_forest, train_forest

_SHRINKAGE = 3.0
_INITIAL_WEIGHTS = np.concatenate([[1.0, 0.5, 0.5] * 2, [1.0], np.zeros((SITUATION_BITS + 1) * len(KINDS))])


def train_fallback(proposer: Proposer, lexicon: Lexicon, rights: Mapping[str, Counter[str]], seed: int) -> bytes:
    """It learns from the labelled forms that the lexicon really misses."""
    missed = [form for form in rights if lexicon.find(form) is None and not proposer.is_settled(form)]
    examples = [
        Example(np.array(rows, np.float32), [rights[form][option.text] for option in options], rights[form].total())
        for form, (options, rows) in proposer.describe(missed).items()
        if rows
    ]
    if not examples:
        raise DurulaError("the gold file has no word that the corpus lacks, so the fallback has nothing to learn from")
    return export_forest(train_forest(examples, 110, 31, 0.12, seed))


def fit_context(posts: Sequence[LabelledPost], reader: Reader, lexicon: Lexicon, bigrams: Bigrams) -> dict[str, object]:
    """A conditional logit over each choice, with its neighbours set right. The ranker must not have seen `posts`."""
    situations = Situations(lexicon)
    numbers, kinds, contexts, rights, sizes = [], [], [], [], []
    for post, tokens in zip(posts, reader.read([post.text for post in posts]), strict=True):
        right_at = {start: right for start, _, right in post.words()}
        wanted = [right_at.get(start) for start in starts_of(post.text, tokens)] + [None]
        once, twice, _ = gather_signals(tokens)
        for index, before, after, situation in situations.of_choices(tokens, once, twice):
            options = tokens[index].candidates
            if any(option.text == wanted[index] for option in options):
                left = _right_candidate(before, wanted[index - 1]).last
                right = _right_candidate(after, wanted[index + 1]).first
                for option in options:
                    gains = [
                        bigrams.gain(left, option.first, *part) + bigrams.gain(option.last, right, *part)
                        for part in ((1, 0), (0, 1))
                    ]
                    evidence, unused = [option.score, *gains], [0.0] * 3
                    agrees = harmony(before, option) if tokens[index].signals & QUESTION else 0
                    numbers.append([*(unused + evidence if situation & MISSED else evidence + unused), agrees])
                    kinds.append(option.kind)
                    contexts.append(situation)
                    rights.append(option.text == wanted[index])
                sizes.append(len(options))
    if not sizes:
        return untrained_context()
    by_kind = _situation_features(np.array(contexts))[:, :, None] * np.eye(len(KINDS))[kinds][:, None, :]
    features = np.column_stack([numbers, by_kind.reshape(len(kinds), -1)])
    return _as_table(_fit_logit(features, np.array(rights), np.array(sizes), _INITIAL_WEIGHTS))


def untrained_context() -> dict[str, object]:
    return _as_table(_INITIAL_WEIGHTS)


def _as_table(weights: NDArray[np.float64]) -> dict[str, object]:
    values = weights.round(3).tolist()
    situations = np.reshape(values[7:], (-1, len(KINDS))).tolist()
    return {"known": values[:3], "missed": values[3:6], "harmony": values[6], "situations": situations}


def _situation_features(situations: NDArray[np.int64]) -> NDArray[np.float64]:
    """A column for each bit, then a constant one."""
    bits = situations[:, None] >> np.arange(SITUATION_BITS) & 1
    return np.column_stack([bits, np.ones(len(situations))])


def _right_candidate(token: Token, right: str | None) -> Candidate:
    return next((option for option in token.candidates if option.text == right), token.candidates[0])


def _fit_logit(
    features: NDArray[np.float64], rights: NDArray[np.bool_], sizes: NDArray[np.int64], initial: NDArray[np.float64]
) -> NDArray[np.float64]:
    starts = np.cumsum(sizes) - sizes

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = features @ weights
        scores -= np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        drift = weights - initial
        return _SHRINKAGE * drift @ drift - scores[rights].sum(), 2 * _SHRINKAGE * drift + (
            np.exp(scores) - rights
        ) @ features

    fitted: NDArray[np.float64] = minimize(loss, initial, jac=True, method="L-BFGS-B").x
    return fitted
