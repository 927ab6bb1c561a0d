"""All that a neural run needs to go on exactly, as one file."""

import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tagger.errors import TaggerError, printable, short_name
from tagger.models.folder import write_bytes

Arrays = dict[str, NDArray[Any]]


class Checkpoint(NamedTuple):
    """The random numbers of an epoch follow from the seed and its number, so they need no state."""

    arrays: Arrays
    epochs: list[dict[str, float]]  # the history, from which the schedule and the best score follow
    data: str  # a digest of what was read, since a pipe or a hub model has no checksum

    def save(self, path: Path) -> None:
        fields = {"epochs": self.epochs, "data": self.data, "crc32": _checksum(self.arrays)}
        text = json.dumps(fields).encode()
        arrays = self.arrays | {"json": np.frombuffer(text, np.uint8)}
        write_bytes(path, safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, path: Path, data: str) -> "Checkpoint":
        name = printable(short_name(path))
        try:
            arrays = safetensors.numpy.load_file(path)
            fields = json.loads(arrays.pop("json").tobytes())
            if fields.pop("crc32") != _checksum(arrays):
                raise ValueError
            checkpoint = cls(arrays, **fields)
        except (safetensors.SafetensorError, KeyError, ValueError, TypeError):
            raise TaggerError(f"{name}: damaged. Start afresh with --force.") from None
        if checkpoint.data != data:
            raise TaggerError(f"{name}: the data has changed since. Start afresh with --force.")
        return checkpoint


def _checksum(arrays: Arrays) -> list[int]:
    return [zlib.crc32(np.ascontiguousarray(arrays[name]).data) for name in sorted(arrays)]
