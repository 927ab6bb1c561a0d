"""What a run was made from: its data, and the libraries."""

import hashlib
import json
import os
import platform
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from operator import attrgetter
from pathlib import Path
from typing import Any

from tagger.config import Config
from tagger.config.schema import FILE_LISTS, applies
from tagger.files.model_files import CARD

_LIBRARIES = ("tagger", "numpy", "numba", "torch", "onnxruntime", "seqeval")
_FOR_HUB = ("transformers", "tokenizers")
FIRST_RECIPE = 1  # of a run that names none
# Raise it when a config comes to train another BiLSTM or to hold out another dev set, so that old
# and new runs are never mixed.
_RECIPE = 3


def provenance(config: Config) -> dict[str, Any]:
    """Its `fingerprint` is the same for the same settings and data, wherever the files are."""
    versions = _versions(_LIBRARIES + _FOR_HUB * bool(_sources(config)))
    checksums = _checksums(config)
    settings = config.model_dump(mode="json", exclude={"output"})
    text = json.dumps(settings | {"files": list(checksums.values())})
    for path, checksum in checksums.items():
        text = text.replace(json.dumps(path), checksum)
    return {
        "fingerprint": hashlib.sha256(text.encode()).hexdigest(),
        "recipe": _RECIPE if config.model.kind == "neural" or not config.data.dev else FIRST_RECIPE,
        "sha256": checksums,
        "versions": {"python": platform.python_version(), **versions},
    }


@cache
def _versions(names: tuple[str, ...]) -> dict[str, str]:
    return {name: found.version for name in names for found in metadata.distributions(name=name)}


def _sources(config: Config) -> list[str]:
    """Of pretrained knowledge: files, folders and names on the hub."""
    model = config.model
    named: dict[str, Sequence[str | None]] = {
        "vectors": model.vectors,
        "pretrained": [model.pretrained],
    }
    named["teacher"] = [config.train.teacher]
    return [s for key, sources in named.items() if applies(key, model.kind) for s in sources if s]


def _checksums(config: Config) -> dict[str, str]:
    """Of the files that a run reads. A pipe cannot be read twice, and has none."""
    kind = config.model.kind
    named = (attrgetter(k)(config) for k in FILE_LISTS if applies(k, kind))
    paths = [path for files in named for path in files]
    for source in map(Path, _sources(config)):
        # A file, a model's folder, or a file within an archive.
        paths += sorted(source.iterdir()) if source.is_dir() else [source, *source.parents]
    if config.train.init_from not in (None, config.output):  # in its own folder it is replaced
        paths.append(Path(config.train.init_from or "", CARD))
    return {str(path): found for path in paths if (found := checksum(path))}


def checksum(path: Path) -> str | None:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    return _sha256(path, path.stat().st_size, path.stat().st_mtime_ns)


@cache
def _sha256(path: Path, *state: int) -> str:
    """`state` is only to tell a changed file from the one that is remembered."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
