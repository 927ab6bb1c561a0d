"""Column files: a token a line, and a blank line between sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.conll_layout import RANGE, Kind, Layout, RowLines, outline, sample_rows
from tagger.formats.conll_output import ConllBlock
from tagger.formats.paragraphs import DOCUMENT_COMMENTS, whole_sentences
from tagger.formats.table import (
    TableReader,
    columns_of,
    is_header,
)
from tagger.sentence import Sentence

_NAMES_COMMENT = "# global.columns ="
_HEADER_LINES = 2000  # enough to tell a header from the rows below it


class ConllReader(TableReader):
    format = "conll"

    def _settle(self, sample: list[str]) -> None:
        layout = self._layout = Layout.of(sample)
        certain = [line for line in sample if not line.startswith("#")]
        if any(map(RANGE.match, certain)) or (sample[:1] and sample[0].startswith(_NAMES_COMMENT)):
            words = sample_rows(certain, replace(layout, has_ranges=True))
            layout.has_ranges = (
                layout.width > 2 and bool(words) and columns_of(words, None)[0].is_index
            )
        rows = list(chain.from_iterable(sample_rows(certain[:_HEADER_LINES], layout)))
        if rows and is_header(rows[0], rows[1:], self.request.options):
            layout.header = rows[0]
        sentences = sample_rows(certain, layout)
        for column in columns_of(sentences, None):
            if column.is_closed and not column.is_index:
                layout.labels[column.index] = frozenset(column.counts)
        if len(certain) < len(sample):  # the labels now tell hashtags from comments
            sentences = sample_rows(sample, layout)
        if sentences:
            names = layout.header or _declared_names(sample, layout.width)
            self._choose(columns_of(sentences, names))
            self.has_extras |= any(
                kind is not Kind.HEADER for _, kind in outline(sample, layout).others
            )

    def _blocks(self) -> Iterator[ConllBlock]:
        for first_line, lines in whole_sentences(self.source):
            yield self._block(first_line, lines)

    def _block(self, first_line: int, lines: list[str]) -> ConllBlock:
        layout, name = self._layout, self.source.name
        shape = outline(lines, layout)
        self._document_lines += [
            first_line + index
            for index, kind in shape.others
            if kind is Kind.DOCUMENT or lines[index].startswith(DOCUMENT_COMMENTS)
        ]
        rows = list(compress(lines, shape.is_row))
        numbers = RowLines(first_line, shape)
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
            if whole.evidence:
                sentences[-1].evidence = [cells[a:b] for cells in whole.evidence]
        return ConllBlock(
            sentences, lines, shape, tidy is not None, layout, self._tags, self.source.newline
        )

    def _cut_one_by_one(self, rows: list[str], numbers: Sequence[int]) -> list[str]:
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


def _declared_names(sample: list[str], width: int) -> list[str] | None:
    """The column names of CoNLL-U Plus."""
    names = sample[0].removeprefix(_NAMES_COMMENT).split()
    return names if sample[0].startswith(_NAMES_COMMENT) and len(names) == width else None
