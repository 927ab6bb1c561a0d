"""The training loss, which the chain engine computes, as a step that autograd can follow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from tagger.arrays import Floats, Ints
from tagger.decoding.restriction import Restriction
from tagger.nn.crf import CRF


def summed_loss(
    scores: Tensor, crf: CRF | None, restriction: Restriction, codes: Ints, offsets: Ints
) -> Tensor:
    """-log P(the known tags), for unpadded scores (tokens, tags). Without a CRF, a softmax's."""
    emissions = scores.numpy(force=True)
    if crf is None:
        losses, gradient = restriction.token_loss(emissions, codes)
        inputs: tuple[Tensor, ...] = (scores,)
    else:
        losses, gradient = restriction.loss(crf.chain(emissions, offsets), codes)
        inputs = (scores, crf.transitions, crf.start_transitions, crf.end_transitions)
    return _Computed.apply(losses.sum(), gradient, *inputs)  # type: ignore[no-any-return, no-untyped-call]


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
