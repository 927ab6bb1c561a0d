"""Each type of model's tag scores as ONNX operations, with the tables that its inputs come from."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto

from tagger.export.graph import Graph
from tagger.features.feature_set import FeatureSet
from tagger.models.base import Parts
from tagger.models.linear import Support
from tagger.models.neural import vocabulary_of

Exported = tuple[str, dict[str, Any]]  # the float64 (tokens, tags) scores, and the vocabulary

_GATES = [0, 3, 1, 2]  # ONNX orders them input, output, forget, cell


def _neural(graph: Graph, parts: Parts, tags: int) -> Exported:
    weights = parts.weights
    scores = graph.include(parts.word_graph or b"", table=weights["table"])
    if (recurrent := weights.get("lstm.recurrent")) is not None:
        units = recurrent.shape[2]
        order = np.arange(4 * units).reshape(4, units)[_GATES].ravel()
        halves = []
        for index, direction in enumerate(("forward", "reverse")):
            inputs = graph.apply("Gather", scores, order + index * 4 * units, axis=1)
            # The word half has multiplied the input by its weights already.
            unchanged = np.eye(4 * units, dtype=np.float32)[None]
            arrays = graph.apply("Unsqueeze", inputs, [1]), unchanged, recurrent[index, order][None]
            states = graph.apply("LSTM", *arrays, hidden_size=units, direction=direction)
            halves.append(graph.apply("Squeeze", states, [1, 2]))
        joined = graph.apply("Concat", *halves, axis=1)
        scores = graph.apply(
            "Gemm", joined, weights["output.weight"], weights["output.bias"], transB=1
        )
    return graph.apply("Cast", scores, to=TensorProto.DOUBLE), vocabulary_of(parts).lookup_tables()


def _linear(graph: Graph, parts: Parts, tags: int) -> Exported:
    arrays = parts.weights
    features = FeatureSet.from_json(parts.vocabulary, arrays["features"])
    table = np.zeros((len(features) + 1, tags))  # row 0 is for an unknown feature
    table[Support(arrays["starts"], arrays["tags"]).owners() + 1, arrays["tags"]] = arrays[
        "weights"
    ]
    numbers = graph.input(np.int64, ["tokens", len(features.templates)], "features")
    scores = graph.apply("ReduceSum", graph.apply("Gather", table, numbers), [1], keepdims=0)
    rows = list(map(features.key_values, range(len(features))))
    return scores, {"templates": features.templates, "features": rows}


def _hmm(graph: Graph, parts: Parts, tags: int) -> Exported:
    table = np.vstack([parts.weights["emissions"], np.full(tags, -np.inf)])
    scores = graph.apply("Gather", table, graph.input(np.int64, ["tokens"], "symbols"))
    return scores, parts.vocabulary | {"usual_tags": parts.weights["usual_tags"].tolist()}


EMISSIONS: dict[str, Callable[[Graph, Parts, int], Exported]] = {
    "neural": _neural,
    "linear": _linear,
    "hmm": _hmm,
}
