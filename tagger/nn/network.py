"""The neural tagger: word vectors, then a BiLSTM or nothing, then a CRF or a softmax."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tagger.config import ModelConfig
from tagger.decoding.restriction import Restriction
from tagger.features.batching import Batch
from tagger.features.vocabulary import Vocabulary
from tagger.nn.bilstm import BiLSTM
from tagger.nn.loss import crf_for, summed_loss
from tagger.nn.words import WordEncoder
from tagger.tagset import TagSet

_TABLE_SCALE = 0.2
_PRETRAINED_DROPOUT = 0.25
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
        lookups, characters, pretrained = map(torch.from_numpy, batch.forms)
        pretrained = pretrained * _mask(
            len(lookups), pretrained.shape[1], _PRETRAINED_DROPOUT, random
        )
        vectors = self.words(rows, lookups, characters, pretrained)
        vectors = vectors * _mask(len(vectors), vectors.shape[1], dropout, random)
        if self.lstm is None:
            scores = functional.embedding(torch.from_numpy(batch.ids), self._project(vectors))
        else:
            is_blanked = random.random(len(batch.ids)) < _BLANKED_TOKENS
            ids = np.where(is_blanked, len(vectors), batch.ids)
            states = self.lstm(
                self._project(functional.pad(vectors, (0, 0, 0, 1))), ids, batch.offsets
            )
            # One mask for a whole sentence, so that a unit cannot be read off its neighbours.
            lengths = torch.from_numpy(np.diff(batch.offsets))
            mask = _mask(len(lengths), states.shape[1], dropout, random).repeat_interleave(
                lengths, 0
            )
            scores = self.output(states * mask)
        return summed_loss(
            scores, self.crf, self._restriction, batch.codes, batch.offsets, batch.teaching
        )

    def _project(self, vectors: Tensor) -> Tensor:
        projected: Tensor = (self.lstm.project if self.lstm else self.output)(vectors)
        return projected


def _mask(rows: int, columns: int, dropout: float, random: np.random.Generator) -> Tensor:
    """Drawn from the batch's own generator, so that threads cannot change the result."""
    kept = random.random((rows, columns), np.float32) >= dropout
    return torch.from_numpy(kept * np.float32(1 / (1 - dropout)))
