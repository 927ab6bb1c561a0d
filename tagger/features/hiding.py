"""What training hides from the BiLSTM, so that it can tag words that it has never seen.

Left alone, it learns a corpus's names by heart, and little about what surrounds them.
"""

from collections.abc import Sequence

import numpy as np

from tagger.arrays import Floats
from tagger.features.vocabulary import PADDING, Encoded, Vocabulary

# A value that occurs so often is forgotten half the time.
_FORGETTING = 3
_PRETRAINED_FORGETTING = 6  # a rare word is better known by its pretrained vector
_BIGRAM_FORGETTING = 10  # a rare bigram gives away its sentence, and teaches nothing
_TELLING = ("bigram", "before", "after")  # the views that are forgotten like bigrams

# Shares of a batch's forms.
_MASKED = 0.05  # only the shape and the marks are left; twice as many with vectors
_UNSPELT = 0.1  # the characters are gone
_WITHOUT_SOURCE = 0.1  # for each of several sources of vectors
_PRETRAINED_DROPOUT = 0.35


class Hiding:
    def __init__(self, vocabulary: Vocabulary, counts: Floats) -> None:
        """`counts` says how often each row of the embedding table is used."""
        self._counts = counts
        self._widths = [table.rows.numbers.shape[1] for table in vocabulary.pretrained.tables]
        of_words = _PRETRAINED_FORGETTING if self._widths else _FORGETTING
        views = vocabulary.views
        self._forgetting = np.array(
            [_BIGRAM_FORGETTING if view.endswith(_TELLING) else of_words for view in views]
        )
        self._names_word = np.array([view.endswith(("word", "bigram")) for view in views])

    def applied(self, forms: Encoded, random: np.random.Generator) -> Encoded:
        lookups, characters, pretrained = forms
        is_masked, is_unspelt = (
            random.random((len(lookups), 1)) < share
            for share in (_MASKED * (2 if self._widths else 1), _UNSPELT)
        )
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
