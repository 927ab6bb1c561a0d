"""Train the neural model."""

import copy
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from tagger.arrays import Floats, Ints
from tagger.config import Config
from tagger.decoding.restriction import Restriction
from tagger.errors import TaggerError
from tagger.features.batching import TrainingSet
from tagger.features.vocabulary import Vocabulary, forms_of
from tagger.models.base import Parts
from tagger.models.neural import NeuralModel, Weights
from tagger.nn.export import word_graph, word_vectors
from tagger.nn.network import Network
from tagger.parallel import available_cores
from tagger.training.adam import RowAdam
from tagger.training.corpus import Corpus
from tagger.training.schedule import SHARDS, Schedule

_WEIGHT_DECAY = 0.05
_TABLE_RATE = 2.0  # relative: a row gets far fewer updates than a dense weight
_LONGEST_GRADIENT = 0.25  # of the mean loss a token

_ONLY_ROW = np.zeros(1, np.int64)


class Gradient(NamedTuple):
    loss: float
    tokens: int
    dense: Floats  # (parameters,)
    rows: Ints
    table: Floats  # (rows, word_size)


class NeuralTrainer:
    def __init__(self, config: Config, corpus: Corpus, schedule: Schedule) -> None:
        self._seed, self._schedule, self._tagset = config.train.seed, schedule, corpus.card.tagset
        tokens = [sentence.tokens for sentence in corpus.train]
        self._vocabulary = Vocabulary.fit(tokens, corpus.is_characters, corpus.pretrained)
        codes = Restriction(self._tagset).encode(corpus.train)
        self._data = TrainingSet(corpus.train, codes, self._vocabulary)
        with torch.random.fork_rng([]):
            torch.manual_seed(self._seed)
            self._network = Network(config.model, self._vocabulary, self._tagset)
        self._averaged = copy.deepcopy(self._network)
        self._best = self._averaged
        self._parameters = list(self._network.parameters())
        # As views of one vector, all dense weights are a single row for the optimiser.
        dense = parameters_to_vector(self._parameters).detach()
        vector_to_parameters(dense, self._parameters)
        settings = (_WEIGHT_DECAY, schedule.averaging)
        self._dense_optimiser = RowAdam(dense.numpy()[None], 0.9, *settings)
        self._table_optimiser = RowAdam(self._network.table.numpy(), 0.0, *settings)

    def run_epoch(self, epoch: int, advance: Callable[[int], object]) -> float:
        """Train on all sentences once, and return the mean loss a token. Epochs count from 1."""
        random = np.random.default_rng([self._seed, epoch])
        data = self._data.with_swapped_mentions(self._schedule.swap_mentions, self._tagset, random)
        groups = data.groups(SHARDS * self._schedule.steps_per_epoch, random)
        shards = list(zip(repeat(data), groups, random.spawn(len(groups))))
        loss, tokens = 0.0, 0
        with _workers() as pool:
            for low in range(0, len(shards), SHARDS):
                ours, *others = shards[low : low + SHARDS]
                if pool:
                    futures = [pool.submit(self._gradient, *shard) for shard in others]
                    parts = [self._gradient(*ours), *(future.result() for future in futures)]
                else:
                    parts = [self._gradient(*shard) for shard in (ours, *others)]
                progress = (epoch - 1 + (low + 1) / (len(shards) + 1)) / self._schedule.epochs
                gradient = _summed(parts)
                self._step(gradient, self._schedule.rate(progress), epoch)
                loss, tokens = loss + gradient.loss, tokens + gradient.tokens
                advance(gradient.tokens)
        return loss / tokens

    def model(self) -> NeuralModel:
        """The model of the averaged weights, as they are now."""
        network = self._averaged = copy.deepcopy(self._averaged)
        dense = torch.from_numpy(self._dense_optimiser.average()[0])
        vector_to_parameters(dense, network.parameters())
        network.table = torch.from_numpy(self._table_optimiser.average())
        words = partial(word_vectors, network)
        return NeuralModel(self._tagset, self._vocabulary, _weights(network), words)

    def keep(self) -> None:
        """Mark the last `model()` as the one to save."""
        self._best = self._averaged

    def parts(self) -> Parts:
        example = self._vocabulary.encode(list(forms_of([["a", "b"]], self._vocabulary.bigrams)))
        graph = word_graph(self._best, example)
        pretrained = self._vocabulary.pretrained
        tables, indices = pretrained.parts()
        vocabulary = self._vocabulary.to_json() | ({"vectors": tables} if tables else {})
        path = pretrained.tables[0].rows.path if tables else None
        return Parts(vocabulary, {**_weights(self._best), **indices}, graph, path)

    def _gradient(
        self, data: TrainingSet, sentences: Ints, random: np.random.Generator
    ) -> Gradient:
        batch = data.batch(sentences, random)
        rows = torch.from_numpy(self._network.table.numpy()[batch.rows]).requires_grad_()
        loss = self._network.loss(rows, batch, self._schedule.dropout, random)
        table, *dense = torch.autograd.grad(loss, [rows, *self._parameters])
        flat = np.concatenate([part.numpy() for part in dense], axis=None)
        return Gradient(loss.item(), len(batch.ids), flat, batch.rows, table.numpy())

    def _step(self, gradient: Gradient, rate: float, epoch: int) -> None:
        parts = (gradient.dense, gradient.table.ravel())
        norm = math.sqrt(sum(float(np.einsum("i,i", part, part)) for part in parts))
        if not math.isfinite(gradient.loss + norm):
            raise TaggerError(
                f"the loss is not finite in epoch {epoch}, so training stopped and saved nothing. "
                f"Lower train.lr, which is {self._schedule.peak_rate:g}."
            )
        scale = 1 / max(gradient.tokens, norm / _LONGEST_GRADIENT)
        self._dense_optimiser.step(_ONLY_ROW, gradient.dense[None], scale, rate)
        self._table_optimiser.step(gradient.rows, gradient.table, scale, _TABLE_RATE * rate)


def _summed(parts: list[Gradient]) -> Gradient:
    rows = np.unique(np.concatenate([part.rows for part in parts]))
    table = np.zeros((len(rows), parts[0].table.shape[1]), np.float32)
    for part in parts:
        table[np.searchsorted(rows, part.rows)] += part.table
    dense = parts[0].dense
    for part in parts[1:]:
        dense += part.dense
    return Gradient(sum(p.loss for p in parts), sum(p.tokens for p in parts), dense, rows, table)


def _weights(network: Network) -> Weights:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


@contextmanager
def _workers() -> Iterator[ThreadPoolExecutor | None]:
    torch.set_num_threads(1)
    if available_cores() == 1:
        yield None
        return
    with ThreadPoolExecutor(SHARDS - 1, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        yield pool
