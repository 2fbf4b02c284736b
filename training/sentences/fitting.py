"""Trains the sentence model's networks on lessons."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...normalizer.steps.questions import table_rows
from ..progress import progress
from .lessons import NONE_OF_THESE, NOT_KNOWN, Lesson
from .network import Encoder, Judge, NetworkSize

# Losses are summed, and divided by about the number of questions in a lesson.
_QUESTIONS = 1000
_FIRST_SQUARES = 1e-7


@dataclass(frozen=True)
class Rates:
    """The layers' rate falls from the first figure to the second. A rate of 0 leaves the tables as they are."""

    first: float
    last: float
    tables: float
    pairs: float


class Networks(nn.Module):
    def __init__(self, size: NetworkSize) -> None:
        super().__init__()
        self.encoder, self.judge = Encoder(size), Judge(size)
        self._tables = [module for module in self.modules() if isinstance(module, nn.Embedding)]
        # Adagrad's sums, one for each row.
        self._squares = [torch.full((table.num_embeddings,), _FIRST_SQUARES) for table in self._tables]

    def inputs(self, lesson: Lesson) -> tuple[list[Tensor], list[Tensor], Tensor]:
        """The encoder's, the judge's but for the vectors, and each question's first option."""
        reading, questions = lesson.questions()
        tokens = table_rows(reading.tokens["hashes"]), reading.table.vectors[reading.rows]
        return (
            [*map(torch.from_numpy, tokens)],
            [*map(torch.from_numpy, questions.inputs)],
            torch.from_numpy(questions.first_options),
        )

    def loss(self, lesson: Lesson) -> Tensor:
        tokens, asked, firsts = self.inputs(lesson)
        scores = self.judge(self.encoder(*tokens), *asked)
        owners = asked[3]
        options, shapes = torch.from_numpy(lesson.options).long(), torch.from_numpy(lesson.shapes).long()
        # A column for each option, after one for "none of these", which scores zero.
        columns = torch.arange(len(owners)) - firsts[owners] + 1
        table = torch.full((len(firsts), int(columns.max()) + 1), -torch.inf)
        table[:, 0] = 0
        table = table.index_put((owners, columns), scores[:, 0])
        spelling = functional.cross_entropy(
            table, options - NONE_OF_THESE, ignore_index=NOT_KNOWN - NONE_OF_THESE, reduction="sum"
        )
        shape_scores = scores[firsts + options.clamp(min=0), 1:]
        return (
            spelling + functional.cross_entropy(shape_scores, shapes, ignore_index=NOT_KNOWN, reduction="sum")
        ) / _QUESTIONS

    def fit(self, lessons: Sequence[Lesson], rates: Rates) -> None:
        self.train()
        for table in self._tables:
            table.weight.requires_grad_(rates.tables > 0)
        layers = [
            weights for module in self.modules() if isinstance(module, nn.Linear) for weights in module.parameters()
        ]
        optimizer = torch.optim.AdamW(layers, rates.first, weight_decay=0.01, fused=True)
        for step, lesson in enumerate(progress(lessons, "Training the sentence model")):
            optimizer.param_groups[0]["lr"] = rates.first + (rates.last - rates.first) * step / len(lessons)
            self.loss(lesson).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            for table, squares in zip(self._tables, self._squares, strict=True):
                _adagrad(table.weight, squares, rates.pairs if table is self.judge.pairs else rates.tables)
            self.zero_grad()


@torch.no_grad()
def _adagrad(weights: Tensor, squares: Tensor, rate: float) -> None:
    """Torch's own keeps a sum for every weight, and takes longer than the rest of a step."""
    if weights.grad is not None:
        rows, places = torch.unique(weights.grad._indices()[0], return_inverse=True)
        slopes = torch.zeros(len(rows), weights.shape[1]).index_add_(0, places, weights.grad._values())
        squares[rows] = sums = squares[rows] + slopes.square().mean(1)
        weights.index_add_(0, rows, slopes * (-rate * sums.rsqrt()).unsqueeze(1))
