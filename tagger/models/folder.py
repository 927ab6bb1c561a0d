"""The model folder: JSON, safetensors and an ONNX graph. Loading runs no code from it."""

import json
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from tagger.errors import TaggerError, printable
from tagger.files.drafts import replacing, write_bytes
from tagger.files.json_text import valid_json
from tagger.files.model_files import CARD, FORMAT, SWEEP, VECTORS, VOCABULARY, WEIGHTS, WORD_GRAPH
from tagger.models.base import Card, Model, Parts
from tagger.models.hmm import HmmModel
from tagger.models.linear import LinearModel
from tagger.models.neural import NeuralModel
from tagger.tagset import TagSet
from tagger.vectors.rows import VectorFile

FORMAT_VERSION = 1

_CHECKED = (VOCABULARY, WEIGHTS, WORD_GRAPH)
_EXTERNAL_DATA = b"location"  # the key under which an ONNX tensor points to a file


def _transformer(tagset: TagSet, parts: Parts) -> Model:
    from tagger.models.transformer import TransformerModel  # only this model needs torch

    return TransformerModel.from_parts(tagset, parts)


_TYPES: dict[str, Callable[[TagSet, Parts], Model]] = {
    "neural": NeuralModel.from_parts,
    "transformer": _transformer,
    "linear": LinearModel.from_parts,
    "hmm": HmmModel.from_parts,
}


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    text = valid_json(json.dumps(value, ensure_ascii=False, indent=indent)) + "\n"
    write_bytes(path, text.encode(errors="backslashreplace"))


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(own_file(path).read_bytes())


def own_file(path: Path) -> Path:
    """A model from elsewhere must not make us read anything but itself."""
    if path.resolve(strict=True).parent != path.parent.resolve() or not path.is_file():
        raise TaggerError(
            f"{printable(str(path))}: it is a link out of the model's folder, or no plain file. "
            "Copy the files themselves, as `cp -rL` does."
        )
    return path


def save_model(folder: Path, card: Card, parts: Parts) -> None:
    """The files that tagging needs."""
    write_json(folder / VOCABULARY, parts.vocabulary, indent=None)
    arrays = {name: np.ascontiguousarray(array) for name, array in parts.weights.items()}
    write_bytes(folder / WEIGHTS, safetensors.numpy.save(arrays))
    if parts.word_graph:
        write_bytes(folder / WORD_GRAPH, parts.word_graph)
    if parts.vectors and parts.vectors.path != folder / VECTORS:
        with replacing(folder / VECTORS) as draft:
            shutil.copyfile(parts.vectors.path, draft)
    written = (folder / name for name in _CHECKED if (folder / name).exists())
    checksums = {path.name: zlib.crc32(path.read_bytes()) for path in written}
    fields = {"format": FORMAT, "format_version": FORMAT_VERSION, **card.to_json()}
    checksums[CARD] = _card_checksum(fields)
    write_json(folder / CARD, fields | {"crc32": checksums})


def load_card(folder: Path) -> Card:
    name = printable(str(folder))
    with reading(folder / CARD):
        if (folder / SWEEP).exists():
            best = printable(str(folder / (read_json(folder / SWEEP).get("best") or "RUN")))
            raise TaggerError(f"{name}: this is a sweep. Name one of its runs, such as {best}.")
        if not (folder / CARD).exists():
            state = f"it has no {CARD}" if folder.exists() else "it does not exist"
            raise TaggerError(
                f"{name}: not a model, as {state}. Name a folder that `tagger train` made."
            )
        fields = read_json(folder / CARD)
        if fields["format_version"] > FORMAT_VERSION:
            raise TaggerError(
                f"{name}: the model has format version {fields['format_version']}, and this "
                f"release reads up to {FORMAT_VERSION}. Upgrade tagger."
            )
        if fields["crc32"].get(CARD) not in (None, _card_checksum(fields)):
            raise ValueError("it has been changed")
        return Card.from_json(fields)


def _card_checksum(fields: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(fields | {"crc32": None}, sort_keys=True).encode())


def load_parts(folder: Path, card: Card) -> Parts:
    if card.type not in _TYPES:
        raise TaggerError(
            printable(f"{folder}: this release has no models of type {card.type}. Upgrade tagger.")
        )
    with reading(folder / CARD):
        checksums = dict(read_json(folder / CARD)["crc32"])
    vocabulary, weights = (_checked(folder / name, checksums) for name in (VOCABULARY, WEIGHTS))
    graph = _checked(folder / WORD_GRAPH, checksums) if card.type == "neural" else None
    with reading(folder):
        if _EXTERNAL_DATA in (graph or b""):
            raise ValueError(f"{WORD_GRAPH} names other files")
        parts = Parts(json.loads(vocabulary), safetensors.numpy.load(weights), graph)
    if "vectors" not in parts.vocabulary:
        return parts
    with reading(folder / VECTORS):
        return parts._replace(vectors=VectorFile.map(own_file(folder / VECTORS)))


def model_of(folder: Path, card: Card, parts: Parts) -> Model:
    with reading(folder):
        return _TYPES[card.type](card.tagset, parts)


def _checked(path: Path, checksums: dict[str, int]) -> bytes:
    with reading(path):
        data = own_file(path).read_bytes()
        if path.suffix == ".json":  # git may have checked it out with Windows line ends
            data = data.replace(b"\r\n", b"\n")
        if zlib.crc32(data) != checksums[path.name]:
            raise ValueError(f"not the file that {CARD} describes")
    return data


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (TaggerError, ImportError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        reason = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        raise TaggerError(
            printable(
                f"{path}: missing or damaged ({reason[:200]}). Copy the whole model folder again."
            )
        ) from None
