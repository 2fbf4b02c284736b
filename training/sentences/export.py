"""Exports the sentence model to ONNX, with its tables as bytes, and checks the export against PyTorch."""

import copy
import io
import warnings
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...normalizer.bundle.sessions import open_session
from ...normalizer.steps.questions import Inputs
from .fitting import Networks
from .lessons import Lesson
from .network import MOST_BYTE

# A few weights are far larger than the rest, and are cut so that the rest keep their precision.
_LARGEST_SHARE = 0.99999


class _ByteTable(nn.Module):
    rows: Tensor

    def __init__(self, weights: Tensor) -> None:
        super().__init__()
        self.scale = max(float(np.quantile(weights.abs().numpy(), _LARGEST_SHARE)), 1e-6) / MOST_BYTE
        self.register_buffer("rows", (weights / self.scale).round().clamp(-MOST_BYTE, MOST_BYTE).to(torch.int8))

    def forward(self, indices: Tensor) -> Tensor:
        return functional.embedding(indices, self.rows).float() * self.scale


@torch.no_grad()
def export(networks: Networks, lesson: Lesson) -> tuple[bytes, bytes]:
    """The encoder's graph and the judge's."""
    encoder, judge = copy.deepcopy(networks.encoder).eval(), copy.deepcopy(networks.judge).eval()
    for network in (encoder, judge):
        for name, module in list(network.named_children()):
            if isinstance(module, nn.Embedding):
                setattr(network, name, _ByteTable(module.weight.detach()))
    tokens, asked, _ = networks.inputs(lesson)
    return (
        # Rounding can go either way.
        _graph(encoder, ["hashes", "features"], tokens, tolerance=1),
        _graph(judge, ["vectors", *Inputs._fields], [encoder(*tokens), *asked], tolerance=2e-3),
    )


def _graph(network: nn.Module, names: list[str], inputs: Sequence[Tensor], tolerance: float) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(inputs),
            file,  # type: ignore[arg-type]
            input_names=names,
            output_names=["output"],
            dynamic_axes={name: {0: f"rows of {name}"} for name in [*names, "output"]},
            dynamo=False,
        )
    (output,) = open_session(file.getvalue()).run(
        None, {name: each.numpy() for name, each in zip(names, inputs, strict=True)}
    )
    if not np.allclose(output, network(*inputs).numpy(), atol=tolerance):
        raise RuntimeError("the exported sentence model disagrees with PyTorch")
    return file.getvalue()
