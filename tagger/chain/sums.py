"""Sums over all paths: the forward pass gives log Z, the backward pass gives marginals.

A sentence is summed in scaled arithmetic (multiply, then renormalise) while that is exact, and in
log space otherwise. Shapes: N rows in all, T rows in one sentence, K tags.
"""

import math

import numpy as np

from tagger.arrays import Bools, Floats, Ints
from tagger.compiled import kernel

# A product of three factors this large is still a normal float64. While no allowed factor is
# smaller, nothing underflows, and a zero always means "forbidden".
SMALLEST = 1e-100


@kernel
def _exponentiate(scores: Floats, out: Floats) -> tuple[float, bool]:
    """Write exp(scores - peak). Return the peak, and whether no allowed score became too small."""
    peak = -math.inf
    for i in range(len(scores)):
        if scores[i] > peak:
            peak = scores[i]
    if peak == -math.inf:
        peak = 0.0
    exact = True
    for i in range(len(scores)):
        out[i] = math.exp(scores[i] - peak)
        if out[i] < SMALLEST and scores[i] != -math.inf:
            exact = False
    return peak, exact


@kernel
def _softmax(scores: Floats, out: Floats) -> float:
    """Write the softmax (zeros if all is forbidden) and return the log of the sum."""
    peak, _ = _exponentiate(scores, out)
    total = out.sum()
    if total != 0.0:
        for i in range(len(out)):
            out[i] /= total
    return peak + np.log(total)  # type: ignore[no-any-return]


@kernel
def _step_scores(emissions: Floats, t: int, start: Floats, end: Floats, out: Floats) -> None:
    """The scores of row `t`, with the start and end scores folded into the first and last."""
    for j in range(len(out)):
        out[j] = emissions[t, j]
    if t == 0:
        for j in range(len(out)):
            out[j] += start[j]
    if t == len(emissions) - 1:
        for j in range(len(out)):
            out[j] += end[j]


@kernel
def _times_matrix(vector: Floats, matrix: Floats, out: Floats) -> None:
    """out = vector @ matrix, four rows at a time to spare loads and stores."""
    size = len(vector)
    whole = size - size % 4
    for j in range(size):
        out[j] = 0.0
    for i in range(0, whole, 4):
        a, b, c, d = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        for j in range(size):
            out[j] += (
                a * matrix[i, j]
                + b * matrix[i + 1, j]
                + c * matrix[i + 2, j]
                + d * matrix[i + 3, j]
            )
    for i in range(whole, size):
        a = vector[i]
        for j in range(size):
            out[j] += a * matrix[i, j]


@kernel
def _forward_scaled(
    emissions: Floats, factors: Floats, start: Floats, end: Floats, alpha: Floats, inflow: Floats
) -> tuple[float, bool]:
    """Return log Z, less the peak of each transition, and whether it is exact."""
    size = len(start)
    scores = np.empty(size)
    weights = np.empty(size)
    log_z = 0.0
    for t in range(len(emissions)):
        _step_scores(emissions, t, start, end, scores)
        peak, exact = _exponentiate(scores, weights)
        if t > 0:
            _times_matrix(alpha[t - 1], factors, inflow[t])
            for j in range(size):
                weights[j] *= inflow[t, j]
        total = weights.sum()
        if total == 0.0:
            return -math.inf, exact
        scale = 1.0 / total
        for j in range(size):
            alpha[t, j] = weights[j] * scale
            if 0.0 < alpha[t, j] < SMALLEST:
                exact = False
        if not exact:
            return math.nan, False
        log_z += peak + math.log(total)
    return log_z, True


@kernel
def _forward_in_logs(
    emissions: Floats, pairs: Floats, start: Floats, end: Floats, log_alpha: Floats
) -> float:
    size = len(start)
    scores = np.empty(size)
    arriving = np.empty(size)
    scratch = np.empty(size)
    log_z = 0.0
    for t in range(len(emissions)):
        _step_scores(emissions, t, start, end, scores)
        if t > 0:
            for j in range(size):
                for i in range(size):
                    arriving[i] = log_alpha[t - 1, i] + pairs[i, j]
                scores[j] += _softmax(arriving, scratch)
        # Renormalising keeps the precision of a short sentence in a long one.
        total = _softmax(scores, scratch)
        if total == -math.inf:
            return total
        for j in range(size):
            log_alpha[t, j] = scores[j] - total
        log_z += total
    return log_z


@kernel
def forward(
    emissions: Floats, offsets: Ints, pairs: Floats, start: Floats, end: Floats
) -> tuple[Floats, Floats, Floats, Floats, Bools]:
    """Return log Z of each sentence, and what `backward` needs.

    `alpha[t]` (N, K) is the distribution of tag t given the rows up to t, or its logarithm where
    `in_logs` (a flag a sentence) is set. `inflow[t]` is `alpha[t - 1] @ factors`.
    """
    count = len(offsets) - 1
    log_z = np.zeros(count)
    in_logs = np.zeros(count, np.bool_)
    alpha = np.empty(emissions.shape)
    inflow = np.empty(emissions.shape)
    factors = np.empty(pairs.shape)
    peak, can_scale = _exponentiate(pairs.reshape(-1), factors.reshape(-1))
    for s in range(count):
        low, high = offsets[s], offsets[s + 1]
        rows = emissions[low:high]
        exact = False
        if can_scale:
            total, exact = _forward_scaled(
                rows, factors, start, end, alpha[low:high], inflow[low:high]
            )
            log_z[s] = total + peak * max(high - low - 1, 0)
        if not exact:
            in_logs[s] = True
            log_z[s] = _forward_in_logs(rows, pairs, start, end, alpha[low:high])
    return log_z, alpha, inflow, factors, in_logs


