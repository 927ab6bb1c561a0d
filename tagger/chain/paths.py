"""Single paths: their scores, their counts, and the best one. Shapes: N rows, K tags."""

import math

import numpy as np

from tagger.arrays import Bools, Floats, Ints
from tagger.compiled import kernel


@kernel
def score(
    emissions: Floats, offsets: Ints, pairs: Floats, start: Floats, end: Floats, tags: Ints
) -> Floats:
    scores = np.zeros(len(offsets) - 1)
    for s in range(len(scores)):
        low, high = offsets[s], offsets[s + 1]
        if low < high:
            total = start[tags[low]] + emissions[low, tags[low]] + end[tags[high - 1]]
            for t in range(low + 1, high):
                total += pairs[tags[t - 1], tags[t]] + emissions[t, tags[t]]
            scores[s] = total
    return scores


@kernel
def subtract_observed(
    offsets: Ints, tags: Ints, weights: Floats, tokens: Floats, pairs: Floats
) -> None:
    for s in range(len(weights)):
        for t in range(offsets[s], offsets[s + 1]):
            tokens[t, tags[t]] -= weights[s]
            if t > offsets[s]:
                pairs[tags[t - 1], tags[t]] -= weights[s]


@kernel
def count_edges(offsets: Ints, tokens: Floats) -> tuple[Floats, Floats]:
    """The sums of the sentences' first rows and of their last rows."""
    first = np.zeros(tokens.shape[1])
    last = np.zeros(tokens.shape[1])
    for s in range(len(offsets) - 1):
        if offsets[s] < offsets[s + 1]:
            for j in range(len(first)):
                first[j] += tokens[offsets[s], j]
                last[j] += tokens[offsets[s + 1] - 1, j]
    return first, last


@kernel
def _best_with(scores: Floats, extra: Floats) -> int:
    """The first index at which scores + extra is highest."""
    best, peak = 0, -math.inf
    for i in range(len(scores)):
        if scores[i] + extra[i] > peak:
            best, peak = i, scores[i] + extra[i]
    return best


@kernel
def _higher(a: float, b: float) -> float:
    return a if a > b else b


@kernel
def _best_arrivals(scores: Floats, pairs: Floats, rivals: Ints, count: int, out: Floats) -> None:
    """out[j] = the highest scores[i] + pairs[i, j], over the first `count` rows i in `rivals`."""
    for j in range(len(out)):
        out[j] = -math.inf
    last = count - 1
    for r in range(0, count, 4):
        # Four rows at a time spare stores. Repeating the last one does not change a maximum.
        i, k = rivals[r], rivals[min(r + 1, last)]
        m, n = rivals[min(r + 2, last)], rivals[min(r + 3, last)]
        a, b, c, d = scores[i], scores[k], scores[m], scores[n]
        for j in range(len(out)):
            first = _higher(a + pairs[i, j], b + pairs[k, j])
            second = _higher(c + pairs[m, j], d + pairs[n, j])
            out[j] = _higher(out[j], _higher(first, second))


@kernel
def viterbi(
    emissions: Floats, offsets: Ints, pairs: Floats, start: Floats, end: Floats
) -> tuple[Ints, Bools]:
    """The best path of each sentence as (N,) tags, and whether it met no NaN and no +inf."""
    size = len(start)
    tags = np.empty(len(emissions), np.int64)
    longest = 0
    for s in range(len(offsets) - 1):
        longest = max(longest, offsets[s + 1] - offsets[s])
    # Keeping scores instead of back-pointers leaves a plain maximum, which vectorises.
    best = np.empty((longest, size))
    step = np.empty(size)
    rivals = np.empty(size, np.int64)
    into = pairs.T.copy()
    is_sound = np.ones(len(offsets) - 1, np.bool_)
    highest, lowest = np.empty(size), np.empty(size)
    for i in range(size):
        highest[i], lowest[i] = -math.inf, math.inf
        for j in range(size):
            highest[i], lowest[i] = max(highest[i], pairs[i, j]), min(lowest[i], pairs[i, j])
            if not (pairs[i, j] < math.inf and end[j] < math.inf):
                is_sound[:] = False
    for s in range(len(offsets) - 1):
        low, length = offsets[s], offsets[s + 1] - offsets[s]
        if length == 0:
            continue
        for j in range(size):
            step[j] = start[j]
        for t in range(length):
            leader, peak = 0, -math.inf
            for j in range(size):
                step[j] += emissions[low + t, j]
                is_sound[s] &= step[j] < math.inf
                if step[j] > peak:
                    leader, peak = j, step[j]
            peak = peak if peak > -math.inf else 0.0
            count = 0
            for j in range(size):
                # Without the peak, one huge score would round away all the small ones after it.
                best[t, j] = step[j] - peak
                # A tag whose best exit is below the leader's worst exit cannot win anywhere.
                rivals[count] = j
                count += best[t, j] + highest[j] >= lowest[leader]
            if t < length - 1:
                _best_arrivals(best[t], pairs, rivals, count, step)
        tag = _best_with(best[length - 1], end)
        tags[low + length - 1] = tag
        for t in range(length - 2, -1, -1):
            tag = _best_with(best[t], into[tag])
            tags[low + t] = tag
    return tags, is_sound
