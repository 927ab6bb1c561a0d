"""One direction of an LSTM, and its gradient. No padding is ever read.

Shapes: N tokens, U distinct inputs, H units. Gates are in torch's order: input, forget, cell,
output. The input's part of the gates is computed beforehand, once for each distinct input:
token `t` has `inputs[ids[t]]`. Arrays that both directions share have a block of columns for each.
"""

import numpy as np

from tagger.arrays import Floats, Ints
from tagger.compiled import kernel
from tagger.recurrence.lanes import WIDTH, prefetch
from tagger.recurrence.product import ROWS, add_matrix_product, scratch

GROUP = 3 * ROWS  # sentences that step together; more would fall out of the cache

F = np.float32


@kernel
def tanh(x: np.float32) -> np.float32:
    """A minimax rational fit, good to float32 rounding. Unlike libm's, it vectorises."""
    x = F(8) if x > F(8) else x
    x = F(-8) if x < F(-8) else x
    z = x * x
    above = (((F(1.50616522e-8) * z + F(2.17731359e-5)) * z + F(3.56414954e-3)) * z) + F(
        0.134381856
    )
    below = (((F(8.45359862e-7) * z + F(3.39916857e-4)) * z + F(2.61359907e-2)) * z) + F(
        0.467715064
    )
    return x * (above * z + F(1)) / (below * z + F(1))


@kernel
def _sigmoid(x: np.float32) -> np.float32:
    return F(0.5) * tanh(F(0.5) * x) + F(0.5)


@kernel
def _copy(source: Floats, out: Floats) -> None:
    """out[:] = the start of source, several times faster than a slice assignment."""
    for j in range(min(len(source), len(out))):
        out[j] = source[j]


@kernel
def _add(source: Floats, out: Floats) -> None:
    for j in range(len(out)):
        out[j] += source[j]


@kernel
def _row(offsets: Ints, sentence: int, step: int, direction: int) -> int:
    row: int = offsets[sentence + 1] - 1 - step if direction else offsets[sentence] + step
    return row


@kernel
def _still_running(offsets: Ints, group: Ints, step: int) -> int:
    """How many sentences of a group, longest first, have a token at this step."""
    count = len(group)
    while count and offsets[group[count - 1] + 1] - offsets[group[count - 1]] <= step:
        count -= 1
    return count


@kernel
def _activate(gates: Floats, cell: Floats, state: Floats) -> None:
    """Turn one token's gate inputs into gate values, and move its cell and state on."""
    units = len(cell)
    i, f = gates[:units], gates[units : 2 * units]
    g, o = gates[2 * units : 3 * units], gates[3 * units : 4 * units]
    for j in range(2 * units):
        gates[j] = _sigmoid(gates[j])
    for j in range(units):
        g[j] = tanh(g[j])
        o[j] = _sigmoid(o[j])
    for j in range(units):
        cell[j] = f[j] * cell[j] + i[j] * g[j]
        state[j] = o[j] * tanh(cell[j])


@kernel
def forward(
    inputs: Floats,
    ids: Ints,
    offsets: Ints,
    order: Ints,
    weights: Floats,
    direction: int,
    states: Floats,
    trace: Floats,
) -> None:
    """Run forwards (direction 0) or backwards (1), and write this direction's half of `states`.

    inputs: (U, 2 * 4H). order: the sentences, longest first. weights: the packed (H, 4H) matrix.
    states: (N, 2H). trace: (N, 6H) gates, cell and previous state for `backward`, or no rows.
    """
    units = states.shape[1] // 2
    for first in range(0, len(order), GROUP):
        group = order[first : first + GROUP]
        state, gates = scratch(len(group), units), scratch(len(group), 4 * units)
        cell = np.zeros((len(group), units), F)
        for step in range(offsets[group[0] + 1] - offsets[group[0]]):
            running = _still_running(offsets, group, step)
            for s in range(running):
                row = _row(offsets, group[s], step, direction)
                _copy(inputs[ids[row], direction * 4 * units :], gates[s, : 4 * units])
            if step:
                add_matrix_product(state, running, weights, gates)
            for s in range(running):
                row = _row(offsets, group[s], step, direction)
                # The next input comes from memory while this token's gates are computed.
                coming = ids[min(max(row + 1 - 2 * direction, 0), len(ids) - 1)]
                for column in range(0, 4 * units, WIDTH):
                    prefetch(inputs, coming, direction * 4 * units + column)
                if len(trace):
                    _copy(state[s], trace[row, 5 * units :])
                _activate(gates[s], cell[s], state[s])
                _copy(state[s, :units], states[row, direction * units :])
                if len(trace):
                    _copy(gates[s, : 4 * units], trace[row])
                    _copy(cell[s], trace[row, 4 * units :])


