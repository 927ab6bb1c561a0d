"""Training batches. The corpus is turned into numbers once; a batch is then a few gathers."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tagger.arrays import Ints, offsets_of, rows_of
from tagger.features.vocabulary import Vocabulary, forms_of, number_forms
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_LENGTH_JITTER = 0.1  # so that a sentence has other companions in each epoch
_BIGRAM_FORGETTING = 10  # a rare bigram gives away its sentence, and teaches nothing


class Batch(NamedTuple):
    """Shapes: N tokens, U distinct forms, R rows of the embedding table."""

    rows: Ints  # (R,)
    lookups: Ints  # (U, views), into `rows`
    characters: Ints  # (U, width)
    ids: Ints  # (N,) each token's form
    offsets: Ints
    tags: Ints  # (N,)


class TrainingSet:
    def __init__(
        self, sentences: Sequence[Sentence], vocabulary: Vocabulary, tagset: TagSet
    ) -> None:
        tokens = [sentence.tokens for sentence in sentences]
        forms, self._ids = number_forms(forms_of(tokens, vocabulary.bigrams))
        self._lookups, self._characters = vocabulary.encode(forms)
        self._offsets = offsets_of(map(len, tokens))
        tags = (tagset.encode(sentence.tags or []) for sentence in sentences)
        self._tags = np.fromiter(chain.from_iterable(tags), np.int64)
        form_counts = np.repeat(np.bincount(self._ids), self._lookups.shape[1])
        self._counts = np.bincount(self._lookups.ravel(), form_counts, vocabulary.size)
        self._forgetting = np.array(
            [_BIGRAM_FORGETTING if "bigram" in v else 1 for v in vocabulary.views]
        )

    def groups(self, count: int, random: np.random.Generator) -> list[Ints]:
        """All sentences, in up to `count` shuffled groups of like length and equal size."""
        lengths = np.diff(self._offsets)
        order = np.argsort(lengths * random.lognormal(0, _LENGTH_JITTER, len(lengths)))
        shares = np.arange(1, count) * len(self._ids) / count
        cuts = np.searchsorted(np.cumsum(lengths[order]) - lengths[order] / 2, shares)
        groups = [group for group in np.split(order, cuts) if len(group)]
        return [groups[index] for index in random.permutation(len(groups))]

    def batch(self, sentences: Ints, random: np.random.Generator) -> Batch:
        positions = rows_of(self._offsets, sentences)
        forms, ids = np.unique(self._ids[positions], return_inverse=True)
        lookups = self._lookups[forms]
        # Rare values often stand in for unknown ones, which teaches the model to do without.
        chance = self._forgetting / (self._forgetting + self._counts[lookups])
        is_forgotten = random.random(lookups.shape) < chance
        lookups = np.where(is_forgotten, np.arange(lookups.shape[1]), lookups)
        rows, local = np.unique(lookups, return_inverse=True)
        offsets = offsets_of((self._offsets[sentences + 1] - self._offsets[sentences]).tolist())
        characters, tags = self._characters[forms], self._tags[positions]
        return Batch(rows, local.reshape(lookups.shape), characters, ids, offsets, tags)
