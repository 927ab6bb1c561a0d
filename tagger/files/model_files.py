"""The names of the files in a model folder."""

import json
from pathlib import Path

FORMAT = "tagger-model"

CARD = "model.json"
CONFIG = "config.yaml"
METRICS = "metrics.json"
HISTORY = "history.json"
TRAINING_HASHES = "training_hashes.safetensors"
TRAINING_WORDS = "training_words.json"  # these two are in place of the hashes in older folders
TRAINING_ENTITIES = "training_entities.json"
PROVENANCE = "provenance.json"
VOCABULARY = "vocabulary.json"
WEIGHTS = "weights.safetensors"
WORD_GRAPH = "words.onnx"
VECTORS = "vectors.bin"
FILES = (
    *(CARD, CONFIG, METRICS, HISTORY, PROVENANCE),
    *(TRAINING_HASHES, TRAINING_WORDS, TRAINING_ENTITIES),
    *(VECTORS, VOCABULARY, WEIGHTS, WORD_GRAPH),
)

DRAFT = ".training"  # a folder within the run's: an old model stays whole until the new one is
SWEEP = "sweep.json"  # in a folder of many runs


def is_model(folder: Path) -> bool:
    try:
        fields = json.loads((folder / CARD).read_bytes()) if (folder / CARD).is_file() else None
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(fields, dict) and fields.get("format") == FORMAT


def is_part_of_a_run(path: Path) -> bool:
    """Whether a model or a sweep has this file, or would take it for one of its own."""
    folder, name = path.parent, path.name.lower()
    if name == SWEEP:
        return path.exists() and any(map(is_model, folder.iterdir()))
    return folder.name == DRAFT or (name in FILES and is_model(folder))