@kernel
def _differentiate(
    trace: Floats, cell_before: Floats, d_state: Floats, d_cell: Floats, d_gates: Floats
) -> None:
    """Write one token's gradient at the gate inputs, and carry `d_cell` a step back."""
    units = len(d_cell)
    i, f, g = trace[:units], trace[units : 2 * units], trace[2 * units : 3 * units]
    o, cell = trace[3 * units : 4 * units], trace[4 * units : 5 * units]
    d_i, d_f = d_gates[:units], d_gates[units : 2 * units]
    d_g, d_o = d_gates[2 * units : 3 * units], d_gates[3 * units : 4 * units]
    # Short loops, because LLVM gives up vectorising one that touches many arrays.
    for j in range(units):
        squashed = tanh(cell[j])
        d_o[j] = d_state[j] * squashed * o[j] * (F(1) - o[j])
        d_cell[j] += d_state[j] * o[j] * (F(1) - squashed * squashed)
    for j in range(units):
        d_i[j] = d_cell[j] * g[j] * i[j] * (F(1) - i[j])
        d_g[j] = d_cell[j] * i[j] * (F(1) - g[j] * g[j])
    for j in range(units):
        d_f[j] = d_cell[j] * cell_before[j] * f[j] * (F(1) - f[j])
        d_cell[j] *= f[j]


@kernel
def backward(
    d_states: Floats,
    ids: Ints,
    offsets: Ints,
    order: Ints,
    weights: Floats,
    direction: int,
    trace: Floats,
    d_inputs: Floats,
) -> Floats:
    """Add to this direction's half of `d_inputs`, and return the gradient at the gates (N, 4H).

    weights: the packed (4H, H) matrix. The other arguments are as in `forward`.
    """
    units = d_states.shape[1] // 2
    out = np.empty((len(ids), 4 * units), F)
    no_cell = np.zeros(units, F)
    for first in range(0, len(order), GROUP):
        group = order[first : first + GROUP]
        d_state, d_gates = scratch(len(group), units), scratch(len(group), 4 * units)
        d_cell = np.zeros((len(group), units), F)
        for step in range(offsets[group[0] + 1] - offsets[group[0]] - 1, -1, -1):
            running = _still_running(offsets, group, step)
            for s in range(running):
                row = _row(offsets, group[s], step, direction)
                before = _row(offsets, group[s], step - 1, direction)
                cell_before = trace[before, 4 * units :] if step else no_cell
                _add(d_states[row, direction * units :], d_state[s, :units])
                _differentiate(trace[row], cell_before, d_state[s], d_cell[s], d_gates[s])
                _copy(d_gates[s], out[row])
                _add(out[row], d_inputs[ids[row], direction * 4 * units :][: 4 * units])
                _copy(no_cell, d_state[s])
            if step:
                add_matrix_product(d_gates, running, weights, d_state)
    return out


@kernel
def scores(
    inputs: Floats,
    ids: Ints,
    offsets: Ints,
    order: Ints,
    forwards: Floats,
    backwards: Floats,
    output: Floats,
    bias: Floats,
) -> Floats:
    """Both directions, then the packed (2H, K) output layer: the (N, K) scores of the tags."""
    out = np.empty((len(ids), len(bias)), F)
    no_trace = np.empty((0, 0), F)
    block = scratch(GROUP, len(bias))
    # A group at a time, so that its states never leave the cache.
    for first in range(0, len(order), GROUP):
        rows, own_offsets = _gathered(offsets, order[first : first + GROUP])
        own_ids, own_order = ids[rows], np.arange(len(own_offsets) - 1)
        states = np.empty((len(rows) + ROWS, inputs.shape[1] // 4), F)
        states[len(rows) :] = 0  # the product reads whole tiles
        for direction, weights in enumerate((forwards, backwards)):
            forward(inputs, own_ids, own_offsets, own_order, weights, direction, states, no_trace)
        for low in range(0, len(rows), GROUP):
            count = min(GROUP, len(rows) - low)
            for row in range(count):
                _copy(bias, block[row])
            add_matrix_product(states[low:], count, output, block)
            for row in range(count):
                _copy(block[row], out[rows[low + row]])
    return out


@kernel
def _gathered(offsets: Ints, group: Ints) -> tuple[Ints, Ints]:
    """The rows of these sentences, and the offsets that cut those rows up."""
    cuts = np.zeros(len(group) + 1, np.int64)
    for s in range(len(group)):
        cuts[s + 1] = cuts[s] + offsets[group[s] + 1] - offsets[group[s]]
    rows = np.empty(cuts[-1], np.int64)
    for s in range(len(group)):
        for row in range(cuts[s], cuts[s + 1]):
            rows[row] = offsets[group[s]] + row - cuts[s]
    return rows, cuts
