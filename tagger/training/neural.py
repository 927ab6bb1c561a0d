"""Train the neural model."""

import copy
import math
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from tagger.arrays import Floats, Ints
from tagger.config import Config
from tagger.decoding.restriction import Restriction
from tagger.features.batching import Batch, TrainingSet
from tagger.features.vocabulary import Vocabulary
from tagger.models.base import Parts
from tagger.models.neural import NeuralModel, vocabulary_of
from tagger.nn.export import word_graph, word_vectors
from tagger.nn.network import Network
from tagger.nn.transfer import carry_over, weights_of
from tagger.parallel import available_cores
from tagger.training import distributed
from tagger.training.adam import RowAdam
from tagger.training.checkpoint import Arrays
from tagger.training.corpus import Corpus
from tagger.training.holding_out import digest
from tagger.training.schedule import SHARDS, Schedule
from tagger.training.team import Team

_WEIGHT_DECAY = 0.1
_AVERAGING = 6.0  # the weights in the average are a seventh of the run old
_TABLE_RATE = 2.0  # relative: a row gets far fewer updates than a dense weight
_LONGEST_GRADIENT = 0.25  # of the mean loss a token

_ONLY_ROW = np.zeros(1, np.int64)

Shard = tuple[Ints, np.random.Generator]  # some sentences, and their own random numbers


class Gradient(NamedTuple):
    loss: float
    tokens: int
    dense: Floats  # (parameters,)
    rows: Ints
    table: Floats  # (rows, word_size)


class Averaged(NamedTuple):
    """The moving average of the weights after an epoch."""

    epoch: int
    dense: Floats
    table: Floats


