"""The input embeddings of a transformer, from the Hugging Face hub or a folder."""

from typing import NamedTuple

import numpy as np

from tagger.arrays import Floats
from tagger.errors import TaggerError, some
from tagger.hub import name_of, open_model

_WIDTH = 256


class Pieces(NamedTuple):
    tokenizer: str  # JSON
    unknown: int | None
    vectors: Floats


def read_pieces(source: str) -> Pieces:
    model = open_model(source)
    table = model.module.get_input_embeddings().weight
    if lost := [n for n, p in model.module.named_parameters() if p is table and n in model.missing]:
        raise TaggerError(f"{name_of(source)}: it lacks {some(lost)}, so it has no vectors.")
    return Pieces(model.tokenizer, model.unknown, _main_axes(table.detach().numpy()))


def _main_axes(table: Floats) -> Floats:
    """Centred, and cut to the directions in which it varies most."""
    centred = table - table.mean(axis=0)
    _, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    reduced: Floats = centred @ axes[:, ::-1][:, :_WIDTH].astype(np.float32)
    return reduced
