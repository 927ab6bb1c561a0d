"""The layout of a CSV file: its delimiter, its header, and what tells its sentences apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from tagger.formats.cells import split_cells, value_of
from tagger.formats.column import Rows, columns_of
from tagger.formats.detect.content import holds_sentences, holds_texts
from tagger.formats.detect.lookup import named
from tagger.formats.detect.sample import Sample
from tagger.formats.detect.table import is_header, with_roles
from tagger.formats.detect.token_column import table_of_texts
from tagger.formats.layouts import SheetLayout
from tagger.formats.names import (
    DOCUMENT_NAMES,
    SENTENCE_NAMES,
    TAG_NAMES,
    TOKEN_NAMES,
    is_tag_name,
    plain_name,
)
from tagger.formats.request import Request
from tagger.formats.sheet_rows import grouped, sample_rows
from tagger.reading import ReadOptions
from tagger.schemes import is_typed

_DELIMITERS = ",;\t"
_TITLE_ROWS = 10  # how far down the header is looked for


def sheet_layout(sample: Sample, request: Request) -> SheetLayout:
    lines = sample.lines
    likeliest = max(_DELIMITERS, key=lambda delimiter: _regularity(lines, delimiter))
    delimiter, index = find_header(lines, request.options) or (likeliest, -1)
    if index < 0 and lines and lines[0].strip('" ').lower() in TOKEN_NAMES:
        index = 0  # of the only column
    header = tuple(split_cells(lines[index], delimiter)) if index >= 0 else ()
    names = [name.strip() for name in header]
    rows = sample_rows(lines[index + 1 :], index + 2, delimiter)
    widths = Counter(len(row.cells) for row in rows if any(row.cells))
    width = len(header) or max(widths, key=widths.__getitem__, default=1)
    layout = SheetLayout(delimiter=delimiter, width=width, header=header, header_line=index + 1)
    layout = _with_keys(layout, [row.cells for row in rows if tuple(row.cells) != header])
    usable = (row for row in rows if len(row.cells) <= width)
    sentences = [
        [list(map(value_of, row.cells)) for row in group]
        for is_sentence, group in grouped(usable, layout, sample.name)
        if is_sentence
    ]
    if not sentences:
        return layout
    columns = columns_of(sentences, names)
    keys = [columns[index] for index in layout.sentences]
    if not (named(columns, TOKEN_NAMES) or request.options.token_column):
        for key in filter(holds_texts, keys):
            if not key.is_sentence_id:
                raise table_of_texts(sample.name, key)
    if len(layout.keys) == width:
        raise sample.error("found a sentence column, but no tokens beside it.")
    layout = replace(layout, has_sentence_ids=not all(map(holds_sentences, keys)))
    others = [column for column in columns if column.index not in layout.keys]
    layout = with_roles(layout, sample.name, others, request)
    ends = " and ".join(map(str, keys)) or "empty rows"
    return replace(layout, description=f"{layout.description}, sentences by {ends}")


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


def groups_rows(rows: Rows, *columns: int) -> bool:
    """Whether these columns change now and then, never go back, and agree with the empty rows."""
    stretches = [
        _filled_down(list(group), columns) for filled, group in groupby(rows, any) if filled
    ]
    if not stretches or not any(stretches[0][0]):
        return False
    runs = [key for stretch in stretches for key, _ in groupby(stretch) if any(key)]
    return len(stretches) <= len(runs) == len(set(runs)) <= sum(map(len, stretches)) / 2


def _with_keys(layout: SheetLayout, rows: Rows) -> SheetLayout:
    names = [plain_name(name) for name in layout.header]
    sentences = tuple(index for index, name in enumerate(names) if name in SENTENCE_NAMES)
    documents = tuple(index for index, name in enumerate(names) if name in DOCUMENT_NAMES)
    if sentences:
        tokens = next((index for index, name in enumerate(names) if name in TOKEN_NAMES), 0)
        documents = documents or tuple(
            index
            for index, name in enumerate(names)
            if index not in sentences
            and (index < max(tokens, *sentences) or name.endswith("id"))
            and not (name in TOKEN_NAMES or is_tag_name(name))
            and _numbers_documents(rows, index, sentences[0])
        )
        return replace(layout, sentences=sentences, documents=documents)
    # With no name to go by, the column that changes most often is the sentence's.
    are_numbers = all(cell.strip().isdecimal() for row in rows for cell in row[1:2] if cell)
    if layout.width > 3 and are_numbers and groups_rows(rows, 0) and groups_rows(rows, 0, 1):
        return replace(layout, sentences=(1,), documents=(0,))
    ids = [
        index for index, name in enumerate(names) if name.endswith("id") and _is_full(rows, index)
    ]
    candidates = [
        index
        for index in sorted({*range(min(2, layout.width - 2)), *ids})
        if "".join(names[index : index + 1]) not in TOKEN_NAMES + TAG_NAMES
        if groups_rows(rows, index)
    ]
    candidates.sort(key=lambda index: -len(set(_filled_down(rows, [index]))))
    return replace(
        layout, sentences=tuple(candidates[:1]), documents=documents or tuple(candidates[1:])
    )


def _is_full(rows: Rows, column: int) -> bool:
    return all("".join(row[column : column + 1]).strip() for row in rows if any(row))


def _numbers_documents(rows: Rows, column: int, sentence: int) -> bool:
    """Whether it changes only between sentences, or where their numbers start again."""
    rows = [row for row in rows if any(row)]
    if not groups_rows(rows, column):
        return False
    keys = _filled_down(rows, (column, sentence))
    first_number = keys[0][1]
    changes = [(before[1], after[1]) for before, after in pairwise(keys) if before[0] != after[0]]
    return all(before != after or after == first_number for before, after in changes)


def _filled_down(rows: Rows, columns: Sequence[int]) -> list[tuple[str, ...]]:
    """Each row's cells in these columns. An empty cell repeats the one above."""
    keys = [("",) * len(columns)]
    for row in rows:
        cells = ("".join(row[index : index + 1]).strip() for index in columns)
        keys.append(tuple(cell or above for cell, above in zip(cells, keys[-1], strict=True)))
    return keys[1:]


def _regularity(lines: Sequence[str], delimiter: str) -> int:
    """How many lines have the commonest number of cells, if that is more than one."""
    widths = Counter(len(split_cells(line, delimiter)) for line in lines[:200])
    return max((count for width, count in widths.items() if width > 1), default=0)
