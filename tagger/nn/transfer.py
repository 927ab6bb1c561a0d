"""Take the weights out of a network, and put them into one with more words, characters or tags."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from tagger.arrays import Floats, Ints

_NEW_TAG_HANDICAP = 3.0  # at first a new tag scores so much below the average old one


def weights_of(network: nn.Module) -> dict[str, Floats]:
    """The arrays share the network's memory."""
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


def carry_over(
    old: Mapping[str, NDArray[Any]], network: nn.Module, tags: Ints, rows: Ints | None = None
) -> None:
    """`tags` has the new place of each old tag, and `rows` the old row for each of the table's."""
    for name, array in weights_of(network).items():
        values = old[name]
        if name == "table":  # a new word starts as what it was to the old model: unknown
            array[:] = values[rows]
        elif name == "crf.transitions":
            array[np.ix_(tags, tags)] = values
        elif name.startswith(("output.", "crf.")):
            array[:] = values.mean(axis=0) - _NEW_TAG_HANDICAP * (name == "output.bias")
            array[tags] = values
        else:  # new characters come last
            array[: len(values)] = values
