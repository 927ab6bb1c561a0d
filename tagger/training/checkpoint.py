"""All that a neural run needs to go on exactly, as one file."""

import json
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from tagger.errors import TaggerError, printable, short_name
from tagger.files.drafts import replacing

Arrays = dict[str, NDArray[Any]]


class Checkpoint(NamedTuple):
    """The random numbers of an epoch follow from the seed and its number, so they need no state."""

    arrays: Arrays
    epochs: list[dict[str, float]]  # the history, from which the schedule and the best score follow
    data: str  # a digest of what was read, since a pipe or a hub model has no checksum

    def save(self, path: Path) -> None:
        """As NumPy's zip, which is written an array at a time and has a checksum for each."""
        text = json.dumps({"epochs": self.epochs, "data": self.data})
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, json=text, **self.arrays)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Path, data: str) -> "Checkpoint":
        name = printable(short_name(path))
        try:
            with np.load(path, allow_pickle=False) as saved:
                arrays = dict(saved)
            checkpoint = cls(arrays, **json.loads(arrays.pop("json").item()))
        except (BadZipFile, EOFError, KeyError, ValueError):
            raise TaggerError(f"{name}: damaged. Start afresh with --force.") from None
        if checkpoint.data != data:
            raise TaggerError(f"{name}: the data has changed since. Start afresh with --force.")
        return checkpoint
