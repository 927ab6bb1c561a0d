"""The input embeddings of a transformer, from the Hugging Face hub or a folder."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagger.arrays import Floats
from tagger.errors import TaggerError, needs_extra, printable

_WIDTH = 256


class Pieces(NamedTuple):
    tokenizer: str  # JSON
    unknown: int | None
    vectors: Floats


def read_pieces(name: str) -> Pieces:
    with needs_extra("hub", "vectors from a hub model"):
        import transformers
    transformers.logging.set_verbosity_error()
    if Path(name).is_dir() and not Path(name, "config.json").exists():
        raise TaggerError(
            f"{printable(name)}: this folder holds no transformer. Name the vector file itself."
        )
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False)
        table = model.get_input_embeddings().weight.detach().float().numpy()
        saved = tokenizer.backend_tokenizer.to_str()
    except Exception as error:  # the libraries have many kinds, for the network and for each format
        reason = (str(error).strip().split("\n") or [""])[0][:300]
        raise TaggerError(
            printable(
                f"{name}: this model cannot be loaded ({reason}). Check the name and the network. "
                "Without a network, name a folder that holds the model."
            )
        ) from None
    return Pieces(saved, tokenizer.unk_token_id, _main_axes(table))


def _main_axes(table: Floats) -> Floats:
    """Centred, and cut to the directions in which it varies most."""
    centred = table - table.mean(axis=0)
    _, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    reduced: Floats = centred @ axes[:, ::-1][:, :_WIDTH].astype(np.float32)
    return reduced
