"""CSV as spreadsheets save it: a token a row, and a column that tells the sentences apart."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from unicodedata import normalize

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.cells import as_csv, split_cells, value_of
from tagger.formats.choice import TOKEN_NAMES, plain_name
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank
from tagger.formats.sheet_output import Row, SheetBlock
from tagger.formats.table import (
    DOCUMENT_NAMES,
    SENTENCE_NAMES,
    TableReader,
    columns_of,
    is_header,
)
from tagger.reading import ReadOptions
from tagger.schemes import is_typed
from tagger.sentence import Sentence

_DELIMITERS = ",;\t"
_UNTIDY = re.compile("[ '\r\n]")
_TITLE_ROWS = 10  # how far down the header is looked for


def find_header(lines: Sequence[str], options: ReadOptions) -> tuple[str, int] | None:
    """The delimiter and the index of the header line, if there is one."""
    for index, line in enumerate(lines[:_TITLE_ROWS]):
        for delimiter in _DELIMITERS:
            cells = split_cells(line, delimiter)
            later = [split_cells(other, delimiter) for other in lines[index + 1 : index + 30]]
            if len(cells) > 1 and is_header([cell.strip() for cell in cells], later, options):
                return delimiter, index
            if len(cells) > 1 and (cells[-1] == "O" or is_typed(cells[-1])):
                return None  # a token's row, which must not pass for a title
    return None


def numbers_sentences(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Whether the column changes now and then, never goes back, and agrees with the empty rows."""
    stretches = [
        [row[index].strip() for row in group if len(row) > index]
        for is_filled, group in groupby(rows, any)
        if is_filled
    ]
    cells = list(chain.from_iterable(stretches))
    runs = [value for stretch in stretches for value, _ in groupby(filter(None, stretch))]
    return any(cells[:1]) and len(stretches) <= len(runs) == len(set(runs)) <= len(cells) / 2


