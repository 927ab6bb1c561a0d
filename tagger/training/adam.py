"""AdamW with a moving average of the weights, touching only the rows that have a gradient.

A batch uses a few hundred rows of the embedding table. Decay and averaging for the steps that a
row sat out are caught up in closed form, so a step costs the same for any vocabulary.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagger.arrays import Floats, Ints
from tagger.compiled import kernel

_SQUARE_DECAY = 0.98
_EPSILON = 1e-8

F = np.float32


class RowAdam:
    """Updates `weights` (rows, columns) in place.

    Step `t` keeps `(1 - 1 / t) ** averaging` of the average, so its span grows with the run.
    """

    def __init__(self, weights: Floats, momentum: float, decay: float, averaging: float) -> None:
        self._settings = (momentum, decay, averaging)
        self.state: dict[str, NDArray[Any]] = {
            "weights": weights,
            "mean": np.zeros_like(weights),
            "square": np.zeros_like(weights),
            "average": weights.copy(),
            "updated": np.zeros(len(weights), np.int64),  # the step of each row's last update
            "steps": np.zeros(1, np.int64),
        }

    def step(self, rows: Ints, gradient: Floats, scale: float, rate: float) -> None:
        """`gradient * scale` belongs to the distinct `rows`."""
        weights, mean, square, average, updated, steps = self.state.values()
        steps += 1
        arrays = (weights, mean, square, average, updated)
        _update(*arrays, rows, gradient, scale, rate, steps[0], *self._settings)

    def average(self) -> Floats:
        weights, _, _, average, updated, steps = self.state.values()
        remaining = (updated / steps.clip(min=1)) ** self._settings[2]
        return weights + (average - weights) * remaining[:, None].astype(F)  # type: ignore[no-any-return]


@kernel
def _update(
    weights: Floats,
    mean: Floats,
    square: Floats,
    average: Floats,
    updated: Ints,
    rows: Ints,
    gradient: Floats,
    scale: float,
    rate: float,
    step: int,
    momentum: float,
    decay: float,
    averaging: float,
) -> None:
    size = F(rate / (1 - momentum**step))
    unbias = F(1 / math.sqrt(1 - _SQUARE_DECAY**step))
    newest = F(1 - (1 - 1 / step) ** averaging)
    for r in range(len(rows)):
        row = rows[r]
        gap = step - updated[row]
        keep_a = F((updated[row] / max(1, step - 1)) ** averaging)
        updated[row] = step
        w, m, v, a, g = weights[row], mean[row], square[row], average[row], gradient[r]
        keep_m, keep_v = F(momentum**gap), F(_SQUARE_DECAY**gap)
        keep_w = F((1 - rate * decay) ** gap)
        for j in range(len(w)):
            scaled = F(scale) * g[j]
            # The tiny terms keep idle moments out of the denormal range, where arithmetic crawls.
            m[j] = keep_m * m[j] + F(1 - momentum) * scaled + F(1e-30)
            v[j] = keep_v * v[j] + F(1 - _SQUARE_DECAY) * scaled * scaled + F(1e-30)
        for j in range(len(w)):
            before = w[j] + (a[j] - w[j]) * keep_a
            w[j] = keep_w * w[j] - size * m[j] / (np.sqrt(v[j]) * unbias + F(_EPSILON))
            a[j] = before + newest * (w[j] - before)
