"""The neural tagger: word vectors, then a BiLSTM or nothing, then a CRF or a softmax."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tagger.config import ModelConfig
from tagger.decoding.restriction import Restriction
from tagger.features.batching import Batch
from tagger.features.hiding import dropout_mask
from tagger.features.vocabulary import Vocabulary
from tagger.nn.bilstm import BiLSTM
from tagger.nn.loss import crf_for, summed_loss
from tagger.nn.words import WordEncoder
from tagger.tagset import TagSet

_TABLE_SCALE = 0.2
_INPUT_DROPOUT = 2 / 3  # relative: much of the input is hidden already
_BLANKED_TOKENS = 0.05  # these must be tagged from their context alone


class Network(nn.Module):
    """Its `forward` is the half that depends on a form alone. That half is what gets exported."""

    table: Tensor

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, tagset: TagSet) -> None:
        super().__init__()
        # A buffer, since its gradient is taken for a batch's rows and not for the whole.
        self.register_buffer("table", _TABLE_SCALE * torch.randn(vocabulary.size, config.word_size))
        self.words = WordEncoder(vocabulary, config.word_size, config.character_filters)
        self.lstm = BiLSTM(self.words.size, config.units) if config.encoder == "bilstm" else None
        self.output = nn.Linear(2 * config.units if self.lstm else self.words.size, len(tagset))
        self.crf = crf_for(tagset) if config.head == "crf" else None
        self._restriction = Restriction(tagset)

    def forward(
        self, table: Tensor, lookups: Tensor, characters: Tensor, pretrained: Tensor
    ) -> Tensor:
        """For each form, the inputs of the LSTM's gates; without an LSTM, the tag scores."""
        return self._project(self.words(table, lookups, characters, pretrained))

    def loss(
        self, rows: Tensor, batch: Batch, dropout: float, random: np.random.Generator
    ) -> Tensor:
        """The summed negative log-likelihood. `rows` is `table[batch.rows]`."""
        vectors = self.words(rows, *map(torch.from_numpy, batch.forms))
        vectors = _dropped(vectors, _INPUT_DROPOUT * dropout, random)
        if self.lstm is None:
            scores = functional.embedding(torch.from_numpy(batch.ids), self._project(vectors))
        else:
            is_blanked = random.random(len(batch.ids)) < _BLANKED_TOKENS
            ids = np.where(is_blanked, len(vectors), batch.ids)
            states = self.lstm(
                self._project(functional.pad(vectors, (0, 0, 0, 1))), ids, batch.offsets
            )
            scores = self.output(_dropped(states, dropout, random))
        return summed_loss(
            scores, self.crf, self._restriction, batch.codes, batch.offsets, batch.teaching
        )

    def _project(self, vectors: Tensor) -> Tensor:
        projected: Tensor = (self.lstm.project if self.lstm else self.output)(vectors)
        return projected


def _dropped(values: Tensor, dropout: float, random: np.random.Generator) -> Tensor:
    return values * torch.from_numpy(dropout_mask(values.shape, dropout, random))
