"""A bidirectional LSTM over unpadded sentences, computed by the recurrence kernels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from tagger.arrays import Ints, longest_first
from tagger.recurrence import lstm
from tagger.recurrence.product import pack


class BiLSTM(nn.Module):
    """`nn.LSTM(bidirectional=True)` in two halves, so that the first runs once a distinct word."""

    def __init__(self, input_size: int, units: int) -> None:
        super().__init__()
        self.project = nn.Linear(input_size, 2 * 4 * units)
        self.recurrent = nn.Parameter(torch.empty(2, 4 * units, units))
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -(units**-0.5), units**-0.5)

    def forward(self, projected: Tensor, ids: Ints, offsets: Ints) -> Tensor:
        """States (tokens, 2 * units), where token `t` has the row `ids[t]` of `projected`."""
        return _Recurrence.apply(projected, self.recurrent, ids, offsets)  # type: ignore[no-any-return, no-untyped-call]


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, projected: Tensor, recurrent: Tensor, ids: Ints, offsets: Ints) -> Tensor:
        inputs, matrices = projected.contiguous().numpy(force=True), recurrent.numpy(force=True)
        units = matrices.shape[2]
        order = longest_first(offsets)
        states = np.empty((len(ids), 2 * units), np.float32)
        traces = np.empty((2, len(ids) if any(ctx.needs_input_grad) else 0, 6 * units), np.float32)
        for direction in (0, 1):
            weights = pack(matrices[direction].T)
            lstm.forward(inputs, ids, offsets, order, weights, direction, states, traces[direction])
        ctx.saved = (inputs.shape, matrices, ids, offsets, order, traces)
        return torch.from_numpy(states)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        shape, matrices, ids, offsets, order, traces = ctx.saved
        d_states = upstream.contiguous().numpy()
        d_inputs = np.zeros(shape, np.float32)
        d_recurrent = torch.empty(matrices.shape)
        for direction, trace in enumerate(traces):
            weights = pack(matrices[direction])
            d_gates = lstm.backward(
                d_states, ids, offsets, order, weights, direction, trace, d_inputs
            )
            previous_states = torch.from_numpy(trace[:, -matrices.shape[2] :])
            torch.mm(torch.from_numpy(d_gates).T, previous_states, out=d_recurrent[direction])
        return torch.from_numpy(d_inputs), d_recurrent, None, None
