"""How far a score would move on other sentences like these.

A system's *tallies* have a row for each sentence: what it got right, what it found, and what was
wanted. F1 is 2 right / (found + wanted), and so is accuracy, where all three count tokens.
"""

import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagger.arrays import Floats, Ints

FEWEST_SENTENCES = 20  # fewer say too little of what other sentences would be like

_LEVEL = 0.95
_DRAWS = 2_000_000  # held at once


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float


def score_of(totals: Floats | Ints) -> Floats:
    """From (..., 3) sums of tallies."""
    scores: Floats = 2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)
    return scores


def spread(scores: list[float]) -> dict[str, Any]:
    """Of the scores of several runs."""
    deviation = statistics.stdev(scores) if len(scores) > 1 else None
    return {"scores": scores, "mean": statistics.fmean(scores), "deviation": deviation}


def interval(tallies: Ints, resamples: int = 2000) -> list[float] | None:
    """The middle 95% of the scores on resampled sentences, if there are enough."""
    if len(tallies) < FEWEST_SENTENCES:
        return None
    return list(_middle(_resampled([tallies], resamples, np.random.default_rng(0))[:, 0]))


def paired_test(
    baseline: Sequence[Ints], other: Sequence[Ints], resamples: int, seed: int = 0
) -> Difference:
    """Of the mean scores of two groups of runs. Each resample draws sentences, and runs too."""
    random = np.random.default_rng(seed)
    scores = _resampled([*baseline, *other], resamples, random)
    means = []
    for group in np.split(scores, [len(baseline)], axis=1):
        runs = random.integers(group.shape[1], size=group.shape)
        means.append(np.take_along_axis(group, runs, axis=1).mean(axis=1))
    changes = (means[1] - means[0]).round(12)  # so that equal scores tie
    first, second = (score_of(np.sum(group, axis=1)).mean() for group in (baseline, other))
    beyond = min(np.count_nonzero(changes <= 0), np.count_nonzero(changes >= 0))
    p_value = min(1.0, 2 * (int(beyond) + 1) / (resamples + 1))
    return Difference(float(second - first), *_middle(changes), p_value)


def _resampled(systems: Sequence[Ints], resamples: int, random: np.random.Generator) -> Floats:
    """(resamples, systems) scores, with the same sentences for all systems in each."""
    # Many sentences have the same tallies, so it is enough to draw how many of each kind.
    kinds, counts = np.unique(np.hstack(list(systems)), axis=0, return_counts=True)
    step = max(1, _DRAWS // len(kinds))
    totals = [
        random.multinomial(counts.sum(), counts / counts.sum(), min(step, resamples - low))
        @ kinds.astype(np.float64)
        for low in range(0, resamples, step)
    ]
    return score_of(np.concatenate(totals).reshape(resamples, len(systems), 3))


def _middle(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [(1 - _LEVEL) / 2, (1 + _LEVEL) / 2])
    return float(low), float(high)
