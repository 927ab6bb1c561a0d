import numpy as np
import torch

from tagger.training.adam import RowAdam


def follow(momentum, decay, chosen_rows):
    """Our weights and average beside those of torch's dense AdamW."""
    random = np.random.default_rng(0)
    weights = random.normal(size=(5, 9)).astype(np.float32)
    parameter = torch.tensor(weights, requires_grad=True)
    ours = RowAdam(weights, momentum, decay, averaging=3.0)
    theirs = torch.optim.AdamW([parameter], 0.01, (momentum, 0.98), weight_decay=decay)
    average = 0
    for step in range(1, 41):
        rows = chosen_rows(random)
        gradient = random.normal(size=(len(rows), 9)).astype(np.float32)
        ours.step(rows, gradient, scale=0.5, rate=0.01)
        parameter.grad = torch.zeros(5, 9)
        parameter.grad[rows] = 0.5 * torch.from_numpy(gradient)
        theirs.step()
        average += (step**3 - (step - 1) ** 3) / 40**3 * parameter.detach().numpy()
    np.testing.assert_allclose(weights, parameter.detach(), atol=1e-5)
    np.testing.assert_allclose(ours.average(), average, atol=1e-5)


def test_all_rows_equal_adamw():
    follow(0.9, 0.1, lambda _: np.arange(5))


def test_rows_that_sit_out_catch_up():
    follow(0.0, 0.0, lambda random: random.permutation(5)[:2])
