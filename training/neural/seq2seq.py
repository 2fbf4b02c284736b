"""Trains the seq2seq."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import torch

from ...normalizer.bundle.seq2seq import padded_width
from ...normalizer.text import alphabet
from ..channel.alignment import align
from ..data.labelled import Pair
from ..progress import progress
from .examples import Examples
from .export import export
from .networks import LSTM_STEPS, Lstm, Tagger

ARCHITECTURES = ("tagger", "lstm")
_ROUND = 50_000
_BATCH = 128
_LEARNING_RATE = 2e-3
_ADDITIONS = 128
_LETTER_PIECES = ["" if symbol in "_^$" else symbol for symbol in alphabet.SYMBOLS]


def train_seq2seq(
    examples: Examples, architecture: str, count: int, seed: int, checkpoint: Path, earlier: Path | None = None
) -> bytes:
    """With the checkpoint of an `earlier` training, it goes on from that one's weights."""
    torch.manual_seed(seed)
    # One thread, so that a seed gives the same weights on any number of cores.
    torch.set_num_threads(1)
    sample = examples.draw(min(count, 4 * _ROUND), seed)
    added = Counter(piece for pair in sample for _, piece in _tags(*pair))
    additions = {piece: index for index, piece in enumerate(dict.fromkeys(["", *dict(added.most_common(_ADDITIONS))]))}
    if earlier:
        _, additions, weights_before, *_ = torch.load(earlier)
    network = Tagger(len(additions)) if architecture == "tagger" else Lstm()
    if earlier:
        network.load_state_dict(weights_before)
    dense = [weights for name, weights in network.named_parameters() if name != "table.weight"]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.AdamW(dense, _LEARNING_RATE, fused=True)]
    if isinstance(network, Tagger):
        optimizers.append(torch.optim.SparseAdam([network.table.weight], 3 * _LEARNING_RATE))
    half_precision = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    rounds, first_round = max(4, count // _ROUND), 0
    if checkpoint.exists():
        first_round, _, *states = torch.load(checkpoint)
        for part, state in zip([network, *optimizers], states, strict=True):
            part.load_state_dict(state)
    for number in progress(range(first_round, rounds), "Training the seq2seq"):
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * min(1, 1.3 * (1 - number / rounds))
        pairs = examples.draw(count // rounds, seed + number + 1)
        for symbols, targets in _batches(pairs, additions if isinstance(network, Tagger) else None, seed + number):
            with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
                loss = network.loss(symbols, targets) / _BATCH
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(dense, 5.0)
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
        unfinished = checkpoint.with_suffix(".partial")
        states = [network.state_dict(), *(optimizer.state_dict() for optimizer in optimizers)]
        torch.save([number + 1, additions, *states], unfinished)
        unfinished.replace(checkpoint)
    return export(network, _LETTER_PIECES + list(additions), [noisy for noisy, _ in sample[:500]])


def _tags(noisy: str, clean: str) -> list[tuple[str, str]]:
    first, *pieces = align(noisy, clean)
    tags = [("", first)]
    for letter, piece in zip(noisy, pieces, strict=True):
        tags.append((piece[:1], piece[1:]) if piece[:1] not in " '" or letter == "'" else ("", piece))
    return tags


def _batches(
    pairs: list[Pair], additions: Mapping[str, int] | None, seed: int
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Targets are tags when there are `additions` to tag with, and otherwise the clean word's letters."""
    by_width = defaultdict(list)
    for noisy, clean in pairs:
        width = padded_width(noisy)
        if additions is None:
            if len(clean) < LSTM_STEPS:
                by_width[width].append((noisy, alphabet.encode(clean.ljust(LSTM_STEPS, alphabet.PAD)).tolist()))
            continue
        tags = _tags(noisy, clean)
        if all(piece in additions for _, piece in tags):
            codes = [(alphabet.CODE.get(letter, 0), additions[piece]) for letter, piece in tags]
            by_width[width].append((noisy, codes + [(0, 0)] * (width - len(codes))))
    batches = [
        (width, rows[start : start + _BATCH])
        for width, rows in by_width.items()
        for start in range(0, len(rows), _BATCH)
    ]
    random.Random(seed).shuffle(batches)
    for width, rows in batches:
        symbols = alphabet.encode_words([noisy for noisy, _ in rows], width).astype(np.int64)
        yield torch.from_numpy(symbols), torch.from_numpy(np.array([targets for _, targets in rows]))
