"""Fine-tune a transformer."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tagger.arrays import Ints, offsets_of, rows_of
from tagger.config import Config
from tagger.decoding.restriction import Restriction
from tagger.errors import TaggerError
from tagger.features.batching import like_groups
from tagger.models.base import Parts
from tagger.models.transformer import TransformerModel, digest_of, encoder_in, parts_of
from tagger.nn.loss import summed_loss
from tagger.nn.transfer import carry_over
from tagger.nn.transformer import TransformerNetwork, runs_in_bf16, using_threads
from tagger.parallel import available_cores
from tagger.training.checkpoint import Arrays
from tagger.training.corpus import Corpus
from tagger.training.schedule import Schedule

_HEAD_RATE = 20  # relative: the head starts from nothing
_WEIGHT_DECAY = 0.01
_LONGEST_GRADIENT = 1.0  # of the mean loss a token
_LENGTH_JITTER = 0.02  # small, since a batch is padded


class Snapshot(NamedTuple):
    epoch: int
    weights: list[Tensor]  # those that are trained


class TransformerTrainer:
    def __init__(self, config: Config, corpus: Corpus, schedule: Schedule) -> None:
        self._seed, self._schedule, self._tagset = config.train.seed, schedule, corpus.card.tagset
        base = corpus.base
        self._cutter, pretrained = corpus.encoder or encoder_in(base.parts)  # type: ignore[union-attr]
        encoder = copy.deepcopy(pretrained)  # an audit starts from it several times
        with torch.random.fork_rng([]):
            torch.manual_seed(self._seed)
            self._network = TransformerNetwork(encoder, self._tagset, config.model.head == "crf")
        if base:
            carry_over(base.parts.weights, self._network, self._tagset.numbers_of(base.card.tagset))
        self._uses_bf16 = has_bf16() and runs_in_bf16(encoder)
        self._layers = _trained_layers(encoder, config.train.frozen_layers)
        tuned = [p for p in encoder.parameters() if p.requires_grad]
        head = [p for n, p in self._network.named_parameters() if not n.startswith("encoder.")]
        self._parameters = [*tuned, *head]
        groups = [{"params": tuned, "share": 1}, {"params": head, "share": _HEAD_RATE}]
        self._optimiser = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)
        self._restriction = Restriction(self._tagset)
        self._codes = self._restriction.encode(corpus.train)
        self._passages = self._cutter.passages(corpus.train)
        self._offsets = offsets_of(len(sentence.tokens) for sentence in corpus.train)
        self._firsts = offsets_of(passage.sentences for passage in self._passages)
        self.best: Snapshot | None = None
        self.source = digest_of(encoder)

    def run_epoch(self, epoch: int, advance: Callable[[int], object]) -> float:
        random = np.random.default_rng([self._seed, epoch])
        sizes = np.array([passage.pieces for passage in self._passages])
        groups = like_groups(sizes, self._schedule.steps_per_epoch, _LENGTH_JITTER, random)
        self._start_dropout()
        total = 0.0
        with torch.random.fork_rng([]), using_threads(available_cores()):
            torch.manual_seed(int(random.integers(2**62)))
            for step, group in enumerate(groups):
                loss, tokens = self._loss(group)
                torch.autograd.backward(loss / tokens)
                norm = nn.utils.clip_grad_norm_(self._parameters, _LONGEST_GRADIENT, foreach=True)
                self._schedule.require_finite(loss.item() + norm.item(), epoch)
                for own in self._optimiser.param_groups:
                    own["lr"] = own["share"] * self._schedule.rate(epoch, step, len(groups))
                self._optimiser.step()
                self._optimiser.zero_grad()
                total += loss.item()
                advance(tokens)
        return total / len(self._codes)

    def snapshot(self, epoch: int) -> Snapshot:
        return Snapshot(epoch, [parameter.detach().clone() for parameter in self._parameters])

    def model(self, snapshot: Snapshot) -> TransformerModel:
        return TransformerModel.of(self._tagset, self._cutter, self._network_of(snapshot))

    def parts(self, snapshot: Snapshot) -> Parts:
        return parts_of(self._cutter, self._network_of(snapshot))

    def state(self) -> Arrays:
        assert self.best
        arrays = {"best.epoch": np.asarray(self.best.epoch)}
        for n, (now, best) in enumerate(zip(self._parameters, self.best.weights, strict=True)):
            tensors = {"now": now.detach(), "best": best, **self._optimiser.state[now]}
            arrays |= {f"{n}.{name}": tensor.numpy() for name, tensor in tensors.items()}
        return arrays

    def restore(self, state: Arrays) -> None:
        best = []
        for n, parameter in enumerate(self._parameters):
            names = (key for key in state if key.startswith(f"{n}."))
            own = {key.partition(".")[2]: torch.from_numpy(state[key]) for key in names}
            parameter.data.copy_(own.pop("now"))
            best.append(own.pop("best"))
            self._optimiser.state[parameter] = own
        self.best = Snapshot(state["best.epoch"].item(), best)

    def _loss(self, group: Ints) -> tuple[Tensor, int]:
        """Summed over the tokens of these passages, and their number."""
        sentences = rows_of(self._firsts, group)
        codes = self._codes[rows_of(self._offsets, sentences)]
        offsets = offsets_of(np.diff(self._offsets)[sentences].tolist())
        with torch.autocast("cpu", torch.bfloat16, enabled=self._uses_bf16):
            scores = self._network([w for index in group for w in self._passages[index].windows])
        return summed_loss(scores, self._network.crf, self._restriction, codes, offsets), len(codes)

    def _start_dropout(self) -> None:
        """Only in the trained layers, and not on the attention weights, where it is slow."""
        self._network.eval()
        for module in self._layers.modules():
            if isinstance(module, nn.Dropout):
                module.p = self._schedule.dropout
                module.train()

    def _network_of(self, snapshot: Snapshot) -> TransformerNetwork:
        """It shares the frozen weights with the network in training."""
        same = {id(parameter): parameter for parameter in self._network.parameters()}
        for parameter, weights in zip(self._parameters, snapshot.weights, strict=True):
            same[id(parameter)] = nn.Parameter(weights)
        return copy.deepcopy(self._network, same)


def has_bf16() -> bool:
    """Other processors only emulate it, which is slower than float32."""
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def _trained_layers(encoder: Any, frozen: int | None) -> nn.Module:
    """Freezes the rest: the embeddings, and the lowest layers, which then need no backward pass."""
    count = getattr(encoder.config, "num_hidden_layers", None)
    lists = (m for m in encoder.modules() if isinstance(m, nn.ModuleList) and len(m) == count)
    stack = next(lists, None)  # there is none where the layers share their weights
    if frozen is not None and frozen > (most := len(stack or ())):
        raise TaggerError(f"train.frozen_layers can be at most {most} for this encoder.")
    trained = encoder if stack is None else stack[len(stack) // 3 if frozen is None else frozen :]
    encoder.requires_grad_(False)
    trained.requires_grad_(True)
    encoder.get_input_embeddings().requires_grad_(False)
    return trained
