"""Exports a character model to ONNX, and checks the export against PyTorch."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from ...normalizer.bundle.seq2seq import padded_width
from ...normalizer.bundle.sessions import open_session
from ...normalizer.text import alphabet
from .networks import Lstm, Tagger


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
