"""A sample of one column (or field, or key), and what its cells look like."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import chain

from tagger.formats.request import Landmark
from tagger.reading import ColumnKey
from tagger.schemes import OUTSIDE, UNKNOWN, UNKNOWN_MARK, is_typed, label_of, parts
from tagger.sentence import Sentence

_NUMBER = re.compile(r"[-+]?\d[\d.,:e-]*")
_PLACEHOLDERS = frozenset(["", "_", "-"])
_UNKNOWN = (UNKNOWN_MARK, UNKNOWN)
_FEW = 3  # so few tagged tokens can differ in label by chance

Rows = Sequence[Sequence[str]]


class Likeness(IntEnum):
    UNRELATED = 0
    POSSIBLE = 1  # too few tags other than O to tell
    LIKE = 2


@dataclass(eq=False)
class Column:
    number: int | None  # from 1, where columns have an order
    name: str | None
    sentences: Sequence[Sequence[str]]

    @property
    def key(self) -> ColumnKey:
        return self.name or self.number or ""

    @property
    def index(self) -> int:
        return (self.number or 1) - 1

    @cached_property
    def cells(self) -> list[str]:
        return list(chain.from_iterable(self.sentences))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(_NUMBER.fullmatch, self.counts))

    @cached_property
    def is_index(self) -> bool:
        """Whether it counts the rows, within each sentence or through the file."""
        expected = {"0", "1"}
        for cells in self.sentences:
            if not (cells[0] in expected and cells[0].isdecimal()):
                return False
            first = int(cells[0])
            if list(cells) != [str(first + i) for i in range(len(cells))]:
                return False
            expected = {"0", "1", str(first + len(cells))}
        return True

    @cached_property
    def is_sentence_id(self) -> bool:
        """Whether it never changes within a sentence."""
        same = all(len(set(cells) - {""}) <= 1 for cells in self.sentences)
        return same and len(self.cells) > len(self.sentences)

    @cached_property
    def is_empty(self) -> bool:
        return self.counts.keys() <= _PLACEHOLDERS

    @cached_property
    def is_coded(self) -> bool:
        """Whether all cells are like NNP or 12: no letter but ASCII capitals."""
        return all(cell.isascii() and cell == cell.upper() for cell in self.counts)

    @cached_property
    def has_spans(self) -> bool:
        """Whether it holds span tags, allowing for some typing errors."""
        prefixed = sum(n for cell, n in self.counts.items() if looks_prefixed(cell))
        outside = sum(self.counts[cell] for cell in OUTSIDE) + self.counts["0"] * bool(prefixed)
        known = len(self.cells) - sum(self.counts[cell] for cell in _UNKNOWN)
        return prefixed + outside >= 0.7 * known or 2 * self.counts["O"] > known

    @cached_property
    def is_closed(self) -> bool:
        """Whether it could hold labels: a few values that come again and again."""
        return self.has_spans or self.is_coded or 3 * len(self.counts) <= len(self.cells)

    @cached_property
    def labels(self) -> Counter[str]:
        labels: Counter[str] = Counter()
        for cell, count in self.counts.items():
            if cell not in OUTSIDE and cell not in _UNKNOWN:
                labels[label_of(cell)] += count
        return labels

    def likeness(self, other: "Column") -> Likeness:
        ours, theirs = self.labels, other.labels
        shared = ours.keys() & theirs.keys()
        if self.has_spans and other.has_spans:
            if shared:
                return Likeness.LIKE
            unknown = not ours or not theirs or max(ours.total(), theirs.total()) <= _FEW
            return Likeness.POSSIBLE if unknown else Likeness.UNRELATED
        if not ours or not theirs:
            has_outside = all(not OUTSIDE.isdisjoint(c.counts) for c in (self, other))
            return Likeness.POSSIBLE if has_outside else Likeness.UNRELATED
        covered = (
            2 * sum(side[label] for label in shared) >= side.total() for side in (ours, theirs)
        )
        return Likeness.LIKE if any(covered) else Likeness.UNRELATED

    def __str__(self) -> str:
        return f'"{self.name}"' if self.name else f"column {self.number}"


def columns_of(sentences: Sequence[Rows], names: Sequence[str] | None) -> list[Column]:
    """`sentences` hold rows of one width."""
    by_column = zip(*(zip(*rows, strict=True) for rows in sentences), strict=True)
    return [
        Column(index + 1, names[index] or None if names else None, cells)
        for index, cells in enumerate(by_column)
    ]


def looks_prefixed(cell: str) -> bool:
    """B-PER, or a bare B. Single small letters are far more often tokens."""
    return is_typed(cell) or (cell.isupper() and parts(cell) is not None)


def landmark_column(landmark: Landmark) -> Column:
    """A column that stands for a whole corpus with these labels."""
    cells = [f"B-{label}" if label else "B" for label in landmark.labels]
    return Column(None, None, [(cells if landmark.has_spans else landmark.labels) * (_FEW + 1)])


def tags_of(sentences: Iterable[Sentence]) -> Column:
    return Column(None, None, [sentence.tags or [] for sentence in sentences])


def landmark_of(sentences: Iterable[Sentence], key: ColumnKey | None = None) -> Landmark:
    column = tags_of(sentences)
    labels = column.labels if column.has_spans else column.counts
    return Landmark(tuple(sorted(labels)), column.has_spans, key)
