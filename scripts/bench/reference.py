"""A trained model run a sentence at a time by torch's own LSTM and by pytorch-crf."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import torchcrf
from safetensors.torch import load_file

from tagger.arrays import offsets_of
from tagger.decoding.states import States
from tagger.features.vocabulary import Vocabulary
from tagger.files import model_files
from tagger.models import folder as model_folder
from tagger.models.saved_config import saved_config
from tagger.nn.network import Network
from tagger.sentence import Sentence

_FORBIDDEN = -1e4


@torch.no_grad()
def torch_tags(folder: Path, sentences: list[list[str]]) -> Iterator[list[str]]:
    config = saved_config(folder).model
    tagset = model_folder.load_card(folder).tagset
    vocabulary = Vocabulary(**model_folder.read_json(folder / model_files.VOCABULARY))
    weights = load_file(folder / model_files.WEIGHTS)
    network = Network(config, vocabulary, tagset)
    network.load_state_dict(weights)
    lstm = torch.nn.LSTM(network.words.size, config.units, bidirectional=True)
    for direction, (w_ih, w_hh, b_ih, b_hh) in enumerate(
        zip(*[lstm.parameters()] * 4, strict=True)
    ):
        w_ih.copy_(weights["lstm.project.weight"].chunk(2)[direction])
        b_ih.copy_(weights["lstm.project.bias"].chunk(2)[direction])
        w_hh.copy_(weights["lstm.recurrent"][direction])
        b_hh.zero_()
    crf = torchcrf.CRF(len(tagset), batch_first=True)
    names = ("transitions", "start_transitions", "end_transitions")
    for name, allowed in zip(names, tagset.allowed(), strict=True):
        getattr(crf, name).copy_(weights[f"crf.{name}"].where(torch.tensor(allowed), _FORBIDDEN))
    printing = States(tagset, tagset.scheme)
    for tokens in sentences:
        encoded = vocabulary.encode(list(vocabulary.forms([Sentence(tokens)])))
        states, _ = lstm(network.words(network.table, *map(torch.from_numpy, encoded)))
        path = crf.decode(network.output(states)[None])[0]
        yield printing.spell(printing.path(np.array(path), offsets_of([len(tokens)])))
