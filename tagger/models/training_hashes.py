"""Tell which words and entities training saw, without keeping a list of them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors.numpy

from tagger.files.drafts import write_bytes
from tagger.files.model_files import TRAINING_ENTITIES, TRAINING_HASHES, TRAINING_WORDS
from tagger.models import folder as model_folder

Kind = Literal["words", "entities"]

_LISTS: dict[Kind, str] = {"words": TRAINING_WORDS, "entities": TRAINING_ENTITIES}


@dataclass(frozen=True)
class Hashes:
    numbers: frozenset[int]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Hashes":
        return cls(frozenset(map(_hash, texts)))

    def __contains__(self, text: object) -> bool:
        return _hash(str(text)) in self.numbers


def load_hashes(folder: Path, kind: Kind) -> Hashes | None:
    """None if the folder does not say. A model tags without these files."""
    if (path := folder / TRAINING_HASHES).exists():
        with model_folder.reading(path):
            arrays = safetensors.numpy.load(model_folder.own_file(path).read_bytes())
            return Hashes(frozenset(arrays[kind].tolist())) if kind in arrays else None
    if (path := folder / _LISTS[kind]).exists():
        with model_folder.reading(path):
            return Hashes.of(model_folder.read_json(path))
    return None


def save_hashes(folder: Path, seen: Mapping[Kind, Iterable[str]], base: Path | None) -> None:
    """`base` is the model that this one went on from, whose training counts too."""
    arrays: dict[str, np.ndarray] = {}
    for kind, texts in seen.items():
        numbers = Hashes.of(texts).numbers
        if base and (earlier := load_hashes(base, kind)):
            numbers |= earlier.numbers
        arrays[kind] = np.array(sorted(numbers), np.uint64)
    write_bytes(folder / TRAINING_HASHES, safetensors.numpy.save(arrays))


def _hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")
