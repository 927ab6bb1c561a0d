"""Column files: a token a line, and a blank line between sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.base import (
    EditableBlock,
    SentenceWriter,
    require_writable,
)
from tagger.formats.choice import PREDICTED
from tagger.formats.conll_layout import Kind, Layout
from tagger.formats.paragraphs import DOCUMENT_MARK, whole_sentences
from tagger.formats.table import TableReader, columns_of, is_header, require_table_cells
from tagger.reading import ReadOptions
from tagger.sentence import Prediction, Sentence

_NAMES_COMMENT = "# global.columns ="


class Outline(NamedTuple):
    """Indices into a stretch of lines."""

    rows: list[int]
    ends: list[int]  # of the sentences, as indices into `rows`, from 0
    others: list[tuple[int, Kind]]  # neither rows nor blank


def outline(lines: list[str], layout: Layout) -> Outline:
    # Only these lines can be anything but a row.
    openers = "# \t\ufeff" + (layout.header[0][:1] if layout.header else "")
    doubtful = [i for i, line in enumerate(lines) if line[:1] in openers or DOCUMENT_MARK in line]
    rows: list[int] = []
    ends = [0]
    others: list[tuple[int, Kind]] = []
    position = 0
    for index in doubtful:
        line = lines[index]
        kind = layout.kind(line, index > position or len(rows) > ends[-1]) if line else Kind.BLANK
        if kind is Kind.ROW:
            continue
        rows += range(position, index)
        position = index + 1
        if kind is not Kind.BLANK:
            others.append((index, kind))
        if kind is not Kind.COMMENT and len(rows) > ends[-1]:
            ends.append(len(rows))
    rows += range(position, len(lines))
    if len(rows) > ends[-1]:
        ends.append(len(rows))
    return Outline(rows, ends, others)


def sample_rows(lines: list[str], layout: Layout) -> list[list[list[str]]]:
    """The rows of each sentence, without the ragged ones."""
    rows, ends, _ = outline(lines, layout)
    sentences = ([layout.cells(lines[i]) for i in rows[a:b]] for a, b in pairwise(ends))
    kept = ([row for row in cells if len(row) == layout.width] for cells in sentences)
    return [rows for rows in kept if rows]


class ConllReader(TableReader):
    format = "conll"

    def _settle(self, sample: list[str]) -> None:
        layout = self._layout = Layout.of(sample)
        certain = [line for line in sample if not line.startswith("#")]
        rows = list(chain.from_iterable(sample_rows(certain, layout)))
        if rows and is_header(rows[0], rows[1:], self.request.options):
            layout.header = rows[0]
        for column in columns_of(sample_rows(certain, layout), None):
            if column.is_closed and not column.is_index:
                layout.labels[column.index] = frozenset(column.counts)
        sentences = sample_rows(sample, layout)
        if sentences:
            names = layout.header or _declared_names(sample, layout.width)
            self._choose(columns_of(sentences, names))
            self.has_extras |= any(
                kind is not Kind.HEADER for _, kind in outline(sample, layout).others
            )

    def _blocks(self) -> Iterator["ConllBlock"]:
        for first_line, lines in whole_sentences(self.source):
            yield self._block(first_line, lines)

    def _block(self, first_line: int, lines: list[str]) -> "ConllBlock":
        layout, name = self._layout, self.source.name
        shape = outline(lines, layout)
        rows = [lines[index] for index in shape.rows]
        numbers = [first_line + index for index in shape.rows]
        tidy = layout.grid(rows)
        cells = self._cut_one_by_one(rows, numbers) if tidy is None else tidy
        whole = self._as_sentence(lambda index: cells[index :: layout.width + 1], numbers)
        tokens, tags, predicted = whole.tokens, whole.tags, whole.predicted
        sentences = []
        for a, b in pairwise(shape.ends):
            if b - a > limits.SENTENCE_TOKENS:
                raise limits.long_sentence(whole.where(a))
            sentences.append(
                Sentence(
                    tokens[a:b],
                    tags and tags[a:b],
                    name,
                    numbers[a:b],
                    predicted and predicted[a:b],
                )
            )
        return ConllBlock(
            sentences, lines, shape, tidy is not None, layout, self._tags, self.source.newline
        )

    def _cut_one_by_one(self, rows: list[str], numbers: list[int]) -> list[str]:
        grid: list[str] = []
        for row, number in zip(rows, numbers, strict=True):
            cells = self._layout.cells(row)
            if len(cells) != self._layout.width:
                self.request.on_bad_row(self._ragged(row, len(cells), number))
                cells = ["_"] * self._layout.width
            grid += cells
            grid.append("\n")
        return grid

    def _ragged(self, row: str, found: int, number: int) -> TaggerError:
        width = self._layout.width
        if found < width:
            advice = "Add the missing tag or field"
            advice += ', or put a space after "#" if it is a comment.' if row[0] == "#" else "."
        elif self._layout.separator == " ":
            advice = "If a token holds a space, separate the columns with tabs."
        else:
            advice = "Remove the extra field."
        if not self.request.want.needs_tags and self.request.options.format is None:
            advice += " If this is prose, say so with --from text."
        return self.source.error(
            number,
            f"{quote(row)} has {counted(found, 'column')}; other rows have {width}. {advice}",
        )


@dataclass
class ConllBlock(EditableBlock):
    lines: list[str]
    outline: Outline
    is_tidy: bool
    layout: Layout
    tag_index: int | None
    newline: str

    def with_predictions(self, predictions: Sequence[Prediction]) -> str:
        lines, separator = self.lines.copy(), self.layout.separator
        tags = list(chain.from_iterable(prediction.tags for prediction in predictions))
        self._require_fit(tags)
        if not self.is_tidy and separator == "\t":
            for index in self.outline.rows:  # stray tabs would push the new cell out of its column
                while lines[index].count("\t") >= self.layout.width and lines[index][-1] in "\t ":
                    lines[index] = lines[index][:-1]
        for index, tag in zip(self.outline.rows, tags, strict=True):
            lines[index] = f"{lines[index]}{separator}{tag}"
        for index, kind in self.outline.others:
            if kind is not Kind.COMMENT:
                lines[index] += separator + (PREDICTED if kind is Kind.HEADER else "O")
        return self.newline.join([*lines, ""])

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        lines = self.lines.copy()
        flat = list(chain.from_iterable(tags))
        self._require_fit(flat)
        for index, tag in zip(self.outline.rows, flat, strict=False):
            line, position, cell = lines[index], 0, ""
            for following in self.layout.cells(line)[: (self.tag_index or 0) + 1]:
                position, cell = line.index(following, position + len(cell)), following
            lines[index] = line[:position] + tag + line[position + len(cell) :]
        return self.newline.join([*lines, ""])

    def _require_fit(self, tags: list[str]) -> None:
        forbidden = self.layout.separator + "\t"
        for tag in sorted(set(tags)):
            require_writable(self.sentences[0], [tag], "this file's columns", forbidden)


class ConllWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        columns = self._columns(sentence)
        require_table_cells(sentence, columns, "a column file", "\t" if len(columns) > 1 else "\t ")
        rows = list(zip(*columns.values(), strict=True))
        lines = ["\t".join(row) for row in rows]
        # A real header keeps the first row from being read as one, or as a byte-order mark.
        if self._count == 1 and (
            is_header(rows[0], rows[1:], ReadOptions()) or lines[0][0] == "\ufeff"
        ):
            lines.insert(0, "\t".join(columns))
        return "\n".join([*lines, "", ""])


def _declared_names(sample: list[str], width: int) -> list[str] | None:
    """The column names of CoNLL-U Plus."""
    names = sample[0].removeprefix(_NAMES_COMMENT).split()
    return names if sample[0].startswith(_NAMES_COMMENT) and len(names) == width else None
