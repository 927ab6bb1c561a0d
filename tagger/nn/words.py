"""A form's vector: embeddings of its views, a character convolution, and pretrained vectors."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from tagger.features.vocabulary import PADDING, RESERVED_CHARACTERS, Vocabulary

_CHARACTER_SIZE = 24
_CHARACTER_SCALE = 0.5  # at first, so that the tanh is not saturated
_WINDOW = 3
_PRETRAINED_SIZE = 128
_PRETRAINED_SCALE = 0.2


class WordEncoder(nn.Module):
    def __init__(self, vocabulary: Vocabulary, word_size: int, filters: int) -> None:
        super().__init__()
        width = vocabulary.pretrained.width
        self.size = word_size + filters + _PRETRAINED_SIZE * bool(width)
        characters = RESERVED_CHARACTERS + len(vocabulary.characters)
        self.characters = nn.Embedding(characters, _CHARACTER_SIZE, padding_idx=PADDING)
        self.characters.weight.data *= _CHARACTER_SCALE
        self.convolution = nn.Linear(_WINDOW * _CHARACTER_SIZE, filters)
        self.pretrained = nn.Linear(width, _PRETRAINED_SIZE) if width else None
        windows = torch.arange(vocabulary.width).unfold(0, _WINDOW, 1).contiguous()
        self.register_buffer("windows", windows, persistent=False)

    def forward(
        self, table: Tensor, lookups: Tensor, characters: Tensor, pretrained: Tensor
    ) -> Tensor:
        """(forms, size), from `lookups` (forms, views) into `table`, and (forms, width) characters.

        The table is an argument, so that training can pass only the rows in use.
        """
        views = functional.embedding(lookups, table).sum(1)
        # All words have one width, so that the padding in their windows is the same in any batch.
        windows = self.characters(characters[:, cast(Tensor, self.windows)]).flatten(2)
        parts = [views, self.convolution(windows).amax(1).tanh()]
        if self.pretrained is not None:
            parts.append(self.pretrained(_PRETRAINED_SCALE * pretrained))
        return torch.cat(parts, 1)
