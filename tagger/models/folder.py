"""The model folder: JSON, safetensors and an ONNX graph. Loading runs no code from it."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.numpy

from tagger.errors import TaggerError, printable
from tagger.features.vocabulary import Vocabulary
from tagger.models.base import Card, Model
from tagger.models.neural import NeuralModel, Weights, onnx_words

FORMAT = "tagger-model"
FORMAT_VERSION = 1

CARD = "model.json"
CONFIG = "config.yaml"
METRICS = "metrics.json"
HISTORY = "history.json"
TRAINING_WORDS = "training_words.json"
VOCABULARY = "vocabulary.json"
WEIGHTS = "weights.safetensors"
WORD_GRAPH = "words.onnx"
_NEEDED = (VOCABULARY, WEIGHTS, WORD_GRAPH)
FILES = (CARD, CONFIG, METRICS, HISTORY, TRAINING_WORDS, *_NEEDED)


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=indent) + "\n"
    path.write_text(text, "utf-8", errors="backslashreplace")


def read_json(path: Path) -> Any:
    with _reading(path):
        return json.loads(path.read_bytes())


def save_card(folder: Path, card: Card) -> None:
    """Once the files that tagging needs are written."""
    checksums = {name: zlib.crc32((folder / name).read_bytes()) for name in _NEEDED}
    fields = {"format": FORMAT, "format_version": FORMAT_VERSION, **card.to_json()}
    write_json(folder / CARD, fields | {"crc32": checksums})


def save_neural(folder: Path, vocabulary: Vocabulary, weights: Weights, graph: bytes) -> None:
    write_json(folder / VOCABULARY, vocabulary.to_json(), indent=None)
    (folder / WEIGHTS).write_bytes(safetensors.numpy.save(dict(weights)))
    (folder / WORD_GRAPH).write_bytes(graph)


def is_model(folder: Path) -> bool:
    try:
        fields = read_json(folder / CARD)
    except TaggerError:
        return False
    return isinstance(fields, dict) and fields.get("format") == FORMAT


def load_card(folder: Path) -> Card:
    name = printable(str(folder))
    with _reading(folder / CARD):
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
        return Card.from_json(fields)


def load_model(folder: Path, card: Card) -> Model:
    if card.type != "neural":
        raise TaggerError(
            f"{folder}: this release has no models of type {card.type}. Upgrade tagger."
        )
    checksums = read_json(folder / CARD).get("crc32", {})
    vocabulary, weights, graph = (_checked(folder / name, checksums) for name in _NEEDED)
    with _reading(folder):
        tensors = safetensors.numpy.load(weights)
        words = onnx_words(graph, tensors["table"])
        model = NeuralModel(card.tagset, Vocabulary(**json.loads(vocabulary)), tensors, words)
        model.check()
    return model


def _checked(path: Path, checksums: dict[str, int]) -> bytes:
    with _reading(path):
        data = path.read_bytes()
        if zlib.crc32(data) != checksums[path.name]:
            raise ValueError(f"not the file that {CARD} describes")
    return data


@contextmanager
def _reading(path: Path) -> Iterator[None]:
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
