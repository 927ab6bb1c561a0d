"""How the lines of a column file are cut into cells, and which lines hold no token."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate, compress, count, pairwise
from string import digits
from typing import Any, NamedTuple

from tagger.formats.cells import unquoted
from tagger.formats.column import looks_prefixed
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank

RANGE = re.compile(r"\d+[-.]\d+\t")  # a CoNLL-U range or empty node
COLUMN_NAMES = "# global.columns ="
WORDS = re.compile(r"[^ \t]+")
METADATA = re.compile(r"#+ *[^\W\d][\w.:-]*(?: [\w.:-]+)? *=(?: |[^\s]|$)")
EMPTY_CELLS = re.compile(r'""(?:\t"")+')

_DOCUMENT = re.compile(rf'^(?!# )(?:.*[ \t])?\ufeff?"?{DOCUMENT_MARK}"?(?:[ \t]|$)')
_REMARK = re.compile(r"#+ +\S|##+$")


class Kind(Enum):
    ROW = auto()
    BLANK = auto()
    COMMENT = auto()
    RANGE = auto()
    DOCUMENT = auto()
    HEADER = auto()


@dataclass(frozen=True)
class Dialect:
    separator: str = "\t"  # a space stands for any run of spaces and tabs
    width: int = 1
    header: tuple[str, ...] = ()
    declared: tuple[str, ...] = ()  # the names in the first line of CoNLL-U Plus
    may_quote: bool = False  # a spreadsheet may have put quotes around cells
    has_ranges: bool = False
    # The values of the columns that hold labels, by index. They tell "# NN" from "# note".
    labels: tuple[tuple[int, frozenset[str]], ...] = ()

    def cells(self, line: str) -> list[str]:
        """The cells of a row: `width` of them, unless the row is ragged."""
        cells = self.cells_as_typed(line)
        return unquoted(cells) if self.may_quote and '"' in line else cells

    def cells_as_typed(self, line: str) -> list[str]:
        if self.separator == " " or self.width == 1:
            return WORDS.findall(line)
        cells = [cell.strip(" ") or cell for cell in line.split("\t")]
        while len(cells) > self.width and is_blank(cells[-1]):
            cells.pop()
        if len(cells) != self.width:
            # Typed with a space for a tab, or lined up with several tabs.
            for retry in ([cell for cell in cells if cell], WORDS.findall(line)):
                if len(retry) == self.width and self.labels and self._has_labels(retry):
                    return retry
        return cells

    def grid(self, rows: list[str]) -> list[str] | None:
        """All cells of all rows at once, each row closed by a newline cell. None unless tidy."""
        text = f"{self.separator}\n{self.separator}".join([*rows, ""])
        if self.separator == " " or self.width == 1:
            is_tidy = (" " if self.separator == "\t" else "\t") not in text
        else:
            is_tidy = " " not in text or not (" \t" in text or "\t " in text or text[0] == " ")
        cells = text.split(self.separator)[:-1]
        closers = cells[self.width :: self.width + 1]
        is_even = len(cells) == len(rows) * (self.width + 1) and closers.count("\n") == len(rows)
        if not (is_tidy and is_even) or (self.separator == " " and "" in cells):
            return None
        if self.may_quote and '"' in text:
            for index in [i for i, row in enumerate(rows) if '"' in row]:
                start = index * (self.width + 1)
                cells[start : start + self.width] = self.cells(rows[index])
        return cells

    def kind(self, line: str, in_sentence: bool) -> Kind:
        if is_blank(line) or (self.may_quote and EMPTY_CELLS.fullmatch(line)):
            return Kind.BLANK
        if is_document_mark(line):
            return Kind.DOCUMENT
        line = line.removeprefix("\ufeff")  # files that were joined keep their marks
        if self.header and not in_sentence and tuple(self.cells(line)) == self.header:
            return Kind.HEADER
        if self.has_ranges and RANGE.match(line):
            return Kind.RANGE
        return self._hash_kind(line, in_sentence) if line[:1] == "#" else Kind.ROW

    def _hash_kind(self, line: str, in_sentence: bool) -> Kind:
        """Tell a comment from a token that starts with "#"."""
        cells = self.cells(line)
        is_spaced = self.separator == " " or "\t" not in line
        if METADATA.match(line) and (" " in line or len(cells) != self.width) and is_spaced:
            is_token = "=" in cells[0] and len(cells) == self.width and self._has_labels(cells)
            return Kind.ROW if is_token else Kind.COMMENT
        if len(cells) == self.width and (in_sentence or self._has_labels(cells)):
            return Kind.ROW
        # A hashtag's label may be one that the sample lacks, or a typing error.
        is_hashtag = len(cells) == self.width and (not is_spaced or cells[0].strip("#"))
        if is_hashtag and (not self._expects_prefixes() or _could_be_typing_error(cells[-1])):
            return Kind.ROW
        # What may be a token with a cell missing is a ragged row, and is refused as one.
        if cells[-1] == "O" or looks_prefixed(cells[-1]):
            return Kind.ROW
        is_remark = _REMARK.match(line) or (not in_sentence and (len(cells) > 1 or " " in line))
        return Kind.COMMENT if is_remark else Kind.ROW

    def _expects_prefixes(self) -> bool:
        return any(any(map(looks_prefixed, known)) for _, known in self.labels)

    def _has_labels(self, cells: list[str]) -> bool:
        return all(
            cells[index] in known
            or cells[index] == "O"
            or looks_prefixed(cells[index])
            or (cells[index].isdecimal() and all(map(str.isdecimal, known)))
            or ("O" not in known and _is_code(cells[index]))
            for index, known in self.labels
            if index
        )


class Outline(NamedTuple):
    """Indices into a stretch of lines."""

    is_row: bytearray  # a flag a line
    ends: list[int]  # of the sentences, counted in rows, from 0
    gaps: list[int]  # for each line that is no row, the number of rows before it
    others: list[tuple[int, Kind]]  # neither rows nor blank

    @property
    def rows(self) -> list[int]:
        return list(compress(count(), self.is_row))


@dataclass
class RowLines(Sequence[int]):
    """The line number of each row of a stretch, worked out when it is asked for."""

    first_line: int
    outline: Outline

    def __len__(self) -> int:
        return self.outline.ends[-1]

    def __getitem__(self, rows: Any) -> Any:
        gaps, rows = self.outline.gaps, range(len(self))[rows]
        if isinstance(rows, int):
            return self.first_line + rows + bisect(gaps, rows)
        shift = bisect(gaps, rows.start)
        if shift < len(gaps) and gaps[shift] < rows.stop:  # a comment among the rows
            return list(map(self.__getitem__, rows))
        return range(self.first_line + shift + rows.start, self.first_line + shift + rows.stop)


def outline(lines: list[str], dialect: Dialect) -> Outline:
    # Only these lines can be anything but a row.
    openers = "# \t\ufeff"
    openers += '"' if dialect.may_quote else ""
    openers += digits if dialect.has_ranges else ""
    openers += dialect.header[0][:1] if dialect.header else ""
    text = "\n".join(["", *lines, ""])
    between = re.split(f"\n(?=[\n{re.escape(openers)}])", text)[:-1]
    doubtful = list(accumulate((rows.count("\n") + 1 for rows in between), initial=-1))[1:]
    if DOCUMENT_MARK in text:
        doubtful = sorted(
            {*doubtful, *(i for i, line in enumerate(lines) if DOCUMENT_MARK in line)}
        )
    is_row = bytearray([True]) * len(lines)
    ends = [0]
    others: list[tuple[int, Kind]] = []
    gaps: list[int] = []
    for index in doubtful:
        rows = index - len(gaps)  # before this line
        if line := lines[index]:
            kind = dialect.kind(line, rows > ends[-1])
            if kind is Kind.ROW:
                continue
            if kind is not Kind.BLANK:
                others.append((index, kind))
        is_row[index] = False
        gaps.append(rows)
        if rows > ends[-1] and not (line and kind in (Kind.COMMENT, Kind.RANGE)):
            ends.append(rows)
    if len(lines) - len(gaps) > ends[-1]:
        ends.append(len(lines) - len(gaps))
    return Outline(is_row, ends, gaps, others)


def sample_rows(lines: list[str], dialect: Dialect) -> list[list[list[str]]]:
    """The rows of each sentence, without the ragged ones."""
    is_row, ends, *_ = outline(lines, dialect)
    cut = list(map(dialect.cells, compress(lines, is_row)))
    sentences = (cut[a:b] for a, b in pairwise(ends))
    kept = ([row for row in cells if len(row) == dialect.width] for cells in sentences)
    return [rows for rows in kept if rows]


def is_document_mark(line: str) -> bool:
    return DOCUMENT_MARK in line and _DOCUMENT.search(line) is not None


def _could_be_typing_error(cell: str) -> bool:
    return cell == "0" or cell.isupper()


def _is_code(cell: str) -> bool:
    return cell == cell.upper() and not cell.isdecimal()
