"""The recurrence kernels against torch's LSTM."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from torch.func import functional_call

from tagger.arrays import offsets_of
from tagger.nn.bilstm import BiLSTM


def reference(ours, inputs, offsets):
    """nn.LSTM with our parameters, one sentence at a time."""
    lstm = torch.nn.LSTM(inputs.shape[1], ours.recurrent.shape[2], bidirectional=True)
    weights = {}
    for direction, suffix in enumerate(["l0", "l0_reverse"]):
        weights[f"weight_ih_{suffix}"] = ours.project.weight.chunk(2)[direction]
        weights[f"bias_ih_{suffix}"] = ours.project.bias.chunk(2)[direction]
        weights[f"weight_hh_{suffix}"] = ours.recurrent[direction]
        weights[f"bias_hh_{suffix}"] = torch.zeros(len(ours.recurrent[direction]))
    sentences = [inputs[low:high] for low, high in pairwise(offsets) if low < high]
    return torch.cat([functional_call(lstm, weights, sentence)[0] for sentence in sentences])


@pytest.mark.parametrize("units", [1, 7, 16, 96])
@pytest.mark.parametrize("lengths", [[1], [5, 0, 9, 1], [300], list(range(45))])
@pytest.mark.parametrize("scale", [1, 20])
def test_states_and_gradients(units, lengths, scale):
    torch.manual_seed(units)
    ours, offsets = BiLSTM(10, units), offsets_of(lengths)
    forms = (scale * torch.randn(12, 10)).requires_grad_()
    ids = np.random.default_rng(0).integers(12, size=sum(lengths))
    states = [ours(ours.project(forms), ids, offsets), reference(ours, forms[ids], offsets)]
    torch.testing.assert_close(*states, atol=3e-5, rtol=1e-4)
    upstream = torch.randn_like(states[0])
    gradients = (torch.autograd.grad(s, [forms, *ours.parameters()], upstream) for s in states)
    for found, expected in zip(*gradients, strict=True):
        torch.testing.assert_close(found, expected, atol=2e-4 * expected.abs().max() + 1e-6, rtol=0)
