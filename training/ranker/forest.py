"""Gradient-boosted trees that pick one candidate from each list, and their export to ONNX."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

# Leaves are multiples of this, so their sum is exact, in whatever order a batch adds them.
_LEAF_STEP = 2**-12


@dataclass
class Example:
    """A list of candidates: how often each was right, and how often it was seen in all."""

    features: NDArray[np.float32]
    hits: list[float]
    seen: float
    weight: float = 1.0


@dataclass(frozen=True)
class ForestSize:
    trees: int
    leaves: int
    rate: float


def train_forest(examples: Sequence[Example], size: ForestSize, seed: int) -> lightgbm.Booster:
    """Fits a softmax over each list and a fixed "none of these", so that scores are calibrated probabilities."""
    sizes = np.array([len(example.hits) for example in examples])
    starts = np.cumsum(sizes) - sizes
    seen = np.repeat([example.seen for example in examples], sizes)
    shares = np.concatenate([example.hits for example in examples]) / seen
    # The commonest forms are easy, and would drown out the rest.
    weights = np.minimum(seen, 2 * np.sqrt(seen)) * np.repeat([example.weight for example in examples], sizes)

    def objective(scores: NDArray[np.float64], _: object) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        odds = np.exp(scores)
        chances = odds / np.repeat(1 + np.add.reduceat(odds, starts), sizes)
        return weights * (chances - shares), weights * np.maximum(chances * (1 - chances), 1e-5)

    settings = {
        "objective": objective,
        "num_leaves": size.leaves,
        "learning_rate": size.rate,
        "min_sum_hessian_in_leaf": 1.0,
        "lambda_l2": 10.0,
        "max_delta_step": 3.0,
        "feature_fraction": 0.5,
        "max_bin": 127,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    data = lightgbm.Dataset(np.concatenate([example.features for example in examples]), shares)
    return lightgbm.train(settings, data, size.trees)


def export_forest(forest: lightgbm.Booster) -> bytes:
    fields: defaultdict[str, list[Any]] = defaultdict(list)
    for tree, dump in enumerate(forest.dump_model()["tree_info"]):
        nodes = [dump["tree_structure"]]
        for index, node in enumerate(nodes):
            is_leaf = "left_child" not in node
            row = {
                "nodes_treeids": tree,
                "nodes_nodeids": index,
                "nodes_modes": "LEAF" if is_leaf else "BRANCH_LEQ",
                "nodes_featureids": node.get("split_feature", 0),
                "nodes_values": float(node.get("threshold", 0)),
                "nodes_truenodeids": 0 if is_leaf else len(nodes),
                "nodes_falsenodeids": 0 if is_leaf else len(nodes) + 1,
            }
            if is_leaf:
                weight = round(node["leaf_value"] / _LEAF_STEP) * _LEAF_STEP
                row |= {"target_treeids": tree, "target_nodeids": index, "target_ids": 0, "target_weights": weight}
            else:
                nodes += [node["left_child"], node["right_child"]]
            for name, value in row.items():
                fields[name].append(value)
    ensemble = helper.make_node("TreeEnsembleRegressor", ["features"], ["scores"], domain="ai.onnx.ml", n_targets=1)
    ensemble.attribute.extend(helper.make_attribute(name, values) for name, values in fields.items())
    graph = helper.make_graph(
        [ensemble],
        "forest",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, forest.num_feature()])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [None, 1])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    exported: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
    return exported
