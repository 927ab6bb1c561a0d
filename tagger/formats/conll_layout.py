"""How the lines of a column file are cut into cells, and which lines hold no token."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from tagger.formats.column import looks_prefixed
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank

_WORDS = re.compile(r"[^ \t]+")
_METADATA = re.compile(r"#+ *[^\W\d][\w.:-]*(?: [\w.:-]+)? *=(?: |[^\s]|$)")
_REMARK = re.compile(r"#+ +\S|##+$")


class Kind(Enum):
    ROW = auto()
    BLANK = auto()
    COMMENT = auto()
    DOCUMENT = auto()
    HEADER = auto()


@dataclass
class Layout:
    separator: str = "\t"  # a space stands for any run of spaces and tabs
    width: int = 1
    header: list[str] | None = None
    # The values of the columns that hold labels, by index. They tell "# NN" from "# note".
    labels: dict[int, frozenset[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Layout":
        """The separator and the width that most rows have."""
        rows = [line for line in lines if not is_blank(line) and not is_document_mark(line)]
        rows = [r for r in rows if r[0] != "#"] or [r for r in rows if not _METADATA.match(r)]
        if not rows:
            return cls()
        tabbed = [row for row in rows if "\t" in row.strip(" \t")]
        widths = Counter(len(_WORDS.findall(row)) for row in rows)
        if 2 * len(tabbed) < len(rows):
            width = max(widths, key=lambda w: (widths[w], w))
            return cls(" " if width > 1 else "\t", width)
        # Cells at the end of a row may be empty, and rows may end in stray tabs.
        ranges = Counter((r.rstrip(" \t").count("\t") + 1, r.count("\t") + 1) for r in tabbed)
        fits = {
            w: sum(n for (low, high), n in ranges.items() if low <= w <= high) for w, _ in ranges
        }
        return cls("\t", max(fits, key=lambda w: (fits[w], w)))

    def cells(self, line: str) -> list[str]:
        """The cells of a row: `width` of them, unless the row is ragged."""
        if self.separator == " " or self.width == 1:
            return _WORDS.findall(line)
        cells = [cell.strip(" ") or cell for cell in line.split("\t")]
        while len(cells) > self.width and is_blank(cells[-1]):
            cells.pop()
        if len(cells) != self.width:
            # Typed with a space for a tab, or lined up with several tabs.
            for retry in ([cell for cell in cells if cell], _WORDS.findall(line)):
                if len(retry) == self.width and self.labels and self._has_labels(retry):
                    return retry
        return cells

    def grid(self, rows: list[str]) -> list[str] | None:
        """All cells of all rows at once, each row closed by a newline cell. None unless tidy."""
        text = f"{self.separator}\n{self.separator}".join([*rows, ""])
        if self.separator == " " or self.width == 1:
            is_tidy = (" " if self.separator == "\t" else "\t") not in text
        else:
            is_tidy = " \t" not in text and "\t " not in text and not text.startswith(" ")
        cells = text.split(self.separator)[:-1]
        closers = cells[self.width :: self.width + 1]
        is_even = len(cells) == len(rows) * (self.width + 1) and closers.count("\n") == len(rows)
        has_runs = self.separator == " " and "" in cells
        return cells if is_tidy and is_even and not has_runs else None

    def kind(self, line: str, in_sentence: bool) -> Kind:
        if is_blank(line):
            return Kind.BLANK
        if is_document_mark(line):
            return Kind.DOCUMENT
        if self.header and not in_sentence and self.cells(line.lstrip("\ufeff")) == self.header:
            return Kind.HEADER
        if line[0] != "#":
            return Kind.ROW
        cells = self.cells(line)
        is_spaced = self.separator == " " or "\t" not in line
        if _METADATA.match(line) and (" " in line or len(cells) != self.width) and is_spaced:
            is_token = "=" in cells[0] and len(cells) == self.width and self._has_labels(cells)
            return Kind.ROW if is_token else Kind.COMMENT
        if len(cells) == self.width and (in_sentence or self._has_labels(cells)):
            return Kind.ROW
        if len(cells) == self.width and not is_spaced and not self._expects_spans():
            return Kind.ROW
        # What may be a token with a cell missing is a ragged row, and is refused as one.
        if cells[-1] == "O" or looks_prefixed(cells[-1]):
            return Kind.ROW
        is_remark = _REMARK.match(line) or (not in_sentence and (len(cells) > 1 or " " in line))
        return Kind.COMMENT if is_remark else Kind.ROW

    def _expects_spans(self) -> bool:
        return any("O" in known for known in self.labels.values())

    def _has_labels(self, cells: list[str]) -> bool:
        return all(
            cells[index] in known
            or cells[index] == "O"
            or looks_prefixed(cells[index])
            or (cells[index].isdecimal() and all(map(str.isdecimal, known)))
            or ("O" not in known and _is_code(cells[index]))
            for index, known in self.labels.items()
            if index
        )


def is_document_mark(line: str) -> bool:
    return DOCUMENT_MARK in line and DOCUMENT_MARK in _WORDS.findall(line.lstrip("\ufeff"))


def _is_code(cell: str) -> bool:
    return cell == cell.upper() and not cell.isdecimal()
