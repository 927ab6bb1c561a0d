"""L-BFGS with an L1 penalty (OWL-QN; Andrew and Gao, 2007) and a diagonal preconditioner."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from tagger.arrays import Floats
from tagger.compiled import kernel

Objective = Callable[[Floats], tuple[float, Floats]]  # the smooth part: its value and gradient

_MEMORY = 8
_SUFFICIENT_DECREASE = 1e-4
_MOST_HALVINGS = 30


def minimise(
    objective: Objective, point: Floats, l1: Floats, scale: Floats
) -> Iterator[tuple[float, Floats]]:
    """Ever lower values of objective(x) + sum(l1 * |x|), with their x, until there is none.

    `scale` is a guess at each coordinate's inverse curvature. Where it is 0, x stays as it is.
    """
    value, gradient = objective(point)
    value += float(l1 @ np.abs(point))
    # The history only steers, so half the precision will do, at half the memory traffic.
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    scale, stretch = scale.astype(np.float32), 1.0
    while True:
        slope = _steepest(point, gradient, l1)
        direction = _newton_direction(slope, history, scale, stretch)
        if not history:  # nothing is known of the curvature yet, so no coordinate moves far
            direction /= max(1, np.abs(direction).max())
        for halvings in range(_MOST_HALVINGS):
            moved, expected, penalty = _step(point, direction, 0.5**halvings, slope, l1)
            if not expected < 0:
                continue
            new_value, new_gradient = objective(moved)
            if new_value + penalty <= value + _SUFFICIENT_DECREASE * expected:
                break
        else:
            return
        step, change = _difference(moved, point), _difference(new_gradient, gradient)
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, curvature))
            stretch = curvature / float((change * scale) @ change)
        point, value, gradient = moved, new_value + penalty, new_gradient
        yield float(value), point


def _newton_direction(
    slope: Floats, history: deque[tuple[Floats, Floats, float]], scale: Floats, stretch: float
) -> Floats:
    direction = -slope
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(float(step @ direction) / curvature)
        _add_multiple(change, -shares[-1], direction)
    direction *= scale
    direction *= stretch
    for step, change, curvature in history:
        _add_multiple(step, shares.pop() - float(change @ direction) / curvature, direction)
    return direction


def _difference(new: Floats, old: Floats) -> Floats:
    return np.subtract(new, old, out=np.empty(len(new), np.float32))


@kernel
def _add_multiple(source: Floats, factor: float, out: Floats) -> None:
    for i in range(len(out)):
        out[i] += np.float32(factor) * source[i]


@kernel
def _steepest(point: Floats, gradient: Floats, l1: Floats) -> Floats:
    """The gradient with the penalty's. At 0 the penalty holds out against up to its own size."""
    out = np.empty(len(point), np.float32)
    for i in range(len(point)):
        pull = l1[i] if point[i] > 0 else -l1[i]
        out[i] = gradient[i] + (pull if point[i] else min(max(-gradient[i], -l1[i]), l1[i]))
    return out


@kernel
def _step(
    point: Floats, direction: Floats, length: float, slope: Floats, l1: Floats
) -> tuple[Floats, float, float]:
    """The new point, the change that the slope predicts, and the penalty there.

    A penalised coordinate stops at 0, and leaves 0 only downhill.
    """
    out = np.empty(len(point))
    expected = penalty = 0.0
    for i in range(len(point)):
        moved = point[i] + length * direction[i]
        side = point[i] if point[i] else -slope[i]
        out[i] = 0.0 if l1[i] > 0 and moved * side <= 0 else moved
        expected += slope[i] * (out[i] - point[i])
        penalty += l1[i] * abs(out[i])
    return out, expected, penalty
