"""CSV as spreadsheets save it: a token a row, and a column that tells the sentences apart."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.cells import as_csv, value_of
from tagger.formats.layouts import SheetLayout
from tagger.formats.paragraphs import DOCUMENT_MARK
from tagger.formats.sheet_output import SheetBlock
from tagger.formats.sheet_rows import REMEMBERED_KEYS, Row, grouped
from tagger.formats.table import TableReader
from tagger.sentence import Sentence

_UNTIDY = re.compile("[ '\r\n]")


class SheetReader(TableReader):
    layout: SheetLayout

    def _blocks(self) -> Iterator[SheetBlock]:
        block = SheetBlock([], [], [], self.layout, self.source.has_bom)
        waiting: list[Row] = []  # other rows, which may lie within a sentence that has not ended
        seen: dict[tuple[str, ...], int] = {}  # the line of each sentence, by its key
        last_line = 0  # of the sentence before
        groups = grouped(self._rows(), self.layout, self.source.name)
        for is_sentence, rows in chain(groups, [(False, [])]):
            if rows and self.request.needs_documents:
                self._note_document(rows[0], is_sentence)
            if is_sentence:
                # After an empty row or a header, the numbers may start again.
                if rows[0].line > last_line + 1 or len(seen) > REMEMBERED_KEYS:
                    seen.clear()
                last_line = rows[-1].line + rows[-1].text.rstrip().count("\n")
                try:
                    self._require_new_key(rows[0], seen)
                    block.sentences.append(self._sentence(rows))
                    block.token_rows.extend(rows)
                except TaggerError as error:
                    self.request.on_bad_row(error)
                block.other_rows.extend(waiting)
                waiting.clear()
            elif rows:
                waiting += rows
            elif block.sentences:
                yield self._checked(block)
                block = SheetBlock([], [], [], self.layout, has_bom=False)
        block.other_rows.extend(waiting)
        yield self._checked(block)

    def _require_new_key(self, row: Row, seen: dict[tuple[str, ...], int]) -> None:
        if self.layout.sentences and not any(row.key):
            raise self.source.error(row.line, "the sentence cell is empty. Fill it in.")
        if self.layout.has_sentence_ids and seen.setdefault(row.key, row.line) != row.line:
            raise self.source.error(
                row.line,
                f"the sentence {quote(' '.join(row.key))} of line {seen[row.key]} comes again. If "
                "the rows were sorted, put them back in order. If the numbers start again here, "
                "put an empty row above this one, or add a column doc_id.",
            )

    def _note_document(self, row: Row, is_sentence: bool) -> None:
        if DOCUMENT_MARK in row.cells:
            self._document_starts.append((row.line, None))
        elif is_sentence and any(names := row.key[: len(self.layout.documents)]):
            self._document_starts.append((row.line, " ".join(names)))

    def _rows(self) -> Iterator[Row | None]:
        """The rows, with a None wherever the next one may have to be waited for."""
        taken: list[str] = []
        number, delivered = 1, 0

        def lines() -> Iterator[str]:
            nonlocal delivered
            for chunk in self.source:
                if sum(map(len, taken)) > 2 * limits.LINE_BYTES:
                    raise csv.Error("a quote is never closed")
                pending = io.StringIO(chunk.text, newline="").readlines()
                delivered += len(pending)
                is_plain = self.layout.delimiter != "\t" and "\ufeff" not in chunk.text
                for line in pending:
                    taken.append(line)
                    yield line if is_plain else as_csv(line, self.layout.delimiter)

        reader = csv.reader(lines(), delimiter=self.layout.delimiter, strict=True)
        try:
            for cells in reader:
                yield Row(number, "".join(taken), cells)
                number = reader.line_num + 1
                taken.clear()
                if number > delivered:
                    yield None
        except csv.Error as error:
            raise self._bad_quote(number, str(error)) from None

    def _sentence(self, rows: list[Row]) -> Sentence:
        layout = self.layout
        for row in rows:
            if len(row.cells) > layout.width and any(map(str.strip, row.cells[layout.width :])):
                raise self.source.error(
                    row.line,
                    f"{quote(row.text.rstrip())} has {counted(len(row.cells), 'cell')}; other rows "
                    f"have {layout.width}. Quote a cell that holds {quote(layout.delimiter)}.",
                )
        return self._as_sentence(partial(self._column, rows), [row.line for row in rows])

    def _checked(self, block: SheetBlock) -> SheetBlock:
        tokens = list(chain.from_iterable(sentence.tokens for sentence in block.sentences))
        self._hold_to_layout(block.sentences, tokens, partial(self._column, block.token_rows))
        return block

    def _column(self, rows: list[Row], index: int) -> list[str]:
        cells = [row.cells[index] for row in rows]
        if not _UNTIDY.search("".join(cells)):
            return cells
        values = list(map(value_of, cells))
        for row, value in zip(rows, values, strict=True):
            if "\n" in value or "\r" in value:
                raise self._bad_quote(row.line, "a cell runs over several lines")
        return values

    def _bad_quote(self, line: int, reason: str) -> TaggerError:
        return self.source.error(line, f'bad quoting: {reason}. Write the token " as """".')
