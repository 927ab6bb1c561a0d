"""Write CSV: rows that were read, with new tags, or sentences from another format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from tagger.formats.base import EditableBlock, SentenceWriter
from tagger.formats.cells import guarded, join_cells, split_cells, value_of
from tagger.formats.choice import PREDICTED
from tagger.formats.paragraphs import DOCUMENT_MARK
from tagger.formats.table import require_table_cells
from tagger.sentence import Prediction, Sentence


class Row(NamedTuple):
    line: int
    text: str  # as it came, with its line end
    cells: list[str]


@dataclass
class SheetBlock(EditableBlock):
    token_rows: list[Row]
    other_rows: list[Row]
    delimiter: str
    width: int
    header: list[str] | None
    tag_index: int | None
    has_bom: bool

    def with_predictions(self, predictions: Sequence[Prediction]) -> str:
        tags = chain.from_iterable(prediction.tags for prediction in predictions)
        added = {row.line: tag for row, tag in zip(self.token_rows, tags, strict=True)}
        for row in self.other_rows:
            if row.cells == self.header or DOCUMENT_MARK in row.cells:
                added[row.line] = PREDICTED if row.cells == self.header else "O"
        rows = (row for row in self._rows if row.line in added)
        return self._text({row.line: self._extended(row, added[row.line]) for row in rows})

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        changed = {}
        for row, tag in zip(self.token_rows, chain.from_iterable(tags), strict=False):
            if value_of(row.cells[self.tag_index or 0]) != tag:
                cells = row.cells.copy()
                cells[self.tag_index or 0] = guarded(tag)
                changed[row.line] = join_cells(cells, self.delimiter)
        return self._text(changed)

    @property
    def _rows(self) -> list[Row]:
        return sorted(self.token_rows + self.other_rows)

    def _extended(self, row: Row, cell: str) -> str:
        text = row.text.rstrip("\r\n")
        if len(split_cells(text, self.delimiter)) != self.width:
            text = join_cells([*row.cells, *[""] * self.width][: self.width], self.delimiter)
        return text + self.delimiter + join_cells([guarded(cell)], self.delimiter)

    def _text(self, changed: dict[int, str]) -> str:
        # Excel reads a file as UTF-8 only if it starts with the mark.
        return "\ufeff" * self.has_bom + "".join(
            changed[row.line] + row.text[len(row.text.rstrip("\r\n")) :]
            if row.line in changed
            else row.text
            for row in self._rows
        )


class SheetWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        columns = self._columns(sentence)
        require_table_cells(sentence, columns, "CSV")
        rows = [
            [str(self._count), *map(guarded, row)] for row in zip(*columns.values(), strict=True)
        ]
        header = [["sentence", *columns]] if self._count == 1 else []
        return "".join(join_cells(cells, ",") + "\n" for cells in header + rows)
