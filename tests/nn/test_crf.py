"""The CRF layer against pytorch-crf, and against enumeration where that has no answer."""

import copy
import pickle
from itertools import pairwise, product

import pytest
import torch
import torchcrf

from tagger import CRF

pytestmark = pytest.mark.filterwarnings("ignore:where received a uint8")


def pair_and_batch(batch_first, dtype=torch.float64, tags=5, lengths=(7, 1, 4, 7)):
    torch.manual_seed(0)
    theirs = torchcrf.CRF(tags, batch_first).to(dtype)
    for parameter in theirs.parameters():
        torch.nn.init.normal_(parameter)
    ours = CRF(tags, batch_first).to(dtype)
    ours.load_state_dict(theirs.state_dict())
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    mask = mask if batch_first else mask.T
    emissions = torch.randn(*mask.shape, tags, dtype=dtype, requires_grad=True)
    return ours, theirs, emissions, torch.randint(tags, mask.shape), mask


@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize("reduction", ["none", "sum", "mean", "token_mean"])
@pytest.mark.parametrize("mask_type", [None, torch.bool, torch.uint8])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_value_gradient_and_path(batch_first, reduction, mask_type, dtype):
    ours, theirs, emissions, tags, mask = pair_and_batch(batch_first, dtype)
    mask = mask.to(mask_type) if mask_type else None
    values = [crf(emissions, tags, mask, reduction) for crf in (ours, theirs)]
    torch.testing.assert_close(*values)
    upstream = torch.randn_like(values[0])
    gradients = [
        torch.autograd.grad(value, [emissions, *crf.parameters()], upstream)
        for value, crf in zip(values, (ours, theirs), strict=True)
    ]
    torch.testing.assert_close(*gradients)
    assert ours.decode(emissions, mask) == theirs.decode(emissions, mask)


@pytest.mark.parametrize(("tags", "lengths"), [(200, (30, 12)), (17, (2000,)), (1, (3, 2))])
def test_large_shapes(tags, lengths):
    ours, theirs, emissions, gold, mask = pair_and_batch(True, tags=tags, lengths=lengths)
    torch.testing.assert_close(ours(emissions, gold, mask), theirs(emissions, gold, mask))
    for scale in (0.1, 1, 10):
        assert ours.decode(scale * emissions, mask) == theirs.decode(scale * emissions, mask)


def test_the_same_seed_state_dict_and_repr():
    layers = []
    for kind in (CRF, torchcrf.CRF):
        torch.manual_seed(3)
        layers.append(kind(4))
    assert repr(layers[0]) == repr(layers[1])
    assert list(layers[0].state_dict()) == list(layers[1].state_dict())
    torch.testing.assert_close(*(layer.state_dict() for layer in layers))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda kind: kind(0),
        lambda kind: kind(3)(torch.zeros(2, 3), torch.zeros(2, 3).long()),
        lambda kind: kind(3)(torch.zeros(2, 2, 4), torch.zeros(2, 2).long()),
        lambda kind: kind(3)(torch.zeros(2, 2, 3), torch.zeros(2, 1).long()),
        lambda kind: kind(3)(torch.zeros(2, 2, 3), torch.zeros(2, 2).long(), reduction="max"),
        lambda kind: kind(3).decode(torch.zeros(2, 2, 3), torch.ones(2, 1).bool()),
        lambda kind: kind(3).decode(torch.zeros(2, 2, 3), torch.tensor([[1, 0], [1, 1]]).bool()),
        lambda kind: kind(3, True).decode(torch.zeros(2, 2, 3), torch.tensor([[1, 1], [0, 1]]) > 0),
    ],
)
def test_bad_arguments_get_the_same_message(misuse):
    messages = []
    for kind in (CRF, torchcrf.CRF):
        with pytest.raises(ValueError) as error:
            misuse(kind)
        messages.append(str(error.value))
    assert messages[0] == messages[1]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_is_computed_in_full_and_then_rounded(dtype):
    ours, theirs, emissions, tags, mask = pair_and_batch(True, dtype)
    value = ours(emissions, tags, mask)
    value.backward()
    wide = emissions.detach().double().requires_grad_()
    expected = theirs.double()(wide, tags, mask)
    expected.backward()
    torch.testing.assert_close(value, expected.to(dtype))
    torch.testing.assert_close(emissions.grad, wide.grad.to(dtype))
    assert ours.transitions.grad.dtype == ours.marginals(emissions).dtype == dtype
    assert ours.decode(emissions, mask) == theirs.decode(wide, mask)


