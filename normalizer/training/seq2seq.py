"""Trains the seq2seq, exports it to ONNX, and checks the export against PyTorch."""

import io
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from normalizer import alphabet, turkish
from normalizer.orthography import is_turkish_form
from normalizer.seq2seq import padded_width
from normalizer.sessions import open_session
from normalizer.training.alignment import align
from normalizer.training.labelled import Pair
from normalizer.training.networks import LSTM_STEPS, Lstm, Tagger
from normalizer.training.noise import NoiseSampler
from normalizer.training.progress import progress

ARCHITECTURES = ("tagger", "lstm")
_ROUND = 50_000
_BATCH = 128
_LEARNING_RATE = 2e-3
_ADDITIONS = 128
_REAL_SHARE = 0.38
_LETTER_PIECES = ["" if symbol in "_^$" else symbol for symbol in alphabet.SYMBOLS]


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


def export(network: Tagger | Lstm, pieces: list[str], check_words: list[str]) -> bytes:
    network.eval()
    scale = 1.0
    if isinstance(network, Tagger):
        table = network.table.weight.data
        scale = float(table.abs().max()) / 127
        table.copy_((table / scale).round() * scale)
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.from_numpy(alphabet.encode_words(["slm"], 8).copy()),),
            file,  # type: ignore[arg-type]
            input_names=["symbols"],
            output_names=["slots", "scores"],
            dynamic_axes={
                "symbols": {0: "words", 1: "width"},
                "slots": {0: "words", 2: "slots"},
                "scores": {0: "words"},
            },
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    _store_table_as_bytes(model.graph, scale)
    onnx.helper.set_model_props(model, {"pieces": "|".join(pieces)})
    graph: bytes = model.SerializeToString()
    _check_export(network, graph, check_words)
    return graph


def _store_table_as_bytes(graph: onnx.GraphProto, scale: float) -> None:
    """Keeps the hashed table as int8, and scales each row after it is looked up."""
    for position, node in enumerate(graph.node):
        if node.op_type == "Gather" and node.input[0] == "table.weight":
            table = next(tensor for tensor in graph.initializer if tensor.name == "table.weight")
            table.CopyFrom(
                numpy_helper.from_array((numpy_helper.to_array(table) / scale).round().astype(np.int8), table.name)
            )
            graph.initializer.append(numpy_helper.from_array(np.array(scale, dtype=np.float32), "table.scale"))
            cast = onnx.helper.make_node("Cast", ["table.bytes"], ["table.rows"], to=onnx.TensorProto.FLOAT)
            scaled = onnx.helper.make_node("Mul", ["table.rows", "table.scale"], [node.output[0]])
            node.output[0] = "table.bytes"
            graph.node.insert(position + 1, cast)
            graph.node.insert(position + 2, scaled)
            return


def _check_export(network: Tagger | Lstm, graph: bytes, words: list[str]) -> None:
    session = open_session(graph)
    for width in {padded_width(word) for word in words}:
        symbols = alphabet.encode_words([word for word in words if padded_width(word) == width], width).copy()
        slots, scores = session.run(None, {"symbols": symbols})
        with torch.no_grad():
            wanted_slots, wanted_scores = network(torch.from_numpy(symbols))
        same_best = np.array_equal(slots[:, 0], wanted_slots[:, 0].numpy())
        if not same_best or not np.allclose(scores, wanted_scores.numpy(), atol=2e-3):
            raise RuntimeError("the exported seq2seq disagrees with PyTorch")
