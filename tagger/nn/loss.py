"""The head of a network, and its loss: the chain engine computes that, and autograd follows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from tagger.arrays import Floats, Ints
from tagger.chain import Chain, Counts
from tagger.decoding.restriction import Restriction
from tagger.nn.crf import CRF
from tagger.tagset import TagSet

_TAUGHT = 0.5  # the share of the loss that follows a teacher
_TEMPERATURE = 2.0


def crf_for(tagset: TagSet) -> CRF:
    pairs, start, end = tagset.allowed()
    return CRF(len(tagset), allowed_transitions=pairs, allowed_start=start, allowed_end=end)


def summed_loss(
    scores: Tensor,
    crf: CRF | None,
    restriction: Restriction,
    codes: Ints,
    offsets: Ints,
    teaching: Chain | None = None,
) -> Tensor:
    """-log P(the known tags), for unpadded scores (tokens, tags). Without a CRF, a softmax's.

    With a teacher's chain, a share of it is the cross-entropy to that chain instead.
    """
    emissions = scores.numpy(force=True)
    if crf is None:
        chain = Chain.of_lone_tokens(emissions)
        losses, gradient = restriction.token_loss(chain, codes)
        inputs: tuple[Tensor, ...] = (scores,)
    else:
        chain = crf.chain(emissions, offsets)
        losses, gradient = restriction.loss(chain, codes)
        inputs = (scores, crf.transitions, crf.start_transitions, crf.end_transitions)
    value = losses.sum()
    if teaching is not None:
        # A temperature brings out the teacher's doubts. Its square keeps the gradient's size.
        counts = teaching.tempered(_TEMPERATURE).expected_counts()
        soft, slopes = chain.tempered(_TEMPERATURE).cross_entropy(counts)
        value = (1 - _TAUGHT) * value + _TAUGHT * _TEMPERATURE**2 * soft
        pairs = zip(gradient, slopes, strict=True)
        gradient = Counts(*((1 - _TAUGHT) * a + _TAUGHT * _TEMPERATURE * b for a, b in pairs))
    return _Computed.apply(value, gradient, *inputs)  # type: ignore[no-any-return, no-untyped-call]


class _Computed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, value: float, gradient: Sequence[Floats], *inputs: Tensor) -> Tensor:
        ctx.gradient = gradient[: len(inputs)]
        return torch.tensor(value)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        parts = (part.astype(np.float32) * upstream.item() for part in ctx.gradient)
        return None, None, *map(torch.from_numpy, parts)
