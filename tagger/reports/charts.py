"""The geometry of a page's line plots and heat maps."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

_LEFT, _RIGHT, _BOTTOM, _TOP = 55, 365, 225, 10  # of the plot, as the template draws it
_BLUE, _RED = 210, 5

Range = tuple[float, float]


class Plot(NamedTuple):
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    points: list[tuple[float, float, str]]  # each with its tooltip


class Grid(NamedTuple):
    columns: Sequence[str]
    rows: list[tuple[str, list[tuple[str, int, float]]]]  # a cell has text, a hue and a strength
    left_out: int


def plot(
    x_title: str,
    y_title: str,
    points: Sequence[tuple[float, float, str]],
    both: Range | None = None,
) -> Plot:
    """`both`: the range of both axes. By default they fit the points, and x is whole."""
    xs, ys, tips = zip(*points, strict=True)
    x_ticks, x_place = _axis(both or (min(xs), max(xs)), _LEFT, _RIGHT, 0 if both else 1)
    y_ticks, y_place = _axis(both or (min(ys), max(ys)), _BOTTOM, _TOP, 0)
    placed = list(zip(map(x_place, xs), map(y_place, ys), tips, strict=True))
    return Plot(x_title, y_title, x_ticks, y_ticks, placed)


def shaded(text: str, strength: float, is_good: bool) -> tuple[str, int, float]:
    """A cell of a heat map. `strength` is from 0 to 1."""
    return text, _BLUE if is_good else _RED, round(0.65 * strength, 2)


def _axis(
    extent: Range, start: int, stop: int, least_step: float
) -> tuple[list[tuple[float, str]], Callable[[float], float]]:
    """About five round ticks that cover the extent, and the place of any value."""
    rough = max((extent[1] - extent[0]) / 5, least_step) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
    low = math.floor(extent[0] / step)
    high = max(math.ceil(extent[1] / step), low + 1)

    def place(value: float) -> float:
        return round(start + (value / step - low) / (high - low) * (stop - start), 1)

    return [(place(n * step), f"{n * step:g}") for n in range(low, high + 1)], place
