"""Single paths: their scores, their counts, and the best one. Shapes: N rows, K tags."""

import math

import numpy as np

from tagger.arrays import Floats, Ints
from tagger.compiled import kernel


@kernel
def cuts_up(offsets: Ints, rows: int) -> bool:
    """Whether the offsets rise from 0 to the number of rows."""
    for s in range(len(offsets) - 1):
        if offsets[s + 1] < offsets[s]:
            return False
    return bool(len(offsets) > 0 and offsets[0] == 0 and offsets[-1] == rows)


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
def _longest(offsets: Ints) -> int:
    longest = 0
    for s in range(len(offsets) - 1):
        longest = max(longest, offsets[s + 1] - offsets[s])
    return longest


@kernel
def _exit_ranges(pairs: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest score of leaving each tag."""
    lowest, highest = np.full(len(pairs), math.inf), np.full(len(pairs), -math.inf)
    for i in range(len(pairs)):
        for j in range(len(pairs)):
            lowest[i], highest[i] = min(lowest[i], pairs[i, j]), max(highest[i], pairs[i, j])
    return lowest, highest


@kernel
def _best_scores(
    emissions: Floats, pairs: Floats, start: Floats, exits: tuple[Floats, Floats], best: Floats
) -> bool:
    """best[t, j] = the score of the best path to tag j at row t, less that row's peak.

    Keeping scores instead of back-pointers leaves a plain maximum, which vectorises. It returns
    whether it met no NaN and no +inf.
    """
    size = len(start)
    lowest, highest = exits
    step = start.copy()
    rivals = np.empty(size, np.int64)
    is_sound = True
    for t in range(len(emissions)):
        leader, peak = 0, -math.inf
        for j in range(size):
            step[j] += emissions[t, j]
            is_sound &= step[j] < math.inf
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
        if t < len(emissions) - 1:
            _best_arrivals(best[t], pairs, rivals, count, step)
    return is_sound


@kernel
def _into(pairs: Floats, end: Floats) -> Floats:
    """(K + 1, K): the scores of arriving at each tag, and last of arriving at the end."""
    into = np.empty((len(end) + 1, len(end)))
    for i in range(len(end)):
        into[len(end), i] = end[i]
        for j in range(len(end)):
            into[j, i] = pairs[i, j]
    return into


@kernel
def _trace_back(best: Floats, into: Floats, tag: int, tags: Ints) -> None:
    """Fill `tags` with the best path that goes on to `tag`."""
    for t in range(len(tags) - 1, -1, -1):
        tag = tags[t] = _best_with(best[t], into[tag])


@kernel
def viterbi(
    emissions: Floats, offsets: Ints, pairs: Floats, start: Floats, end: Floats
) -> tuple[Ints, Floats]:
    """The best path of each sentence as (N,) tags, and its score."""
    tags = np.empty(len(emissions), np.int64)
    best = np.empty((_longest(offsets), len(start)))
    into, exits = _into(pairs, end), _exit_ranges(pairs)
    is_sound = np.ones(len(offsets) - 1, np.bool_)
    for value in into.ravel():
        if not value < math.inf:
            is_sound[:] = False
    for s in range(len(offsets) - 1):
        low, high = offsets[s], offsets[s + 1]
        is_sound[s] &= _best_scores(emissions[low:high], pairs, start, exits, best)
        _trace_back(best, into, len(start), tags[low:high])
    scores = score(emissions, offsets, pairs, start, end, tags)
    for s in range(len(scores)):
        # A maximum steps around NaN, and would pass some other path off as the best.
        scores[s] = scores[s] if is_sound[s] else math.nan
    return tags, scores


@kernel
def n_best(
    emissions: Floats, offsets: Ints, pairs: Floats, start: Floats, end: Floats, count: int
) -> tuple[Ints, Ints]:
    """(count, N) the best paths in order, and how many of them each sentence has.

    Every path but the best shares an ending with a better one, turns off it at some row, and is
    the best possible before that row. So the next path is the cheapest turn not yet taken.
    """
    size = len(start)
    tags = np.zeros((count, len(emissions)), np.int64)
    found = np.zeros(len(offsets) - 1, np.int64)
    best = np.empty((_longest(offsets), size))
    into, exits = _into(pairs, end), _exit_ranges(pairs)
    losses = np.empty(count)  # against the best path, in order
    turns = np.empty((count, 3), np.int64)  # off which path, at which row, to which tag
    for s in range(len(found)):
        low, length = offsets[s], offsets[s + 1] - offsets[s]
        _best_scores(emissions[low : low + length], pairs, start, exits, best)
        losses[:], losses[0] = math.inf, 0.0
        for rank in range(count):
            if losses[rank] == math.inf:
                break
            path, row, tag = tags[rank, low : low + length], length, size
            if rank:
                parent, row, tag = turns[rank]
                for t in range(row, length):
                    path[t] = tag if t == row else tags[parent, low + t]
            _trace_back(best, into, tag, path[:row])
            found[s] += 1
            for t in range(row - 1, -1, -1):
                taken = best[t, path[t]] + into[tag, path[t]]
                for other in range(size):
                    loss = losses[rank] + (taken - (best[t, other] + into[tag, other]))
                    if loss < losses[-1] and other != path[t]:
                        _insert(losses, turns, rank + 1, loss, (rank, t, other))
                tag = path[t]
    return tags, found


@kernel
def _insert(
    losses: Floats, turns: Ints, first: int, loss: float, turn: tuple[int, int, int]
) -> None:
    """Keep the order from `first` on. The last one drops out."""
    place = len(losses) - 1
    while place > first and losses[place - 1] > loss:
        losses[place] = losses[place - 1]
        for part in range(3):
            turns[place, part] = turns[place - 1, part]
        place -= 1
    if place >= first:
        losses[place] = loss
        for part in range(3):
            turns[place, part] = turn[part]
