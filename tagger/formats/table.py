"""What column files and CSV share: a header row, and rows as columns."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from tagger.errors import TaggerError, quote, some
from tagger.formats.base import Reader, require_writable, unwritable
from tagger.formats.choice import PREDICTED_NAMES, TAG_NAMES, TOKEN_NAMES, Chooser, plain_name
from tagger.formats.column import Column, looks_prefixed
from tagger.formats.evidence import find_evidence
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank
from tagger.reading import ReadOptions, setting
from tagger.schemes import OUTSIDE, is_typed
from tagger.sentence import Sentence

SENTENCE_NAMES = frozenset(
    stem + ending
    for stem in ("sentence", "sent")
    for ending in ("", "id", "idx", "index", "no", "nr", "num", "number")
)
DOCUMENT_NAMES = frozenset(["doc", "docid", "document", "documentid", "file", "filename"])
_SENTENCE_WORDS = 3  # on average; a token can hold a space or two
_LIST = re.compile(r"^\[[\"'].*[\"']\]$")
_WITH_TAG = re.compile(r"[\s|/;,](?:O|[BI]-[\w-]+)$")
_WITH_TYPED_TAG = re.compile(r"(?:^|[\s|/;,])[BI]-[^\W\d]")

Rows = Sequence[Sequence[str]]


class TableReader(Reader):
    # Column indices. Until rows have been seen, there is only a token.
    _token = 0
    _tags: int | None = None
    _predicted: int | None = None
    _evidence: Sequence[int] = ()

    def _choose(self, columns: Sequence[Column]) -> None:
        chooser = Chooser(self.source.name, columns, self.request)
        token = chooser.token()
        is_certain = self.request.options.token_column or plain_name(token.name) == "token"
        if not is_certain and (fault := token_fault(token)):
            raise TaggerError(
                f"{self.source.name}: {token} holds {fault} If these are tokens, say so with "
                f"{setting('token_column')}."
            )
        evidence = find_evidence(self.source.name, columns, token, self.request)
        tags, predicted, self.tag_key = chooser.tags(token, evidence)
        self._evidence = [column.index for column in evidence]
        if token.name and not is_certain and plain_name(token.name) not in TOKEN_NAMES:
            names = some([quote(column.name or "") for column in columns], 5)
            self.request.notify(f"{self.source.name}: the row {names} is taken for a header")
        if _numbers_restart(columns[0]):
            self.request.notify(
                f"{self.source.name}: the numbers in {columns[0]} start again within a sentence. "
                "Are the blank lines between sentences missing?"
            )
        self._token = token.index
        self._tags = tags.index if tags else None
        self._predicted = predicted.index if predicted else None
        self.has_extras = len(columns) > 1 + bool(tags)
        self.layout = f"tokens in {token}" + (f", tags in {tags}" if tags else "")

    def _as_sentence(self, column: Callable[[int], list[str]], lines: Sequence[int]) -> Sentence:
        """`column` gives the cells, by column index, of the rows on these lines."""
        if lines and self._tags is None and self.request.want.needs_tags:
            raise self.source.error(lines[0], "the start of the file shows no tag column.")
        tags, predicted = (
            None if index is None else self._filled(column(index), lines, index)
            for index in (self._tags, self._predicted)
        )
        tokens = self._filled(column(self._token), lines, self._token)
        if lines and len(self._evidence) < len(self.request.evidence):
            raise self.source.error(lines[0], "the start of the file shows no columns.")
        evidence = list(map(column, self._evidence))
        return Sentence(tokens, tags, self.source.name, lines, predicted, evidence=evidence)

    def _filled(self, cells: list[str], lines: Sequence[int], index: int) -> list[str]:
        # A space can be a token, but not a tag.
        empty = {""} if index == self._token else set(filter(is_blank, set(cells)))
        for row, cell in enumerate(cells) if any(cell in cells for cell in empty) else ():
            if cell in empty:
                what = "token" if index == self._token else 'tag, or "?" for an unknown one'
                message = f"column {index + 1} is empty. Add the {what}."
                self.request.on_bad_row(self.source.error(lines[row], message))
        return cells


def holds_sentences(column: Column) -> bool:
    return sum(len(cell.split()) for cell in column.cells) >= _SENTENCE_WORDS * len(column.cells)


def token_fault(column: Column) -> str | None:
    """What the column holds that is more than a token a cell, and the fix."""
    example = quote(max(column.cells, key=len))
    if holds_sentences(column) or _mostly(_LIST, column):
        fix = "Give a token a row, or a sentence a line with --from text."
        return f"whole sentences, such as {example}. {fix}"
    if _mostly(_WITH_TAG, column) and any(map(_WITH_TYPED_TAG.search, column.counts)):
        fix = "Give a token a row, and its tag after a tab (--from conll) or a comma (--from csv)."
        return f"tags, as in {example}. {fix}"
    return None


def _mostly(pattern: re.Pattern[str], column: Column) -> bool:
    return 2 * sum(map(bool, map(pattern.search, column.cells))) > len(column.cells)


def _numbers_restart(column: Column) -> bool:
    """Whether the column would count the rows if each "1" opened a sentence."""
    if not column.is_numeric or column.is_index or column.is_sentence_id:
        return False
    starts = [index for index, cell in enumerate(column.cells) if cell == column.cells[0]]
    runs = [column.cells[a:b] for a, b in pairwise([*starts, len(column.cells)])]
    return 2 * len(runs) <= len(column.cells) and Column(None, None, runs).is_index


def is_header(row: Sequence[str], later: Rows, options: ReadOptions) -> bool:
    """Whether the first row names the columns. "word NN" and "label O" are tokens with tags."""
    names = [plain_name(cell) for cell in row]
    asked = (options.token_column, options.tag_column, options.predicted_column)
    if any(isinstance(key, str) and plain_name(key) in names for key in asked):
        return True
    if any(cell == "O" or looks_prefixed(cell) for cell in row):
        return False
    known = {*TAG_NAMES, *SENTENCE_NAMES, *PREDICTED_NAMES}
    titles = [i for i, name in enumerate(names) if name in known]
    has_token = any(name in TOKEN_NAMES for name in names)
    if len(titles) + has_token > 1:
        return True
    later = [other for other in later if len(other) == len(row)]
    if not later or not (titles or has_token or all(map(str.isalpha, names))):
        return False
    # Names in any language will do, if one of them cannot be one of the cells below it.
    columns = columns_of([later], None)
    if titles and columns[titles[0]].has_spans:
        return True
    return any(
        name.isalpha() and name not in TOKEN_NAMES and _is_title(cell, column)
        for name, cell, column in zip(names, row, columns, strict=True)
    )


def _is_title(cell: str, column: Column) -> bool:
    if column.has_spans and any(map(is_typed, column.counts)):
        return cell not in OUTSIDE and cell not in column.labels and not cell.isupper()
    if column.index == 0:
        return column.is_numeric and len(column.cells) > 1
    is_labels = column.is_coded and 3 * len(column.counts) <= len(column.cells)
    return is_labels and cell.upper() not in column.counts and not cell.isupper()


def columns_of(sentences: Sequence[Rows], names: Sequence[str] | None) -> list[Column]:
    """`sentences` hold rows of one width."""
    by_column = zip(*(zip(*rows, strict=True) for rows in sentences), strict=True)
    return [
        Column(index + 1, names[index] or None if names else None, cells)
        for index, cells in enumerate(by_column)
    ]


def require_table_cells(
    sentence: Sentence, columns: dict[str, list[str]], target: str, forbidden: str = ""
) -> None:
    """Stop at a cell that would be read back trimmed, or as a document mark."""
    for name, cells in columns.items():
        require_writable(sentence, cells, target, forbidden)
        joined = "".join(cells)
        for index, cell in enumerate(cells) if " " in joined or DOCUMENT_MARK in joined else ():
            trimmed = cell.strip(" ")
            is_space_token = name == "token" and not trimmed
            if (trimmed != cell and not is_space_token) or DOCUMENT_MARK in cell.split():
                raise unwritable(sentence, index, cell, target)
