"""The rows of a CSV file, and how they group into sentences."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from unicodedata import normalize

from tagger import limits
from tagger.formats.cells import as_csv
from tagger.formats.layouts import SheetLayout
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank

REMEMBERED_KEYS = 100_000  # of sentences. Rows that were sorted bring one back far sooner.


@dataclass(slots=True)
class Row:
    line: int
    text: str  # as it came, with its line end
    cells: list[str]
    is_short: bool = False  # `cells` was padded to the width of the others
    key: tuple[str, ...] = ()  # in the first row of a sentence: its cells in `SheetLayout.keys`


def sample_rows(lines: list[str], first_line: int, delimiter: str) -> list[Row]:
    """Bad quoting passes here, to be refused with its line when the rows are read."""
    reader = csv.reader((as_csv(line, delimiter) + "\n" for line in lines), delimiter=delimiter)
    rows: list[Row] = []
    number = first_line
    with suppress(csv.Error):
        for cells in reader:
            rows.append(Row(number, "", cells))
            number = first_line + reader.line_num
    return rows


def grouped(
    rows: Iterable[Row | None], layout: SheetLayout, name: str
) -> Iterator[tuple[bool, list[Row]]]:
    """Sentences, as (True, rows), and all other rows. A None passes through as (False, [])."""
    sentence: list[Row] = []
    keys, width, header = layout.keys, layout.width, list(layout.header)
    key = ("",) * len(keys)
    as_typed = itemgetter(*keys) if keys else len
    for row in rows:
        if row is None:
            yield False, []
            continue
        cells = row.cells
        # Most rows simply go on with the sentence.
        if (
            0 < len(sentence) < limits.SENTENCE_TOKENS
            and len(cells) == width
            and as_typed(cells) == as_typed(sentence[-1].cells)
            and cells[-1].strip()
            and DOCUMENT_MARK not in cells
            and cells != header
        ):
            sentence.append(row)
            continue
        is_empty = all(map(is_blank, cells))
        is_token = not is_empty and row.line > layout.header_line and cells != header
        is_token = is_token and DOCUMENT_MARK not in cells
        if is_empty and layout.sentences and sentence:
            yield False, [row]
            continue
        previous = key
        if is_token:
            row.is_short = len(cells) < width
            cells.extend([""] * (width - len(cells)))
            row.key = key = _key([cells[index] for index in keys], previous)
        if sentence and (not is_token or key != previous):
            yield True, sentence
            sentence = []
        if not is_token:
            yield False, [row]
            continue
        sentence.append(row)
        if len(sentence) > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(f"{name}:{sentence[0].line}")
    if sentence:
        yield True, sentence


def _key(cells: Sequence[str], above: Sequence[str]) -> tuple[str, ...]:
    """An empty cell repeats the one above, and a full-width digit is the same number."""
    return tuple(normalize("NFKC", c.strip()) or old for c, old in zip(cells, above, strict=True))
