"""A teacher's scores are computed once, and kept on disk for later runs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from tagger.arrays import Floats
from tagger.errors import TaggerError
from tagger.files.drafts import write_bytes
from tagger.last_run import OWN_FOLDER, own_folder
from tagger.models.base import Model
from tagger.sentence import Sentence
from tagger.tagset import TagSet
from tagger.training.fitting import stretches

_STRETCH = 8000  # tokens that are scored and kept together, so that a stop loses few


class Teacher(NamedTuple):
    tagset: TagSet
    model: Model
    digest: str
    context: int = 0


def kept_scores(teacher: Teacher, sentences: Sequence[Sentence]) -> Iterator[Floats]:
    """Its emissions (tokens, tags), in stretches."""
    # Each file is cut by itself, so that what is kept of it outlasts a change to the others.
    for _, of_file in groupby(sentences, lambda sentence: sentence.source):
        for stretch in stretches(list(of_file), 1, _STRETCH):
            yield _kept_or_scored(teacher, stretch)


def _kept_or_scored(teacher: Teacher, sentences: list[Sentence]) -> Floats:
    """A file is named for the teacher and all that it reads."""
    read = [(s.tokens, teacher.context and (s.context, s.position)) for s in sentences]
    text = json.dumps([teacher.digest, teacher.tagset.names, teacher.tagset.scheme.name, read])
    name = f"{hashlib.sha256(text.encode()).hexdigest()}.safetensors"
    with suppress(OSError, KeyError, StopIteration, safetensors.SafetensorError):
        kept = safetensors.numpy.load((OWN_FOLDER / "teachers" / name).read_bytes())
        return kept[_checksum_of(next(iter(kept.values())))]  # a damaged file is made again
    emissions = teacher.model.chain(sentences).emissions.astype(np.float32)
    with suppress(OSError, TaggerError):  # in a read-only folder, the teacher works each time
        (folder := own_folder() / "teachers").mkdir(exist_ok=True)
        write_bytes(folder / name, safetensors.numpy.save({_checksum_of(emissions): emissions}))
    return emissions


def _checksum_of(array: Floats) -> str:
    return hashlib.sha256(array.tobytes()).hexdigest()
