"""Array types, and the layout of a ragged batch: all rows in one array, cut by offsets."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
SmallInts = NDArray[np.int32]
Bools = NDArray[np.bool_]


def offsets_of(lengths: Iterable[int]) -> Ints:
    """Sequence `i` owns the rows `offsets[i]:offsets[i + 1]`."""
    return np.fromiter(accumulate(lengths, initial=0), np.int64)


def rows_of(offsets: Ints, chosen: Ints) -> Ints:
    """The rows of the chosen sequences, in the order of choice."""
    lengths = offsets[chosen + 1] - offsets[chosen]
    shift = offsets[chosen] - (np.cumsum(lengths) - lengths)
    rows: Ints = np.arange(lengths.sum()) + np.repeat(shift, lengths)
    return rows


def longest_first(offsets: Ints) -> Ints:
    return np.argsort(offsets[:-1] - offsets[1:], kind="stable")
