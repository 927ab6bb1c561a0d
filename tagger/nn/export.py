"""The network's word half, for use without torch."""

import io
import warnings

import torch

from tagger.arrays import Floats
from tagger.features.vocabulary import Encoded
from tagger.nn.network import Network


def word_graph(network: Network, example: Encoded) -> bytes:
    """`network.forward` as an ONNX graph."""
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the new one takes seconds to start.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            network,
            (network.table, *map(torch.from_numpy, example)),
            graph,  # type: ignore[arg-type]
            input_names=["table", *Encoded._fields],  # one that is not used is left out
            output_names=["vectors"],
            dynamic_axes={name: {0: "forms"} for name in (*Encoded._fields, "vectors")},
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()


def word_vectors(network: Network, forms: Encoded) -> Floats:
    """The same function in torch, for a network that is still in training."""
    with torch.no_grad():
        vectors: Floats = network(network.table, *map(torch.from_numpy, forms)).numpy()
    return vectors
