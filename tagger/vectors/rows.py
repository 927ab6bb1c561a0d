"""Vectors as bytes in a file, which is mapped and never read whole.

Each row is its own scale times 8-bit numbers. It has a checksum, which is tested when it is used.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagger.arrays import Floats, Ints, SmallInts
from tagger.compiled import kernel
from tagger.errors import TaggerError, printable

_MAPPINGS: ContextVar[ExitStack | None] = ContextVar("mappings", default=None)


@contextmanager
def closing_vector_files() -> Iterator[ExitStack]:
    """Close every vector file that the block maps: at its end, or earlier with `close()`.

    Windows refuses to rename, replace or delete a mapped file. Letting go of the models is not
    enough, since a traceback or a cycle can keep one alive.
    """
    with ExitStack() as mappings:
        token = _MAPPINGS.set(mappings)
        try:
            yield mappings
        finally:
            _MAPPINGS.reset(token)


@dataclass(eq=False)
class VectorFile:
    path: Path
    content: NDArray[np.int8]  # mapped; a pickle holds the bytes themselves

    @classmethod
    def map(cls, path: Path) -> "VectorFile":
        file = cls(path, np.asarray(np.memmap(path, np.int8, "r")))
        if (mappings := _MAPPINGS.get()) is not None:
            mappings.callback(file.close)
        return file

    def close(self) -> None:
        """NumPy unmaps a file with the last array over it, so nothing else may keep a view."""
        del self.content


class Rows(NamedTuple):
    file: VectorFile
    start: int  # the first byte
    width: int
    scales: Floats
    checksums: SmallInts

    @classmethod
    def open(
        cls, file: VectorFile, start: int, width: int, scales: Floats, checksums: Any
    ) -> "Rows":
        """The rows that begin at byte `start`."""
        if len(scales) != len(checksums) or start + len(scales) * width > len(file.content):
            raise ValueError(f"{file.path.name} does not hold the vectors that are listed")
        return cls(file, start, width, scales, checksums)

    @property
    def numbers(self) -> NDArray[np.int8]:
        """(rows, width), as a view of the file."""
        end = self.start + len(self.scales) * self.width
        return self.file.content[self.start : end].reshape(-1, self.width)

    @classmethod
    def append(cls, path: Path, blocks: Iterable[Floats]) -> "Rows":
        """Add rows to the file. All are scaled alike, to a mean square of 1."""
        scales, checksums, squares = [], [], 0.0
        with path.open("ab") as file:
            start = file.tell()
            for block in blocks:
                scales.append((np.abs(block).max(axis=1) / 127).clip(min=1e-30))
                numbers = np.rint(block / scales[-1][:, None]).astype(np.int8)
                checksums.append(_checksums(numbers))
                squares += np.square(block, dtype=np.float64).mean(axis=1).sum()
                file.write(numbers.tobytes())
        joined = np.concatenate(scales)
        joined = (joined / (np.sqrt(squares / len(joined)) or 1)).astype(np.float32)
        return cls.open(
            VectorFile.map(path), start, block.shape[1], joined, np.concatenate(checksums)
        )

    def means(self, rows: Ints, owners: Ints, count: int) -> Floats:
        """(count, width) the mean of each owner's rows; zeros for one that has none."""
        numbers = self.numbers[rows]
        if not np.array_equal(_checksums(numbers), self.checksums[rows]):
            raise TaggerError(
                f"{printable(str(self.file.path))}: damaged. Copy the whole model folder again."
            )
        shares = (self.scales[rows] / np.bincount(owners)[owners]).astype(np.float32)
        return _sums(numbers, shares, owners, count)


@kernel
def _checksums(numbers: NDArray[np.int8]) -> SmallInts:
    out = np.empty(len(numbers), np.int32)
    for row in range(len(numbers)):
        total = 0
        for column in range(numbers.shape[1]):
            total += numbers[row, column] * (2 * column + 1)
        out[row] = total
    return out


@kernel
def _sums(numbers: NDArray[np.int8], shares: Floats, owners: Ints, count: int) -> Floats:
    out = np.zeros((count, numbers.shape[1]), np.float32)
    for row in range(len(numbers)):
        for column in range(numbers.shape[1]):
            out[owners[row], column] += shares[row] * np.float32(numbers[row, column])
    return out
