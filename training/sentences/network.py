"""The sentence model's two networks.

Their sums are of whole numbers or over one row alone, so a post's scores never depend on its batch.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...normalizer.steps.questions import FEATURES, HASH_BITS, PAIR_BITS, REACH, SLOTS
from ...normalizer.text.shapes import Shape

# A token's vector is stored in bytes, as this many times its value.
VECTOR_SCALE, MOST_BYTE = 32, 127
# Features are bytes: flags, and these numbers, which are brought to a like size.
_SCALES = {"capital": 1 / 50, "count_steps": 1 / 64, "cost": 1 / 64, "chance": 1 / 50, "keeping": 1 / 50}
_SUMS = 2


@dataclass(frozen=True)
class NetworkSize:
    token: int = 32
    hidden: int = 128
    deeper: int = 64
    option: int = 48
    option_table: int = 24


def _scales(features: list[str]) -> Tensor:
    return torch.tensor([_SCALES.get(name.rpartition(" ")[2], 1.0) for name in features])


def _table(size_bits: int, width: int, spread: float) -> nn.Module:
    table = nn.Embedding(1 << size_bits, width, sparse=True)
    nn.init.normal_(table.weight, std=spread)
    return table


class Encoder(nn.Module):
    """A token is the sum of its parts' vectors and a projection of its features."""

    scales: Tensor

    def __init__(self, size: NetworkSize) -> None:
        super().__init__()
        self.register_buffer("scales", _scales(FEATURES["token"]))
        self.parts = _table(HASH_BITS, size.token, 0.01)
        self.features = nn.Linear(len(self.scales), size.token)

    def forward(self, hashes: Tensor, features: Tensor) -> Tensor:
        vectors = self.parts(hashes).sum(1) + self.features(features.float() * self.scales)
        stored: Tensor = (vectors * VECTOR_SCALE).clamp(-MOST_BYTE, MOST_BYTE)
        return stored if self.training else stored.round().to(torch.int8)


class Judge(nn.Module):
    """Reads a question's surroundings once, then scores each of its options, and each shape of each."""

    scales: Tensor
    pair_uses: Tensor

    def __init__(self, size: NetworkSize) -> None:
        super().__init__()
        self.register_buffer("scales", _scales(FEATURES["option"]))
        # A pair has one weight for the option, and one for all shapes that have a capital.
        self.register_buffer("pair_uses", torch.tensor([[1.0] + [0] * len(Shape), [0, *map(bool, Shape)]]))
        self.window = nn.Linear(SLOTS * size.token, size.hidden)
        self.sums = nn.Linear(_SUMS * size.token, size.hidden, bias=False)
        self.situation = nn.Linear(len(FEATURES["situation"]), size.hidden, bias=False)
        self.deeper = nn.Sequential(nn.Linear(size.hidden, size.deeper), nn.ReLU(), nn.Linear(size.deeper, size.hidden))
        self.context = nn.Linear(size.hidden, size.option)
        self.query = nn.Linear(size.hidden, size.option_table)
        self.features = nn.Linear(len(self.scales), size.option, bias=False)
        self.parts = _table(HASH_BITS, size.option_table, 0.01)
        self.pairs = _table(PAIR_BITS, len(self.pair_uses), 0)
        self.output = nn.Linear(size.option, 1 + len(Shape))
        self.direct = nn.Linear(len(self.scales), 1 + len(Shape), bias=False)
        self.fit = nn.Linear(size.option_table, 1 + len(Shape), bias=False)
        nn.init.normal_(self.fit.weight, std=0.5)

    def forward(
        self,
        vectors: Tensor,
        slots: Tensor,
        surroundings: Tensor,
        situations: Tensor,
        owners: Tensor,
        option_hashes: Tensor,
        option_features: Tensor,
        pairs: Tensor,
    ) -> Tensor:
        # The row that is added stands for the edge of a post.
        tokens = functional.pad(vectors.float(), (0, 0, 0, 1))
        running = functional.embedding(surroundings, tokens.cumsum(0) - tokens)
        sums = (running[:, 1:] - running[:, :-1]).flatten(1) * (2 / REACH / VECTOR_SCALE)
        window = self.window(functional.embedding(slots, tokens * (1 / VECTOR_SCALE)).flatten(1))
        hidden = functional.relu(window + self.sums(sums) + self.situation(situations))
        hidden = hidden + self.deeper(hidden)
        features = option_features.float() * self.scales
        judged = functional.relu(functional.embedding(owners, self.context(hidden)) + self.features(features))
        fits = functional.embedding(owners, self.query(hidden)) * self.parts(option_hashes).sum(1)
        scores: Tensor = self.output(judged) + self.direct(features) + self.fit(fits)
        of_pairs: Tensor = self.pairs(pairs).sum(1) @ self.pair_uses
        return scores + of_pairs