class SheetReader(TableReader):
    format = "csv"

    _document_names: Sequence[str] = ()

    def _settle(self, sample: list[str]) -> None:
        likeliest = max(_DELIMITERS, key=lambda delimiter: _regularity(sample, delimiter))
        self._delimiter, header = find_header(sample, self.request.options) or (likeliest, -1)
        if header < 0 and sample and sample[0].strip('" ').lower() in TOKEN_NAMES:
            header = 0  # of the only column
        self._header_line = header + 1
        numbered = _sample_rows(sample[header + 1 :], header + 2, self._delimiter)
        rows = [row.cells for row in numbered]
        widths = Counter(len(cells) for cells in rows if any(cells))
        self._header = split_cells(sample[header], self._delimiter) if header >= 0 else None
        self._width = len(self._header or ()) or max(widths, key=widths.__getitem__, default=1)
        names = [name.strip() for name in self._header] if self._header else None
        self._keys = self._sentence_columns(names, rows)
        usable = (row for row in numbered if len(row.cells) <= self._width)
        groups = [rows for is_sentence, rows in self._grouped(usable) if is_sentence]
        if not groups:
            return
        sentences = [[list(map(value_of, row.cells)) for row in group] for group in groups]
        columns = [c for c in columns_of(sentences, names) if c.index not in self._keys]
        if not columns:
            raise self.source.error(1, "found a sentence column, but no tokens beside it.")
        self._choose(columns)
        self._check_keys([group[0] for group in groups] if self._keys else [])

    def _check_keys(self, openers: list[Row]) -> None:
        """`openers` holds the first row of each sentence."""
        seen: dict[tuple[str, ...], Row] = {}
        for row in openers:
            key = tuple(row.cells[index].strip() for index in self._keys)
            if not any(key):
                raise self.source.error(row.line, "the sentence cell is empty. Fill it in.")
            if seen.setdefault(key, row) is not row:
                self.request.notify(
                    f"{self.source.name}:{row.line}: the sentence {quote(' '.join(key))} of line "
                    f"{seen[key].line} comes again and is read as a new one. If the rows were "
                    "sorted, put them back in order."
                )
                return

    def _sentence_columns(self, names: list[str] | None, rows: list[list[str]]) -> list[int]:
        """The columns whose change starts a sentence. With none, empty rows do."""
        plain = [plain_name(name) for name in names or ()]
        if SENTENCE_NAMES.intersection(plain):
            return [i for i, name in enumerate(plain) if name in SENTENCE_NAMES | DOCUMENT_NAMES]
        for index in range(min(2, self._width - 2)):
            if numbers_sentences(rows, index):
                which = quote(names[index]) if names else f"column {index + 1}"
                self.request.notify(f"{self.source.name}: {which} is taken to number the sentences")
                return [index]
        return []

    def _grouped(self, rows: Iterable[Row | None]) -> Iterator[tuple[bool, list[Row]]]:
        """Sentences, as (True, rows), and all other rows. A None passes through as (False, [])."""
        sentence: list[Row] = []
        key = [""] * len(self._keys)
        as_typed = itemgetter(*self._keys) if self._keys else len
        for row in rows:
            if row is None:
                yield False, []
                continue
            cells = row.cells
            # Most rows simply go on with the sentence.
            if (
                0 < len(sentence) < limits.SENTENCE_TOKENS
                and len(cells) == self._width
                and as_typed(cells) == as_typed(sentence[-1].cells)
                and cells[-1].strip()
                and DOCUMENT_MARK not in cells
                and cells != self._header
            ):
                sentence.append(row)
                continue
            is_empty = all(map(is_blank, row.cells))
            is_token = not is_empty and row.line > self._header_line and row.cells != self._header
            is_token = is_token and DOCUMENT_MARK not in row.cells
            if is_empty and self._keys and sentence:
                yield False, [row]
                continue
            previous = key
            if is_token:
                row.is_short = len(cells) < self._width
                row.cells.extend([""] * (self._width - len(row.cells)))
                # An empty cell repeats the one above.
                key = [row.cells[i].strip() or old for i, old in zip(self._keys, key, strict=True)]
            if sentence and (not is_token or (key != previous and _differ(key, previous))):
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

    def _blocks(self) -> Iterator[SheetBlock]:
        block = self._new_block(self.source.has_bom)
        waiting: list[Row] = []  # empty rows within a sentence that has not ended
        for is_sentence, rows in chain(self._grouped(self._rows()), [(False, [])]):
            if rows and self.request.context:
                self._note_document(rows[0], is_sentence)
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

    def _note_document(self, row: Row, is_sentence: bool) -> None:
        titles = map(plain_name, self._header or ()) if is_sentence else ()
        names = [c.strip() for t, c in zip(titles, row.cells, strict=False) if t in DOCUMENT_NAMES]
        # An empty cell repeats the one above.
        if DOCUMENT_MARK in row.cells or (any(names) and names != self._document_names):
            self._document_lines.append(row.line)
            self._document_names = names

    def _new_block(self, has_bom: bool) -> SheetBlock:
        return SheetBlock(
            [], [], [], self._delimiter, self._width, self._header, self._tags, has_bom
        )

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
                is_plain = self._delimiter != "\t" and "\ufeff" not in chunk.text
                for line in pending:
                    taken.append(line)
                    yield line if is_plain else as_csv(line, self._delimiter)

        reader = csv.reader(lines(), delimiter=self._delimiter, strict=True)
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
        for row in rows:
            if len(row.cells) > self._width and any(map(str.strip, row.cells[self._width :])):
                raise self.source.error(
                    row.line,
                    f"{quote(row.text.rstrip())} has {counted(len(row.cells), 'cell')}; other rows "
                    f"have {self._width}. Quote a cell that holds {quote(self._delimiter)}.",
                )
        return self._as_sentence(partial(self._column, rows), [row.line for row in rows])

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


def _sample_rows(lines: list[str], first_line: int, delimiter: str) -> list[Row]:
    """Bad quoting passes here, to be refused with its line when the rows are read."""
    reader = csv.reader((as_csv(line, delimiter) for line in lines), delimiter=delimiter)
    rows: list[Row] = []
    number = first_line
    with suppress(csv.Error):
        for cells in reader:
            rows.append(Row(number, "", cells))
            number = first_line + reader.line_num
    return rows


def _differ(key: list[str], other: list[str]) -> bool:
    """A full-width digit, as East Asian keyboards type it, is the same number."""
    return normalize("NFKC", "\t".join(key)) != normalize("NFKC", "\t".join(other))


def _regularity(lines: Sequence[str], delimiter: str) -> int:
    """How many lines have the commonest number of cells, if that is more than one."""
    widths = Counter(len(split_cells(line, delimiter)) for line in lines[:200])
    return max((count for width, count in widths.items() if width > 1), default=0)
