"""Training batches. The corpus is turned into numbers once; a batch is then a few gathers."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagger.arrays import Ints, offsets_of, rows_of
from tagger.chain import Chain
from tagger.features.hiding import Hiding
from tagger.features.vocabulary import Encoded, Vocabulary, number_forms
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_LENGTH_JITTER = 0.1  # so that a sentence has other companions in each epoch


class Batch(NamedTuple):
    """Shapes: N tokens, U distinct forms, R rows of the embedding table."""

    rows: Ints  # (R,)
    forms: Encoded  # (U, ...); its lookups are into `rows`
    ids: Ints  # (N,) each token's form
    offsets: Ints
    codes: Ints  # (N,) what is known of each tag
    teaching: Chain | None = None  # a teacher's scores


def like_groups(
    lengths: Ints, count: int, jitter: float, random: np.random.Generator
) -> list[Ints]:
    """All indices, in up to `count` shuffled groups of like length and equal size."""
    order = np.argsort(lengths * random.lognormal(0, jitter, len(lengths)))
    shares = np.arange(1, count) * lengths.sum() / count
    cuts = np.searchsorted(np.cumsum(lengths[order]) - lengths[order] / 2, shares)
    groups = [group for group in np.split(order, cuts) if len(group)]
    return [groups[index] for index in random.permutation(len(groups))]


class TrainingSet:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        codes: Ints,
        vocabulary: Vocabulary,
        teaching: Chain | None = None,
        reliance: float = 0,
    ) -> None:
        self._teaching = teaching
        self._origins = np.arange(len(codes))  # each token's row in it
        forms, self._ids = number_forms(vocabulary.forms(sentences))
        self._forms = vocabulary.encode(forms)
        self._offsets, self._codes = offsets_of(len(s.tokens) for s in sentences), codes
        lookups = self._forms.lookups
        form_counts = np.repeat(np.bincount(self._ids), lookups.shape[1])
        counts = np.bincount(lookups.ravel(), form_counts, vocabulary.size)
        self._hiding = Hiding(vocabulary, counts.astype(np.float64), reliance)

    def with_swapped_mentions(
        self, share: float, tagset: TagSet, random: np.random.Generator
    ) -> "TrainingSet":
        """The same sentences, with a share of the entities replaced by others of their label.

        A token takes its whole form along, so the bigrams at a mention's edges are its old ones.
        They still stood at the edge of such a mention, and so agree with the tags.
        """
        if not share:
            return self
        first, last, labels = tagset.spans_in(self._codes)
        cuts = np.union1d(self._offsets, np.concatenate([first, last + 1]))
        pieces, own = np.arange(len(cuts) - 1), cuts.searchsorted(first)
        for label in np.unique(labels):
            alike = own[labels == label]
            replaced = alike[random.random(len(alike)) < share]
            pieces[replaced] = random.choice(alike, len(replaced))
        positions, ends = rows_of(cuts, pieces), np.diff(cuts)[pieces].cumsum()
        swapped = copy.copy(self)
        swapped._ids, swapped._codes = self._ids[positions], self._codes[positions]
        swapped._origins = self._origins[positions]
        swapped._offsets = np.r_[0, ends][cuts.searchsorted(self._offsets)]
        return swapped

    def groups(self, count: int, random: np.random.Generator) -> list[Ints]:
        return like_groups(np.diff(self._offsets), count, _LENGTH_JITTER, random)

    def batch(self, sentences: Ints, random: np.random.Generator) -> Batch:
        positions = rows_of(self._offsets, sentences)
        used, ids = np.unique(self._ids[positions], return_inverse=True)
        forms = self._hiding.applied(Encoded._make(part[used] for part in self._forms), random)
        rows, local = np.unique(forms.lookups, return_inverse=True)
        forms = forms._replace(lookups=local.reshape(forms.lookups.shape))
        offsets = offsets_of((self._offsets[sentences + 1] - self._offsets[sentences]).tolist())
        teaching = self._teaching
        if teaching is not None:
            emissions = teaching.emissions[self._origins[positions]]
            teaching = Chain(emissions, offsets, teaching.transitions)
        return Batch(rows, forms, ids, offsets, self._codes[positions], teaching)