class NeuralTrainer:
    def __init__(self, config: Config, corpus: Corpus, schedule: Schedule, team: Team) -> None:
        self._seed, self._schedule, self._tagset = config.train.seed, schedule, corpus.card.tagset
        base = corpus.base
        blank = Vocabulary({}, [], corpus.is_characters, corpus.pretrained, corpus.marker)
        known = vocabulary_of(base.parts) if base else blank
        sentences, restriction = corpus.train + corpus.unlabelled, Restriction(self._tagset)
        self._vocabulary = known.extended(sentences)
        codes, teaching = restriction.encode(sentences), corpus.teaching
        if teaching is not None:  # its best path stands in for the tags that are not known
            codes = restriction.completed(teaching, codes)
        self._data = TrainingSet(sentences, codes, self._vocabulary, teaching, schedule.reliance)
        with torch.random.fork_rng([]):
            torch.manual_seed(self._seed)
            self._network = Network(config.model, self._vocabulary, self._tagset)
        if base:
            rows, tags = self._vocabulary.rows_in(known), self._tagset.numbers_of(base.card.tagset)
            carry_over(base.parts.weights, self._network, tags, rows)
        self._blank = copy.deepcopy(self._network)
        self.best: Averaged | None = None
        self._parameters = list(self._network.parameters())
        # As views of one vector, all dense weights are a single row for the optimiser.
        dense = parameters_to_vector(self._parameters).detach()
        vector_to_parameters(dense, self._parameters)
        settings = (_WEIGHT_DECAY, _AVERAGING)
        self._optimisers = {
            "dense": RowAdam(dense.numpy()[None], 0.9, *settings),
            "table": RowAdam(self._network.table.numpy(), 0.0, *settings),
        }
        self.source = str(
            [t.rows.checksums.sum().item() for t in self._vocabulary.pretrained.tables]
        )
        if teaching is not None:
            self.source += digest(corpus.unlabelled) + str(zlib.crc32(codes.data))
        self._team = team
        self._shared_loss = distributed.shared_loss(self._network) if team.size > 1 else None

    def run_epoch(self, epoch: int, advance: Callable[[int], object]) -> float:
        random = np.random.default_rng([self._seed, epoch])
        data = self._data.with_swapped_mentions(self._schedule.swap_mentions, self._tagset, random)
        width = max(SHARDS, self._team.size)
        groups = data.groups(width * self._schedule.steps_per_epoch, random)
        shards = list(zip(groups, random.spawn(len(groups)), strict=True))
        loss, tokens = 0.0, 0
        with _workers() as pool:
            for low in range(0, len(shards), width):
                gradient = _summed(self._gradients(data, shards[low : low + width], pool))
                self._step(gradient, self._schedule.rate(epoch, low, len(shards)), epoch)
                loss, tokens = loss + gradient.loss, tokens + gradient.tokens
                advance(gradient.tokens)
        return loss / tokens

    def snapshot(self, epoch: int) -> Averaged:
        return Averaged(epoch, *(optimiser.average() for optimiser in self._optimisers.values()))

    def model(self, averaged: Averaged) -> NeuralModel:
        network = self._network_of(averaged)
        words = partial(word_vectors, network)
        return NeuralModel(self._tagset, self._vocabulary, weights_of(network), words)

    def parts(self, averaged: Averaged) -> Parts:
        network, vocabulary = self._network_of(averaged), self._vocabulary
        example = vocabulary.encode(vocabulary.example())
        tables, indices = vocabulary.pretrained.parts()
        return Parts(
            vocabulary.to_json() | ({"vectors": tables} if tables else {}),
            {**weights_of(network), **indices},
            word_graph(network, example),
            vocabulary.pretrained.file,
        )

    def state(self) -> Arrays:
        groups = {name: optimiser.state for name, optimiser in self._optimisers.items()}
        groups["best"] = self.best._asdict() if self.best else {}
        return {f"{g}.{k}": np.asarray(v) for g, own in groups.items() for k, v in own.items()}

    def restore(self, state: Arrays) -> None:
        for name, optimiser in self._optimisers.items():
            for key, array in optimiser.state.items():
                array[...] = state[f"{name}.{key}"]
        self.best = Averaged(state["best.epoch"].item(), state["best.dense"], state["best.table"])

    def _network_of(self, averaged: Averaged) -> Network:
        network = copy.deepcopy(self._blank)
        vector_to_parameters(torch.from_numpy(averaged.dense[0]), network.parameters())
        network.table = torch.from_numpy(averaged.table)
        return network

    def _gradients(
        self, data: TrainingSet, shards: list[Shard], pool: ThreadPoolExecutor | None
    ) -> list[Gradient]:
        if self._shared_loss:
            return self._shared_gradients(data, shards, self._shared_loss)
        if pool is None:
            return [self._gradient(data, shard) for shard in shards]
        futures = [pool.submit(self._gradient, data, shard) for shard in shards[1:]]
        return [self._gradient(data, shards[0]), *(future.result() for future in futures)]

    def _gradient(self, data: TrainingSet, shard: Shard) -> Gradient:
        batch, rows, loss = self._loss(data, shard, self._network.loss)
        table, *dense = torch.autograd.grad(loss, [rows, *self._parameters])
        return Gradient(loss.item(), len(batch.ids), _flat(dense), batch.rows, table.numpy())

    def _shared_gradients(
        self, data: TrainingSet, shards: list[Shard], function: Callable[..., Tensor]
    ) -> list[Gradient]:
        """The dense part is reduced by torch, and the table's few rows are sent to all."""
        rank, size = self._team.rank, self._team.size
        # A process with no shard of its own must still take part, so it adds 0 times another's.
        batch, rows, loss = self._loss(data, shards[rank % len(shards)], function)
        self._network.zero_grad()
        torch.autograd.backward(loss * (rank < len(shards)))
        (table,), dense = _grads([rows]), size * _flat(_grads(self._parameters))
        own = Gradient(loss.item(), len(batch.ids), np.zeros(1), batch.rows, table.numpy())
        first, *others = distributed.gathered(own)[: len(shards)]
        return [first._replace(dense=dense), *others]

    def _loss(
        self, data: TrainingSet, shard: Shard, function: Callable[..., Tensor]
    ) -> tuple[Batch, Tensor, Tensor]:
        batch = data.batch(*shard)
        rows = torch.from_numpy(self._network.table.numpy()[batch.rows]).requires_grad_()
        return batch, rows, function(rows, batch, self._schedule.dropout, shard[1])

    def _step(self, gradient: Gradient, rate: float, epoch: int) -> None:
        parts = (gradient.dense, gradient.table.ravel())
        norm = math.sqrt(sum(float(np.einsum("i,i", part, part)) for part in parts))
        self._schedule.require_finite(gradient.loss + norm, epoch)
        scale = 1 / max(gradient.tokens, norm / _LONGEST_GRADIENT)
        self._optimisers["dense"].step(_ONLY_ROW, gradient.dense[None], scale, rate)
        self._optimisers["table"].step(gradient.rows, gradient.table, scale, _TABLE_RATE * rate)


def _summed(parts: list[Gradient]) -> Gradient:
    rows = np.unique(np.concatenate([part.rows for part in parts]))
    table = np.zeros((len(rows), parts[0].table.shape[1]), np.float32)
    for part in parts:
        table[np.searchsorted(rows, part.rows)] += part.table
    dense = parts[0].dense
    for part in parts[1:]:
        dense += part.dense
    return Gradient(sum(p.loss for p in parts), sum(p.tokens for p in parts), dense, rows, table)


def _grads(tensors: list[Tensor] | list[torch.nn.Parameter]) -> list[Tensor]:
    return [tensor.grad for tensor in tensors if tensor.grad is not None]


def _flat(tensors: list[Tensor]) -> Floats:
    return np.concatenate([tensor.numpy() for tensor in tensors], axis=None)


@contextmanager
def _workers() -> Iterator[ThreadPoolExecutor | None]:
    torch.set_num_threads(1)
    if available_cores() == 1:
        yield None
        return
    with ThreadPoolExecutor(SHARDS - 1, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        yield pool
