"""Opens an ONNX graph."""

import onnxruntime


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    # One thread: these graphs are too small to gain from more, and idle pool threads spin.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
