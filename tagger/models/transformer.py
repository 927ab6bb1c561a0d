"""Run a fine-tuned transformer. It is the one model that needs torch to tag."""

import math
import threading
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from tagger import hub
from tagger.arrays import Floats, offsets_of
from tagger.chain import Chain, Transitions
from tagger.errors import TaggerError, some
from tagger.features.pieces import WIDEST, Cutter, Window
from tagger.models.base import Parts
from tagger.models.neural import transitions_of
from tagger.nn.transfer import weights_of
from tagger.nn.transformer import TransformerNetwork, keeps_apart, scores, sees_ahead
from tagger.parallel import available_cores
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_ENCODER = "encoder."
_NARROWEST = 8  # pieces: a window needs room for text beside its special pieces
_ONE_AT_A_TIME = threading.Lock()  # each call takes all its cores


class TransformerModel:
    def __init__(self, cutter: Cutter, encoder: Any, head: Any, transitions: Transitions) -> None:
        self.transitions = transitions
        self.threads = available_cores()
        self._cutter = cutter
        self._parameters = sum(p.numel() for p in (*encoder.parameters(), *head.parameters()))
        self._scores: Callable[[list[Window], int], Floats] = partial(scores, encoder, head)

    @classmethod
    def of(cls, tagset: TagSet, cutter: Cutter, network: TransformerNetwork) -> "TransformerModel":
        transitions = transitions_of(tagset, weights_of(network))
        return cls(cutter, network.encoder.eval(), network.output, transitions)

    @classmethod
    def from_parts(cls, tagset: TagSet, parts: Parts) -> "TransformerModel":
        cutter, encoder = encoder_in(parts)
        with torch.random.fork_rng([]):  # loading a model leaves the caller's random numbers alone
            network = TransformerNetwork(encoder, tagset, "crf.transitions" in parts.weights)
        network.load_state_dict(_tensors(parts), assign=True)
        return cls.of(tagset, cutter, network)

    def describe(self, top: int) -> dict[str, Any]:
        return {"parameters": self._parameters}

    def chain(self, sentences: Sequence[Sentence]) -> Chain:
        emissions: Floats = np.empty((0, len(self.transitions.start)), np.float32)
        if windows := [w for passage in self._cutter.passages(sentences) for w in passage.windows]:
            with _ONE_AT_A_TIME:
                emissions = self._scores(windows, self.threads)
        return Chain(emissions, offsets_of(len(s.tokens) for s in sentences), self.transitions)


def open_encoder(source: str, context: int, with_head: bool = False) -> tuple[Cutter, Any]:
    """A pretrained model from the hub or a folder, if it is one that can tag."""
    with torch.random.fork_rng([]):
        torch.manual_seed(0)  # an unused part that the source lacks is drawn at random
        found = hub.open_model(source, with_head)
    name, width = hub.name_of(source), min(WIDEST, found.longest)
    if found.missing:
        need = "token-classification model" if with_head else "whole encoder"
        raise TaggerError(f"{name}: this is no {need}, as it lacks {some(found.missing, 2)}.")
    if found.last_piece >= getattr(found.module.config, "vocab_size", math.inf):
        raise TaggerError(
            f"{name}: its tokenizer has more pieces than the model has embeddings. Use the "
            "tokenizer that it was trained with, or save it after `resize_token_embeddings`."
        )
    advice = "Name a text encoder, such as FacebookAI/roberta-base."
    if width < _NARROWEST:
        raise TaggerError(f"{name}: it reads under {_NARROWEST} word pieces at a time. {advice}")
    try:
        sees_sentence = sees_ahead(found.module)
    except Exception as error:  # each architecture fails in its own way
        raise TaggerError(
            f"{name}: this model cannot encode a short sentence by itself "
            f"({hub.reason_of(error)}). {advice}"
        ) from None
    if not sees_sentence:
        raise TaggerError(f"{name}: this model reads only from left to right. {advice}")
    if context and not keeps_apart(found.module, width):
        raise TaggerError(
            f"{name}: this architecture cannot keep the sentences of a window apart, which "
            "model.context needs. Remove that key, or name a BERT or a RoBERTa."
        )
    return Cutter(found.tokenizer, found.unknown or 0, width, context, not with_head), found.module


def encoder_in(parts: Parts) -> tuple[Cutter, Any]:
    tensors = _tensors(parts).items()
    weights = {n.removeprefix(_ENCODER): t for n, t in tensors if n.startswith(_ENCODER)}
    with torch.random.fork_rng([]):
        encoder = hub.rebuilt(parts.vocabulary["encoder"], weights)
    return Cutter(**parts.vocabulary["pieces"]), encoder


def parts_of(cutter: Cutter, network: TransformerNetwork) -> Parts:
    fields = {"encoder": hub.config_of(network.encoder), "pieces": cutter.to_json()}
    return Parts(fields, weights_of(network))


def digest_of(network: torch.nn.Module) -> str:
    return str([zlib.crc32(array.ravel().data) for array in weights_of(network).values()])


def _tensors(parts: Parts) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in parts.weights.items()}
