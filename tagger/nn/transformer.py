"""A pretrained transformer under the same head as the BiLSTM."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from torch.utils.checkpoint import checkpoint

from tagger.arrays import Floats, offsets_of, rows_of
from tagger.features.pieces import Window
from tagger.nn.loss import crf_for
from tagger.tagset import TagSet

_BATCH = 1024  # pieces, with the padding; more would only leave the processor's cache
_PADDING = 64  # pieces that are cheaper to pad than to start another batch for
_KEPT = 4096  # in a larger training step, activations are computed again instead of kept
_HAS_ONEDNN = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
_NEVER = -30.0  # the log-probability of an empty group


class TransformerNetwork(nn.Module):
    def __init__(self, encoder: Any, tagset: TagSet, has_crf: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.output = nn.Linear(encoder.config.hidden_size, len(tagset))
        self.crf = crf_for(tagset) if has_crf else None

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """The scores (tokens, tags)."""
        return outputs(self.encoder, self.output, windows)


class Regrouping(nn.Module):
    """From the logits of some classes, the log-probabilities of groups of them."""

    def __init__(self, members: Floats) -> None:
        """`members` (classes, groups) is 1 where a class is in a group."""
        super().__init__()
        self._members = torch.from_numpy(members).float()

    def forward(self, logits: Tensor) -> Tensor:
        return (logits.softmax(1) @ self._members).log().clamp(min=_NEVER)


class _OneDnnProducts(TorchFunctionMode):
    """Linear layers in oneDNN: on AMD with AVX-512, torch's default, MKL, has half its speed."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is functional.linear and not kwargs and _HAS_ONEDNN:
            return func(args[0].to_mkldnn(), *args[1:]).to_dense()
        return func(*args, **(kwargs or {}))


def outputs(encoder: Any, head: nn.Module, windows: Sequence[Window]) -> Tensor:
    """What the encoder and then the head give for each tagged token, in the windows' order."""
    batches = list(_batches(windows))
    is_large = torch.is_grad_enabled() and sum(len(w.pieces) for w in windows) > _KEPT

    def run(batch: list[int]) -> Tensor:
        states = _states(encoder, [windows[index] for index in batch])
        with torch.autocast("cpu", enabled=False):
            return head(states.float())  # type: ignore[no-any-return]

    parts = [checkpoint(run, b, use_reentrant=False) if is_large else run(b) for b in batches]
    rows = rows_of(offsets_of(len(w.tagged) for w in windows), np.concatenate(batches))
    return torch.cat(parts)[torch.from_numpy(rows.argsort())]


def scores(encoder: Any, head: nn.Module, windows: Sequence[Window], threads: int) -> Floats:
    """For tagging. In float32, since bf16's rounding would make tags depend on the batch."""
    with torch.inference_mode(), using_threads(threads), _OneDnnProducts():
        return outputs(encoder, head, windows).numpy()


@torch.inference_mode()
def sees_ahead(encoder: Any) -> bool:
    """Whether a piece's state depends on the later ones of its sentence."""
    one, other = (_states(encoder, [Window([5, 6, 7, last], [4], [1])]) for last in (8, 9))
    return not torch.allclose(one, other, rtol=0, atol=1e-7)


@torch.inference_mode()
def keeps_apart(encoder: Any, width: int) -> bool:
    """Whether a sentence has the same states alone and before another one."""
    pieces, end = [5 + place % 7 for place in range(width)], width - 2
    alone = _states(encoder, [Window(pieces[:end], [end], [0, end - 1])])
    try:
        followed = _states(encoder, [Window(pieces, [end, width], [0, end - 1])])
    except (RuntimeError, TypeError, ValueError, IndexError):  # it takes no such mask
        return False
    return torch.allclose(alone, followed, rtol=0, atol=1e-4 * alone.abs().max().item())


@torch.no_grad()
def runs_in_bf16(encoder: Any) -> bool:
    """The first DeBERTa does not: it masks with a number that only float32 can hold."""
    try:
        with torch.autocast("cpu", torch.bfloat16):
            _states(encoder, [Window([5, 6, 7, 8], [4], [1])])
    except RuntimeError:
        return False
    return True


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _batches(windows: Sequence[Window]) -> Iterator[list[int]]:
    """Indices of windows of like length."""
    batch: list[int] = []
    width = padding = 0
    for index in sorted(range(len(windows)), key=lambda i: -len(windows[i].pieces)):
        length = len(windows[index].pieces)
        padding += width - length
        if batch and (padding > _PADDING or (len(batch) + 1) * width > _BATCH):
            yield batch
            batch = []
        if not batch:
            width, padding = length, 0
        batch.append(index)
    yield batch


def _states(encoder: Any, windows: Sequence[Window]) -> Tensor:
    """(tagged tokens, size). The first window is the longest."""
    width = len(windows[0].pieces)
    pieces = np.full((len(windows), width), getattr(encoder.config, "pad_token_id", 0) or 0)
    sentences = np.empty_like(pieces)  # padding counts as one after the last
    for row, window in enumerate(windows):
        pieces[row, : len(window.pieces)] = window.pieces
        sentences[row] = np.searchsorted(window.ends, np.arange(width), "right")
    if all(len(window.ends) == 1 for window in windows):
        mask = (sentences == 0).astype(np.int64)
    else:  # (windows, heads, from, to), added to the attention scores
        is_later = sentences[:, None, :, None] < sentences[:, None, None, :]
        mask = is_later * np.float32(-1e30)
    states: Tensor = encoder(
        input_ids=torch.from_numpy(pieces), attention_mask=torch.from_numpy(mask)
    )[0]
    places = [row * width + place for row, w in enumerate(windows) for place in w.tagged]
    return states.flatten(0, 1)[places]
