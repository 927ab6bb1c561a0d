"""What column files and CSV share: a header row, and the role of each column."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from tagger.formats.column import Column, Rows, columns_of, looks_prefixed
from tagger.formats.detect.content import holds_pos_tags, is_pos_tag, is_small_set, shows_tags
from tagger.formats.detect.evidence import find_evidence
from tagger.formats.detect.tag_column import tag_columns
from tagger.formats.detect.token_column import token_column
from tagger.formats.layouts import EvidentTags, TableLayout
from tagger.formats.names import (
    SENTENCE_NAMES,
    TAG_NAMES,
    TOKEN_NAMES,
    is_prediction_name,
    plain_name,
)
from tagger.formats.request import Request
from tagger.reading import ReadOptions
from tagger.schemes import OUTSIDE, is_typed

Table = TypeVar("Table", bound=TableLayout)


def with_roles(layout: Table, where: str, columns: Sequence[Column], request: Request) -> Table:
    numbers = next((c for c in columns if len(columns) > 1 and _counts_tokens(c)), None)
    tokens = token_column(where, columns, request)
    evidence = find_evidence(where, columns, tokens, request)
    tags, predicted, key, unread = tag_columns(where, columns, tokens, request, evidence)
    if numbers and numbers.index not in [column.index for column in (tokens, tags) if column]:
        layout = replace(layout, token_number=numbers.index)
    if with_tags := [column for column in columns if column is not tokens and shows_tags(column)]:
        evident = max(reversed(with_tags), key=lambda column: column.has_spans)
        seen = frozenset(cell for cell in evident.counts if cell.isupper() or is_typed(cell))
        layout = replace(layout, evident_tags=EvidentTags(evident.index, seen))
    return replace(
        layout,
        token=tokens.index,
        tags=tags.index if tags else None,
        predicted=predicted.index if predicted else None,
        evidence=tuple(column.index for column in evidence),
        description=f"tokens in {tokens}, tags in {tags}" if tags else f"tokens in {tokens}",
        tag_key=key,
        has_other_columns=len(columns) > (2 if tags else 1),
        unread_prediction=unread,
    )


def _counts_tokens(column: Column) -> bool:
    """Whether it runs 1, 2, 3 and starts again, wherever the blank lines are."""
    starts = [index for index, cell in enumerate(column.cells) if cell == column.cells[0]]
    runs = [column.cells[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
    return 2 * len(runs) <= len(column.cells) and Column(None, None, runs).is_index


def is_header(row: Sequence[str], later: Rows, options: ReadOptions) -> bool:
    """Whether the first row names the columns. "word NN" and "label O" are tokens with tags."""
    names = [plain_name(cell) for cell in row]
    asked = (options.token_column, options.tag_column, options.predicted_column)
    if any(isinstance(key, str) and plain_name(key) in names for key in asked):
        return True
    if any(cell == "O" or looks_prefixed(cell) for cell in row):
        return False
    titles = [
        index
        for index, name in enumerate(names)
        if name in TAG_NAMES or name in SENTENCE_NAMES or is_prediction_name(name)
    ]
    has_token = any(name in TOKEN_NAMES for name in names)
    if len(titles) > (0 if has_token else 1):
        return True
    later = [other for other in later if len(other) == len(row)]
    if len(row) > 1 and names == list(map(str, range(len(row)))):  # a data frame without names
        return bool(later) and not any(c.is_numeric for c in columns_of([later], None)[:2])
    if not later or not (titles or has_token or all(map(str.isalpha, names))):
        return False
    # Names in any language will do, if one of them cannot be one of the cells below it.
    columns = columns_of([later], None)
    if titles and columns[titles[0]].has_spans:
        return True
    if any(cell != "POS" and is_pos_tag(cell) for cell in row):
        return False
    if titles and _names_its_tags(row, columns[titles[0]]):
        return True
    return any(
        name.isalpha() and name not in TOKEN_NAMES and _is_title(cell, column)
        for name, cell, column in zip(names, row, columns, strict=True)
    )


def _names_its_tags(row: Sequence[str], column: Column) -> bool:
    """Whether a name such as "POS" stands above plain tags. It can be a word or a tag itself."""
    name = row[column.index]
    if name in column.counts or not all(cell[:1].isalpha() for cell in row):
        return False
    is_tag_set = column.index > 0 and is_small_set(column)
    return holds_pos_tags(column) or (is_tag_set and not name.isupper())


def _is_title(cell: str, column: Column) -> bool:
    if column.is_empty:
        return False
    if column.has_spans and any(map(is_typed, column.counts)):
        # "Per" or "PER-B" above "B-PER" is a mistyped tag, and is refused as one.
        labels = [plain_name(label) for label in column.labels if label]
        is_mistyped = any(label in plain_name(cell) for label in labels if len(label) > 1)
        return not (cell in OUTSIDE or cell.isupper() or is_mistyped)
    if column.index == 0:
        are_letters = is_small_set(column) and all(len(other) == 1 for other in column.counts)
        return (column.is_numeric and len(column.cells) > 1) or (are_letters and len(cell) > 1)
    is_labels = holds_pos_tags(column) or (column.is_coded and is_small_set(column))
    return is_labels and cell.upper() not in column.counts and not cell.isupper()