def test_half_precision_emissions_under_autocast():
    ours, theirs, emissions, tags, mask = pair_and_batch(True, torch.float32)
    with torch.autocast("cpu"):
        torch.testing.assert_close(
            *(c(emissions.bfloat16(), tags, mask) for c in (ours, theirs)), rtol=1e-2, atol=0
        )


@pytest.mark.parametrize("batch_first", [True, False])
def test_marginals_are_the_gradient_of_log_z(batch_first):
    ours, theirs, emissions, tags, mask = pair_and_batch(batch_first)
    (gradient,) = torch.autograd.grad(theirs(emissions, tags, mask), emissions)
    observed = torch.nn.functional.one_hot(tags, 5) * mask[..., None]
    torch.testing.assert_close(ours.marginals(emissions, mask), observed - gradient)


@pytest.mark.parametrize("scale", [1, 1000])
def test_constraints_against_enumeration(scale):
    allowed = torch.tensor([[1, 1, 0], [0, 0, 1], [1, 1, 1]]).bool()
    start, end = [True, True, False], [True, False, True]
    crf = CRF(3, True, allowed_transitions=allowed, allowed_start=start, allowed_end=end).double()
    assert list(crf.state_dict()) == list(CRF(3).state_dict())
    legal = [
        path
        for path in product(range(3), repeat=4)
        if start[path[0]] and end[path[-1]] and all(allowed[pair] for pair in pairwise(path))
    ]
    for seed in range(len(legal)):
        torch.manual_seed(seed)
        emissions = (scale * torch.randn(1, 4, 3, dtype=torch.float64)).requires_grad_()
        scores = torch.stack(
            [
                emissions[0, range(4), path].sum()
                + crf.transitions[path[:-1], path[1:]].sum()
                + crf.start_transitions[path[0]]
                + crf.end_transitions[path[-1]]
                for path in legal
            ]
        )
        values = [crf(emissions, torch.tensor([legal[seed]])), scores.log_softmax(0)[seed]]
        torch.testing.assert_close(*values)
        inputs = [emissions, *crf.parameters()]
        torch.testing.assert_close(*(torch.autograd.grad(value, inputs) for value in values))
        assert crf.decode(emissions) == [list(legal[scores.argmax()])]
    assert crf(emissions, torch.tensor([[0, 2, 2, 2]])) == -torch.inf
    for clone in (copy.deepcopy(crf), pickle.loads(pickle.dumps(crf))):
        assert clone.decode(emissions) == crf.decode(emissions)


def test_what_is_masked_is_never_read():
    ours, _, emissions, tags, mask = pair_and_batch(True)
    mask[0, 2] = False
    spoilt = emissions.masked_fill(~mask[..., None], torch.nan)
    values = ours(spoilt, tags.masked_fill(~mask, -100), mask, "none")
    torch.testing.assert_close(values[0], ours(emissions[:1, mask[0]], tags[:1, mask[0]]))
    assert values.isfinite().all()


def test_inside_a_compiled_model():
    ours, theirs, emissions, tags, mask = pair_and_batch(True)
    compiled = torch.compile(
        lambda e: (ours(2 * e, tags, mask), ours.decode(e, mask)), backend="eager"
    )
    (value, paths), expected = compiled(emissions), theirs(2 * emissions, tags, mask)
    torch.testing.assert_close(*(torch.autograd.grad(v, emissions) for v in (value, expected)))
    assert paths == theirs.decode(emissions, mask)


def test_no_answer_is_made_up():
    with pytest.raises(IndexError):
        CRF(2)(torch.zeros(1, 1, 2), torch.tensor([[2]]))
    with pytest.raises(ValueError, match="no allowed path"):
        CRF(2, allowed_start=[False, False]).decode(torch.zeros(1, 1, 2))
    with pytest.raises(ValueError, match="not finite"):
        CRF(2).decode(torch.tensor([[[0, torch.nan]]]))
    with pytest.raises(ValueError, match="allowed_transitions must be boolean"):
        CRF(2, allowed_transitions=[(0, 1), (1, 0)])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_tensors_on_another_device():
    ours, theirs, *batch = pair_and_batch(True)
    emissions, tags, mask = (tensor.cuda() for tensor in batch)
    values = [crf.cuda()(emissions, tags, mask) for crf in (ours, theirs)]
    torch.testing.assert_close(*values)
    torch.testing.assert_close(*(torch.autograd.grad(value, emissions) for value in values))
