"""Column files: a token a line, and a blank line between sentences."""

from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.conll_lines import Kind, Outline, RowLines, outline
from tagger.formats.conll_output import ConllBlock
from tagger.formats.layouts import ConllLayout
from tagger.formats.paragraphs import DOCUMENT_COMMENTS, document_name, whole_sentences
from tagger.formats.table import Cells, TableReader
from tagger.sentence import Sentence


class ConllReader(TableReader):
    layout: ConllLayout

    def _blocks(self) -> Iterator[ConllBlock]:
        for first_line, lines in whole_sentences(self.source):
            yield self._block(first_line, lines)

    def _block(self, first_line: int, lines: list[str]) -> ConllBlock:
        dialect, name = self.layout.dialect, self.source.name
        shape = outline(lines, dialect)
        rows = list(compress(lines, shape.is_row))
        numbers = RowLines(first_line, shape)
        tidy = dialect.grid(rows)
        cells = self._cut_one_by_one(rows, numbers) if tidy is None else tidy

        def column(index: int) -> list[str]:
            return cells[index :: dialect.width + 1]

        whole = self._as_sentence(column, numbers)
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
        self._hold_to_layout(sentences, tokens, column)
        if self.request.needs_documents:
            self._note_documents(lines, shape, numbers, column)
        return ConllBlock(
            sentences, lines, shape, tidy is not None, self.layout, self.source.newline
        )

    def _note_documents(
        self, lines: list[str], shape: Outline, numbers: RowLines, column: Cells
    ) -> None:
        if self.layout.documents:
            names = column(self.layout.documents[0])
            self._document_starts += [(numbers[row], names[row]) for row in shape.ends[:-1]]
            return
        self._document_starts += [
            (numbers.first_line + index, document_name(lines[index]))
            for index, kind in shape.others
            if kind is Kind.DOCUMENT or lines[index].startswith(DOCUMENT_COMMENTS)
        ]

    def _cut_one_by_one(self, rows: list[str], numbers: Sequence[int]) -> list[str]:
        grid: list[str] = []
        for row, number in zip(rows, numbers, strict=True):
            cells = self.layout.dialect.cells(row)
            if len(cells) != self.layout.dialect.width:
                self.request.on_bad_row(self._ragged(row, len(cells), number))
                cells = ["_"] * self.layout.dialect.width
            grid += cells
            grid.append("\n")
        return grid

    def _ragged(self, row: str, found: int, number: int) -> TaggerError:
        width = self.layout.dialect.width
        if found < width:
            advice = "Add the missing tag or field"
            advice += ', or put a space after "#" if it is a comment.' if row[0] == "#" else "."
        elif self.layout.dialect.separator == " ":
            advice = "If a token holds a space, separate the columns with tabs."
        else:
            advice = "Remove the extra field."
        if not self.request.want.needs_tags and self.request.options.format is None:
            advice += " If this is prose, say so with --from text."
        return self.source.error(
            number,
            f"{quote(row)} has {counted(found, 'column')}; other rows have {width}. {advice}",
        )
