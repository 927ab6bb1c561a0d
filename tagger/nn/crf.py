"""A linear-chain CRF layer with pytorch-crf's interface, computed by the chain engine."""

import functools
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from tagger.arrays import Bools, Floats, Ints
from tagger.chain import Chain, Constraints, Transitions

REDUCTIONS = ("none", "sum", "mean", "token_mean")

P = ParamSpec("P")
R = TypeVar("R")


def _never_traced(method: Callable[P, R]) -> Callable[P, R]:
    """`torch.compiler.disable`, put off until it is needed: it takes seconds to import."""

    @functools.wraps(method)
    def wrapper(*arguments: P.args, **options: P.kwargs) -> R:
        call = method
        if torch.compiler.is_compiling():
            call = torch.compiler.disable(method)  # type: ignore[no-untyped-call]
        return call(*arguments, **options)

    return wrapper


class CRF(nn.Module):
    """A conditional random field over `num_tags` tags.

    Emissions are (length, batch, num_tags), or (batch, length, num_tags) with `batch_first`. Tags
    and masks have the first two of those dimensions. Positions that are masked out are skipped.

    `allowed_transitions` (from, to), `allowed_start` and `allowed_end` are boolean. A path that
    breaks them has probability 0. They are not part of the state dict.
    """

    def __init__(
        self,
        num_tags: int,
        batch_first: bool = False,
        *,
        allowed_transitions: ArrayLike | Tensor | None = None,
        allowed_start: ArrayLike | Tensor | None = None,
        allowed_end: ArrayLike | Tensor | None = None,
    ) -> None:
        if num_tags <= 0:
            raise ValueError(f"invalid number of tags: {num_tags}")
        super().__init__()
        self.num_tags = num_tags
        self.batch_first = batch_first
        self.start_transitions = nn.Parameter(torch.empty(num_tags))
        self.end_transitions = nn.Parameter(torch.empty(num_tags))
        self.transitions = nn.Parameter(torch.empty(num_tags, num_tags))
        allowed = Constraints(
            _allowed("allowed_transitions", allowed_transitions, (num_tags, num_tags)),
            _allowed("allowed_start", allowed_start, (num_tags,)),
            _allowed("allowed_end", allowed_end, (num_tags,)),
        )
        self._constraints = None if all(part.all() for part in allowed) else allowed
        self.reset_parameters()

    def reset_parameters(self) -> None:
        for scores in (self.start_transitions, self.end_transitions, self.transitions):
            nn.init.uniform_(scores, -0.1, 0.1)

    def extra_repr(self) -> str:
        return f"num_tags={self.num_tags}"

    @_never_traced
    def forward(
        self, emissions: Tensor, tags: Tensor, mask: Tensor | None = None, reduction: str = "sum"
    ) -> Tensor:
        """The log-likelihood of `tags`: (batch,) with reduction `none`, else a scalar.

        `sum` adds the sequences up, `mean` divides that by their number, and `token_mean` by the
        number of tokens.
        """
        padding = self._padding(emissions, tags, mask)
        if reduction not in REDUCTIONS:
            raise ValueError(f"invalid reduction: {reduction}")
        chain = self.chain(padding.strip(_array(emissions)), padding.offsets)
        path = padding.strip(_array(tags))
        request = _Request(chain, path, padding, reduction)
        return _LogLikelihood.apply(request, emissions, *self._scores())  # type: ignore[no-any-return, no-untyped-call]

    @_never_traced
    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> list[list[int]]:
        """The best tag sequence for each member of the batch."""
        padding = self._padding(emissions, None, mask)
        best = self.chain(padding.strip(_array(emissions)), padding.offsets).viterbi()
        if not np.isfinite(best.scores).all():
            raise ValueError("a sequence has no allowed path, or scores that are not finite")
        tags = best.tags.tolist()
        return [tags[low:high] for low, high in pairwise(padding.offsets.tolist())]

    @_never_traced
    def marginals(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """Each tag's probability, shaped like `emissions`; 0 where masked. It has no gradient."""
        padding = self._padding(emissions, None, mask)
        chain = self.chain(padding.strip(_array(emissions)), padding.offsets)
        return _tensor(padding.restore(chain.marginals()), emissions.dtype, emissions.device)

    def chain(self, emissions: Floats, offsets: Ints) -> Chain:
        """The chain of unpadded emissions (tokens, num_tags) under this layer's transitions."""
        transitions = Transitions(*(np.array(_array(s), np.float64) for s in self._scores()))
        if self._constraints is not None:
            transitions = transitions.within(self._constraints)
        return Chain(emissions, offsets, transitions)

    def _scores(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.transitions, self.start_transitions, self.end_transitions

    def _padding(self, emissions: Tensor, tags: Tensor | None, mask: Tensor | None) -> "_Padding":
        shape = tuple(emissions.shape)
        if len(shape) != 3:
            raise ValueError(f"emissions must have dimension of 3, got {len(shape)}")
        if shape[2] != self.num_tags:
            raise ValueError(
                f"expected last dimension of emissions is {self.num_tags}, got {shape[2]}"
            )
        for name, other in (("tags", tags), ("mask", mask)):
            if other is not None and other.shape != shape[:2]:
                raise ValueError(
                    f"the first two dimensions of emissions and {name} must match, "
                    f"got {shape[:2]} and {tuple(other.shape)}"
                )
        kept = np.ones(shape[:2], bool) if mask is None else _array(mask) != 0
        return _Padding(kept, self.batch_first)


class _Padding:
    """Moves between a padded batch and the engine's unpadded rows."""

    def __init__(self, kept: Bools, batch_first: bool) -> None:
        self._shape = kept.shape
        by_sentence = kept if batch_first else kept.T
        if not by_sentence[:, :1].all():
            raise ValueError("mask of the first timestep must all be on")
        self.offsets = np.zeros(len(by_sentence) + 1, np.int64)
        by_sentence.sum(axis=1).cumsum(out=self.offsets[1:])
        cells = np.arange(kept.size).reshape(kept.shape)
        self._cells = (cells if batch_first else cells.T)[by_sentence]

    def strip(self, padded: NDArray[Any]) -> NDArray[Any]:
        return padded.reshape(-1, *padded.shape[2:]).take(self._cells, axis=0)

    def restore(self, rows: Floats) -> Floats:
        padded = np.zeros((*self._shape, rows.shape[1]), rows.dtype)
        padded.reshape(-1, rows.shape[1])[self._cells] = rows
        return padded


class _Request(NamedTuple):
    chain: Chain
    path: Ints
    padding: _Padding
    reduction: str

    @property
    def divisor(self) -> int:
        return {"mean": len(self.chain), "token_mean": len(self.path)}.get(self.reduction, 1)


class _LogLikelihood(torch.autograd.Function):
    """Joins the engine to autograd. `inputs` are the tensors that the chain was made from."""

    @staticmethod
    def forward(ctx: Any, request: _Request, *inputs: Tensor) -> Tensor:
        ctx.request = request
        ctx.kinds = [(tensor.dtype, tensor.device) for tensor in inputs]
        values = request.chain.score(request.path) - request.chain.log_partition()
        if request.reduction != "none":
            values = np.asarray(values.sum() / request.divisor)
        emissions, transitions = inputs[:2]
        dtype = torch.promote_types(emissions.dtype, transitions.dtype)
        return _tensor(values, dtype, emissions.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        request: _Request = ctx.request
        weights = _array(upstream).astype(np.float64) / -request.divisor
        emissions, *transitions = request.chain.gradient(request.path, weights)
        emissions = emissions.astype(request.chain.emissions.dtype, copy=False)
        emissions = request.padding.restore(emissions)
        gradients = zip((emissions, *transitions), ctx.kinds, strict=True)
        return None, *(_tensor(gradient, *kind) for gradient, kind in gradients)


def _array(tensor: Tensor) -> NDArray[Any]:
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.float()
    return tensor.numpy(force=True)


def _tensor(values: Floats, dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.from_numpy(values).to(device, dtype)


def _allowed(name: str, given: ArrayLike | Tensor | None, shape: tuple[int, ...]) -> Bools:
    if given is None:
        return np.ones(shape, bool)
    allowed = np.array(_array(given) if isinstance(given, Tensor) else given)
    if allowed.shape != shape or allowed.dtype != bool:
        raise ValueError(
            f"{name} must be boolean with shape {shape}, got {allowed.dtype} {allowed.shape}"
        )
    return allowed
