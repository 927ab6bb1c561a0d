"""What a run was made from: its data, and the libraries."""

import hashlib
import platform
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from tagger.config import Config, dump_config
from tagger.config.schema import FILE_LISTS, applies

_LIBRARIES = ("tagger", "numpy", "numba", "torch", "onnxruntime", "seqeval")
_FOR_HUB = ("transformers", "tokenizers")


def provenance(config: Config) -> dict[str, Any]:
    names = _LIBRARIES + _FOR_HUB * bool(config.model.vectors)
    versions = {n: d.version for n in names for d in metadata.distributions(name=n)}
    return {
        "fingerprint": fingerprint(config),
        "sha256": checksums(config),
        "versions": {"python": platform.python_version(), **versions},
    }


def fingerprint(config: Config) -> str:
    """The same for the same settings and the same data."""
    text = dump_config(config.model_copy(update={"output": None})) + repr(checksums(config))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def checksums(config: Config) -> dict[str, str]:
    """Of the files that a run reads. A pipe cannot be read twice, and has none."""
    kind = config.model.type
    named = (getattr(config.data, k.partition(".")[2]) for k in FILE_LISTS if applies(k, kind))
    paths = [path for files in named for path in files]
    paths += map(Path, config.model.vectors if applies("model.vectors", kind) else ())
    return {
        str(p): _sha256(p, p.stat().st_size, p.stat().st_mtime_ns) for p in paths if p.is_file()
    }


@cache
def _sha256(path: Path, *state: int) -> str:
    """`state` is only to tell a changed file from the one that is remembered."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
