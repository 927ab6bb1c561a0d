"""CSV as spreadsheets save it: a token a row, and a column that tells the sentences apart."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.base import EditableBlock, SentenceWriter
from tagger.formats.choice import PREDICTED, plain_name
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank
from tagger.formats.table import (
    DOCUMENT_NAMES,
    SENTENCE_NAMES,
    TableReader,
    columns_of,
    is_header,
    require_table_cells,
)
from tagger.reading import ReadOptions
from tagger.sentence import Prediction, Sentence

_DELIMITERS = ",;\t"
_TITLE_ROWS = 10  # how far down the header is looked for
_FORMULA = re.compile(r"'*\s*[-=+@]|'*[\t\r]")

csv.field_size_limit(limits.LINE_BYTES)


class Row(NamedTuple):
    line: int
    text: str  # as it came, with its line end
    cells: list[str]


def find_header(lines: Sequence[str], options: ReadOptions) -> tuple[str, int] | None:
    """The delimiter and the index of the header line, if there is one."""
    for index, line in enumerate(lines[:_TITLE_ROWS]):
        for delimiter in _DELIMITERS:
            cells = _cells(line, delimiter)
            later = [_cells(other, delimiter) for other in lines[index + 1 : index + 30]]
            if len(cells) > 1 and is_header([cell.strip() for cell in cells], later, options):
                return delimiter, index
    return None


class SheetReader(TableReader):
    format = "csv"

    def _settle(self, sample: list[str]) -> None:
        likeliest = max(_DELIMITERS, key=lambda delimiter: _regularity(sample, delimiter))
        self._delimiter, header = find_header(sample, self.request.options) or (likeliest, -1)
        self._header_line = header + 1
        rows = [_cells(line, self._delimiter) for line in sample[header + 1 :]]
        widths = Counter(len(cells) for cells in rows if any(cells))
        self._header = _cells(sample[header], self._delimiter) if header >= 0 else None
        self._width = len(self._header or ()) or max(widths, key=widths.__getitem__, default=1)
        names = [name.strip() for name in self._header] if self._header else None
        self._keys = self._sentence_columns(names, [r for r in rows if len(r) == self._width])
        usable = (Row(header + 2 + i, "", r) for i, r in enumerate(rows) if len(r) <= self._width)
        groups = [rows for is_sentence, rows in self._grouped(usable) if is_sentence]
        if not groups:
            return
        sentences = [[list(map(_value, row.cells)) for row in group] for group in groups]
        columns = [c for c in columns_of(sentences, names) if c.index not in self._keys]
        if not columns:
            raise self.source.error(1, "found a sentence column, but no tokens beside it.")
        self._choose(columns)

    def _sentence_columns(self, names: list[str] | None, rows: list[list[str]]) -> list[int]:
        """The columns whose change starts a sentence. With none, empty rows do."""
        plain = [plain_name(name) for name in names or ()]
        if SENTENCE_NAMES.intersection(plain):
            return [i for i, name in enumerate(plain) if name in SENTENCE_NAMES | DOCUMENT_NAMES]
        for index in range(min(2, self._width - 2)):
            cells = [row[index].strip() for row in rows if any(row)]
            runs = [value for value, _ in groupby(filter(None, cells))]
            if cells and cells[0] and len(runs) == len(set(runs)) and 2 * len(runs) <= len(cells):
                which = quote(names[index]) if names else f"column {index + 1}"
                self.request.notify(f"{self.source.name}: {which} is taken to number the sentences")
                return [index]
        return []

    def _grouped(self, rows: Iterable[Row | None]) -> Iterator[tuple[bool, list[Row]]]:
        """Sentences, as (True, rows), and all other rows. A None passes through as (False, [])."""
        sentence: list[Row] = []
        key = [""] * len(self._keys)
        for row in rows:
            if row is None:
                yield False, []
                continue
            is_empty = all(map(is_blank, row.cells))
            is_token = not is_empty and row.line > self._header_line and row.cells != self._header
            is_token = is_token and DOCUMENT_MARK not in row.cells
            if is_empty and self._keys and sentence:
                yield False, [row]
                continue
            previous = key
            if is_token:
                row.cells.extend([""] * (self._width - len(row.cells)))
                # An empty cell repeats the one above.
                key = [row.cells[i].strip() or old for i, old in zip(self._keys, key, strict=True)]
            if sentence and (not is_token or key != previous):
                yield True, sentence
                sentence = []
            if not is_token:
                yield False, [row]
                continue
            sentence.append(row)
            if len(sentence) > limits.SENTENCE_TOKENS:
                raise limits.long_sentence(f"{self.source.name}:{sentence[0].line}")
        if sentence:
            yield True, sentence

    def _blocks(self) -> Iterator["SheetBlock"]:
        block = self._new_block(self.source.has_bom)
        waiting: list[Row] = []  # empty rows within a sentence that has not ended
        for is_sentence, rows in chain(self._grouped(self._rows()), [(False, [])]):
            if is_sentence:
                try:
                    block.sentences.append(self._sentence(rows))
                except TaggerError as error:
                    self.request.on_bad_row(error)
                block.token_rows.extend(rows)
                block.other_rows.extend(waiting)
                waiting.clear()
            elif rows:
                waiting += rows
            elif block.sentences:
                yield block
                block = self._new_block(has_bom=False)
        block.other_rows.extend(waiting)
        yield block

    def _new_block(self, has_bom: bool) -> "SheetBlock":
        return SheetBlock(
            [], [], [], self._delimiter, self._width, self._header, self._tags, has_bom
        )

    def _rows(self) -> Iterator[Row | None]:
        """The rows, with a None wherever the next one may have to be waited for."""
        taken: list[str] = []
        number, is_drained = 1, False

        def lines() -> Iterator[str]:
            nonlocal is_drained
            size = 0
            for chunk in self.source:
                pending = io.StringIO(chunk.text, newline="").readlines()
                for index, line in enumerate(pending, 1 - len(pending)):
                    size = size * bool(taken) + len(line)
                    if size > 2 * limits.LINE_BYTES:
                        raise csv.Error("a quote is never closed")
                    is_drained = index == 0
                    taken.append(line)
                    yield line

        reader = csv.reader(lines(), delimiter=self._delimiter, strict=True)
        try:
            for cells in reader:
                yield Row(number, "".join(taken), cells)
                number = reader.line_num + 1
                taken.clear()
                if is_drained:
                    yield None
        except csv.Error as error:
            raise self._bad_quote(number, str(error)) from None

    def _sentence(self, rows: list[Row]) -> Sentence:
        for row in rows:
            if len(row.cells) > self._width and any(map(str.strip, row.cells[self._width :])):
                raise self.source.error(
                    row.line,
                    f"{quote(row.text.rstrip())} has {counted(len(row.cells), 'cell')}; other rows "
                    f"have {self._width}. Quote a cell that holds {quote(self._delimiter)}.",
                )
        return self._as_sentence(partial(self._column, rows), [row.line for row in rows])

    def _column(self, rows: list[Row], index: int) -> list[str]:
        values = [_value(row.cells[index]) for row in rows]
        for row, value in zip(rows, values, strict=True):
            if "\n" in value or "\r" in value:
                raise self._bad_quote(row.line, "a cell runs over several lines")
        return values

    def _bad_quote(self, line: int, reason: str) -> TaggerError:
        return self.source.error(line, f'bad quoting: {reason}. Write the token " as """".')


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
            cells = row.cells.copy()
            cells[self.tag_index or 0] = _guarded(tag)
            changed[row.line] = _joined(cells, self.delimiter)
        return self._text(changed)

    @property
    def _rows(self) -> list[Row]:
        return sorted(self.token_rows + self.other_rows)

    def _extended(self, row: Row, cell: str) -> str:
        text = row.text.rstrip("\r\n")
        if len(_cells(text, self.delimiter)) != self.width:
            text = _joined([*row.cells, *[""] * self.width][: self.width], self.delimiter)
        return text + self.delimiter + _joined([_guarded(cell)], self.delimiter)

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
            [str(self._count), *map(_guarded, row)] for row in zip(*columns.values(), strict=True)
        ]
        header = [["sentence", *columns]] if self._count == 1 else []
        return "".join(_joined(cells, ",") + "\n" for cells in header + rows)


def _cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    return next(csv.reader(io.StringIO(line, newline=""), delimiter=delimiter))


def _joined(cells: list[str], delimiter: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerow(cells)
    return out.getvalue().removesuffix("\r\n")


def _regularity(lines: Sequence[str], delimiter: str) -> int:
    """How many lines have the commonest number of cells, if that is more than one."""
    widths = Counter(len(_cells(line, delimiter)) for line in lines[:200])
    return max((count for width, count in widths.items() if width > 1), default=0)


def _guarded(value: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + value if _FORMULA.match(value) else value


def _value(cell: str) -> str:
    cell = cell.strip(" ") or cell
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
