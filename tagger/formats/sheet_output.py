"""Write CSV: rows that were read, with new tags, or sentences from another format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

from tagger.formats.base import EditableBlock, SentenceWriter, Written, extra_cells
from tagger.formats.cells import guarded, join_cells, value_of
from tagger.formats.layouts import SheetLayout
from tagger.formats.names import PREDICTED, free_name
from tagger.formats.paragraphs import DOCUMENT_MARK
from tagger.formats.sheet_rows import Row
from tagger.formats.table import require_table_cells
from tagger.sentence import Prediction, Sentence


@dataclass
class SheetBlock(EditableBlock):
    token_rows: list[Row]
    other_rows: list[Row]
    layout: SheetLayout
    has_bom: bool

    def other_content(self) -> str | None:
        if self.layout.has_other_columns:
            return "its other columns"
        is_bare = not (self.layout.keys or any(any(row.cells) for row in self.other_rows))
        return None if is_bare else "its header and sentence numbers"

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> Written:
        layout, delimiter = self.layout, self.layout.delimiter
        tags = list(chain.from_iterable(prediction.tags for prediction in predictions))
        columns = [extra_cells(predictions, name) for name in extras]
        rows = self.token_rows.copy()
        for row in self.other_rows:
            if layout.header and tuple(row.cells) == layout.header:
                added = [free_name(name, layout.header) for name in (*extras, PREDICTED)]
            elif DOCUMENT_MARK in row.cells:
                added = [*[""] * len(extras), "O"]
            else:
                continue
            rows.append(row)
            for column, cell in zip([*columns, tags], added, strict=True):
                column.append(cell)
        cells = {t: join_cells([guarded(t)], delimiter) for t in set(tags)}
        kept = map(self._at_full_width, rows)
        texts = map(delimiter.join, zip(kept, *columns, map(cells.__getitem__, tags), strict=True))
        return self._written(dict(zip([row.line for row in rows], texts, strict=True)))

    def with_tags(self, tags: Sequence[list[str]]) -> Written:
        changed, index = {}, self.layout.tags or 0
        for row, tag in zip(self.token_rows, chain.from_iterable(tags), strict=False):
            if value_of(row.cells[index]) != tag:
                cells = row.cells.copy()
                cells[index] = guarded(tag)
                changed[row.line] = join_cells(cells, self.layout.delimiter)
        return self._written(changed)

    def _at_full_width(self, row: Row) -> str:
        width = self.layout.width
        if row.is_short or len(row.cells) != width:
            return join_cells([*row.cells, *[""] * width][:width], self.layout.delimiter)
        return row.text.rstrip("\r\n")

    def _written(self, changed: dict[int, str]) -> Written:
        """`changed` holds the new text of some rows, by their line."""
        skipped = 0 if self.has_heading else self.layout.header_line
        rows = self.token_rows + [row for row in self.other_rows if row.line > skipped]
        text = "".join(
            changed[row.line] + row.text[len(row.text.rstrip("\r\n")) :]
            if row.line in changed
            else row.text
            for row in sorted(rows, key=attrgetter("line"))
        )
        # Excel reads a file as UTF-8 only if it starts with the mark.
        mark = "\ufeff" if self.has_bom and self.has_heading else ""
        return Written(mark + text, "its title rows" if skipped > 1 else None)


class SheetWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        columns = self._columns(sentence)
        require_table_cells(sentence, columns, "CSV")
        # Our own numbers are no formulas, though some start with a minus.
        safe = [c if name in self.extras else map(guarded, c) for name, c in columns.items()]
        rows = [[str(self._count), *row] for row in zip(*safe, strict=True)]
        header = [["sentence", *columns]] if self._count == 1 else []
        return "".join(join_cells(cells, ",") + "\n" for cells in header + rows)