@kernel
def _backward_scaled(
    alpha: Floats, inflow: Floats, reverse: Floats, weight: float, tokens: Floats, ratios: Floats
) -> None:
    """Write the marginals, and ratios: P(i, j at t) = alpha[t, i] factors[i, j] ratios[t, j]."""
    last, size = len(alpha) - 1, alpha.shape[1]
    for j in range(size):
        tokens[last, j] = weight * alpha[last, j]
    for t in range(last - 1, -1, -1):
        for j in range(size):
            ratios[t, j] = tokens[t + 1, j] / inflow[t + 1, j] if inflow[t + 1, j] != 0.0 else 0.0
        _times_matrix(ratios[t], reverse, tokens[t])
        for i in range(size):
            tokens[t, i] *= alpha[t, i]


@kernel
def _add_outer_products(left: Floats, right: Floats, out: Floats) -> None:
    """out += left.T @ right, for (T, K) inputs, four rows at a time."""
    length, size = left.shape
    whole = length - length % 4
    for t in range(0, whole, 4):
        for i in range(size):
            a, b, c, d = left[t, i], left[t + 1, i], left[t + 2, i], left[t + 3, i]
            for j in range(size):
                out[i, j] += (
                    a * right[t, j]
                    + b * right[t + 1, j]
                    + c * right[t + 2, j]
                    + d * right[t + 3, j]
                )
    for t in range(whole, length):
        for i in range(size):
            a = left[t, i]
            for j in range(size):
                out[i, j] += a * right[t, j]


@kernel
def _backward_in_logs(
    log_alpha: Floats, pairs: Floats, weight: float, tokens: Floats, out: Floats, slots: Ints
) -> None:
    last, size = len(log_alpha) - 1, log_alpha.shape[1]
    arriving = np.empty(size)
    before = np.empty(size)  # P(the tag before is i | this tag is j)
    _softmax(log_alpha[last], tokens[last])
    for j in range(size):
        tokens[last, j] *= weight
    for t in range(last - 1, -1, -1):
        for j in range(size):
            for i in range(size):
                arriving[i] = log_alpha[t, i] + pairs[i, j]
            _softmax(arriving, before)
            for i in range(size):
                tokens[t, i] += before[i] * tokens[t + 1, j]
                out[slots[t], i, j] += before[i] * tokens[t + 1, j]


@kernel
def backward(
    log_z: Floats,
    alpha: Floats,
    inflow: Floats,
    factors: Floats,
    in_logs: Bools,
    offsets: Ints,
    pairs: Floats,
    weights: Floats,
    each_row: bool,
) -> tuple[Floats, Floats]:
    """Return token marginals (N, K) and pair marginals, times the weight of each sentence.

    Pair marginals are (N, K, K) with `each_row`, and otherwise summed to (1, K, K).
    """
    rows, size = alpha.shape
    tokens = np.zeros((rows, size))
    slots = np.arange(rows) if each_row else np.zeros(rows, np.int64)
    scaled = np.zeros((rows if each_row else 1, size, size))  # still to be multiplied by factors
    out = np.zeros(scaled.shape)
    reverse = factors.T.copy()
    for s in range(len(log_z)):
        low, high = offsets[s], offsets[s + 1]
        if low == high or log_z[s] == -math.inf:
            continue
        if in_logs[s]:
            _backward_in_logs(
                alpha[low:high], pairs, weights[s], tokens[low:high], out, slots[low:high]
            )
            continue
        ratios = np.empty((high - low - 1, size))
        _backward_scaled(
            alpha[low:high], inflow[low:high], reverse, weights[s], tokens[low:high], ratios
        )
        if each_row:
            for t in range(low, high - 1):
                _add_outer_products(alpha[t : t + 1], ratios[t - low : t - low + 1], scaled[t])
        else:
            _add_outer_products(alpha[low : high - 1], ratios, scaled[0])
    for slot in range(len(out)):
        for i in range(size):
            for j in range(size):
                out[slot, i, j] += scaled[slot, i, j] * factors[i, j]
    return tokens, out


@kernel
def steps_back(
    log_z: Floats,
    alpha: Floats,
    inflow: Floats,
    factors: Floats,
    in_logs: Bools,
    offsets: Ints,
    pairs: Floats,
    tags: Ints,
    following: Ints,
) -> Floats:
    """(N,) P(tags[t] at row t | following[t + 1] at the next row); 1 at a sentence's last row."""
    out = np.ones(len(tags))
    arriving, before = np.empty(len(pairs)), np.empty(len(pairs))
    for s in range(len(log_z)):
        for t in range(offsets[s], offsets[s + 1] - 1):
            i, j = tags[t], following[t + 1]
            if log_z[s] == -math.inf:
                out[t] = 0.0
            elif in_logs[s]:
                for k in range(len(pairs)):
                    arriving[k] = alpha[t, k] + pairs[k, j]
                _softmax(arriving, before)
                out[t] = before[i]
            else:
                out[t] = alpha[t, i] * factors[i, j] / inflow[t + 1, j] if inflow[t + 1, j] else 0.0
    return out
