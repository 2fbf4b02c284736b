"""Opens an ONNX graph."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import onnxruntime


def open_session(graph: bytes) -> "onnxruntime.InferenceSession":
    # Imported here, so that a program that only reads feeds or results does not load it.
    import onnxruntime

    # One thread: these graphs are too small to gain from more, and idle pool threads spin.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
