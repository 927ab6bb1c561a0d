"""What training hides from the BiLSTM, so that it can tag words that it has never seen.

Left alone, it learns a corpus's names by heart, and little about what surrounds them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagger.arrays import Floats
from tagger.features.vocabulary import PADDING, Encoded, Vocabulary


class _Amounts(NamedTuple):
    forgetting: float  # a value that occurs so often is forgotten half the time
    masked: float  # of a batch's forms; only the shape and the marks are left
    unspelt: float  # likewise; the characters are gone


_PLAIN = _Amounts(3, 0.05, 0.1)
# Pretrained vectors know a word better than a corpus does, and the more so the smaller that is.
_WITH_VECTORS = _Amounts(6, 0.1, 0.1)
_RELYING = _Amounts(25, 0.2, 0.4)

_BIGRAM_FORGETTING = 10  # a rare bigram gives away its sentence, and teaches nothing
_TELLING = ("bigram", "before", "after")  # the views that are forgotten like bigrams
_WITHOUT_SOURCE = 0.1  # of the forms, for each of several sources of vectors
_PRETRAINED_DROPOUT = 0.35


class Hiding:
    def __init__(self, vocabulary: Vocabulary, counts: Floats, reliance: float = 0) -> None:
        """`counts`: the uses of each row of the table. `reliance`: on vectors, from 0 to 1."""
        self._counts = counts
        self._widths = [table.rows.numbers.shape[1] for table in vocabulary.pretrained.tables]
        least = _WITH_VECTORS if self._widths else _PLAIN
        pairs = zip(least, _RELYING, strict=True)
        of_words, *self._shares = (low + reliance * (high - low) for low, high in pairs)
        views = vocabulary.views
        self._forgetting = np.array(
            [_BIGRAM_FORGETTING if view.endswith(_TELLING) else of_words for view in views]
        )
        self._names_word = np.array([view.endswith(("word", "bigram")) for view in views])

    def applied(self, forms: Encoded, random: np.random.Generator) -> Encoded:
        lookups, characters, pretrained = forms
        is_masked, is_unspelt = (random.random((len(lookups), 1)) < share for share in self._shares)
        # Rare values often stand in for unknown ones, which teaches the model to do without.
        chance = self._forgetting / (self._forgetting + self._counts[lookups])
        is_forgotten = (random.random(lookups.shape) < chance) | (is_masked & self._names_word)
        pretrained = pretrained * dropout_mask(pretrained.shape, _PRETRAINED_DROPOUT, random)
        if len(self._widths) > 1:
            sources = dropout_mask((len(lookups), len(self._widths)), _WITHOUT_SOURCE, random)
            pretrained *= sources.repeat(self._widths, axis=1)
        return Encoded(
            np.where(is_forgotten, np.arange(lookups.shape[1]), lookups),
            np.where(is_masked | is_unspelt, PADDING, characters),
            pretrained * ~is_masked,
        )


def dropout_mask(shape: Sequence[int], dropout: float, random: np.random.Generator) -> Floats:
    """Drawn from the batch's own generator, so that threads cannot change the result."""
    return (random.random(tuple(shape), np.float32) >= dropout) * np.float32(1 / (1 - dropout))
