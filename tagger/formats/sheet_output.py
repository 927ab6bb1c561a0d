"""Write CSV: rows that were read, with new tags, or sentences from another format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

from tagger.formats.base import EditableBlock, SentenceWriter, extra_cells
from tagger.formats.cells import guarded, join_cells, value_of
from tagger.formats.choice import PREDICTED
from tagger.formats.paragraphs import DOCUMENT_MARK
from tagger.formats.table import require_table_cells
from tagger.sentence import Prediction, Sentence


@dataclass(slots=True)
class Row:
    line: int
    text: str  # as it came, with its line end
    cells: list[str]
    is_short: bool = False  # `cells` was padded to the width of the others


@dataclass
class SheetBlock(EditableBlock):
    token_rows: list[Row]
    other_rows: list[Row]
    delimiter: str
    width: int
    header: list[str] | None
    tag_index: int | None
    has_bom: bool

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> str:
        tags = list(chain.from_iterable(prediction.tags for prediction in predictions))
        columns = [extra_cells(predictions, name) for name in extras]
        rows = self.token_rows.copy()
        for row in self.other_rows:
            if (is_header := row.cells == self.header) or DOCUMENT_MARK in row.cells:
                rows.append(row)
                tags.append(PREDICTED if is_header else "O")
                for name, column in zip(extras, columns, strict=True):
                    column.append(name * is_header)
        cells = {t: join_cells([guarded(t)], self.delimiter) for t in set(tags)}
        kept = map(self._at_full_width, rows)
        texts = map(
            self.delimiter.join, zip(kept, *columns, map(cells.__getitem__, tags), strict=True)
        )
        return self._text(dict(zip([row.line for row in rows], texts, strict=True)))

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        changed = {}
        for row, tag in zip(self.token_rows, chain.from_iterable(tags), strict=False):
            if value_of(row.cells[self.tag_index or 0]) != tag:
                cells = row.cells.copy()
                cells[self.tag_index or 0] = guarded(tag)
                changed[row.line] = join_cells(cells, self.delimiter)
        return self._text(changed)

    def _at_full_width(self, row: Row) -> str:
        if row.is_short or len(row.cells) != self.width:
            return join_cells([*row.cells, *[""] * self.width][: self.width], self.delimiter)
        return row.text.rstrip("\r\n")

    def _text(self, changed: dict[int, str]) -> str:
        # Excel reads a file as UTF-8 only if it starts with the mark.
        return "\ufeff" * self.has_bom + "".join(
            changed[row.line] + row.text[len(row.text.rstrip("\r\n")) :]
            if row.line in changed
            else row.text
            for row in sorted(self.token_rows + self.other_rows, key=attrgetter("line"))
        )


class SheetWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        columns = self._columns(sentence)
        require_table_cells(sentence, columns, "CSV")
        # Our own numbers are no formulas, though some start with a minus.
        safe = [c if name in self.extras else map(guarded, c) for name, c in columns.items()]
        rows = [[str(self._count), *row] for row in zip(*safe, strict=True)]
        header = [["sentence", *columns]] if self._count == 1 else []
        return "".join(join_cells(cells, ",") + "\n" for cells in header + rows)
