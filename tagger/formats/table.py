"""What column files and CSV share: a header row, and rows as columns."""

from collections.abc import Callable, Sequence

from tagger.formats.base import Reader, require_writable, unwritable
from tagger.formats.choice import PREDICTED, TAG_NAMES, TOKEN_NAMES, Chooser, plain_name
from tagger.formats.column import Column, looks_prefixed
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank
from tagger.reading import ReadOptions
from tagger.sentence import Sentence

SENTENCE_NAMES = frozenset(
    stem + ending
    for stem in ("sentence", "sent")
    for ending in ("", "id", "idx", "index", "no", "nr", "num", "number")
)
DOCUMENT_NAMES = frozenset(["doc", "docid", "document", "documentid", "file", "filename"])

Rows = Sequence[Sequence[str]]


class TableReader(Reader):
    # Column indices. Until rows have been seen, there is only a token.
    _token = 0
    _tags: int | None = None
    _predicted: int | None = None

    def _choose(self, columns: Sequence[Column]) -> None:
        chooser = Chooser(self.source.name, columns, self.request)
        token = chooser.token()
        tags, predicted, self.tag_key = chooser.tags(token)
        self._token = token.index
        self._tags = tags.index if tags else None
        self._predicted = predicted.index if predicted else None
        self.has_extras = len(columns) > 1 + bool(tags)
        self.layout = f"tokens in {token}" + (f", tags in {tags}" if tags else "")

    def _as_sentence(self, column: Callable[[int], list[str]], lines: list[int]) -> Sentence:
        """`column` gives the cells, by column index, of the rows on these lines."""
        if lines and self._tags is None and self.request.want.needs_tags:
            raise self.source.error(lines[0], "the start of the file shows no tag column.")
        tags, predicted = (
            None if index is None else self._filled(column(index), lines, index)
            for index in (self._tags, self._predicted)
        )
        tokens = self._filled(column(self._token), lines, self._token)
        return Sentence(tokens, tags, self.source.name, lines, predicted)

    def _filled(self, cells: list[str], lines: list[int], index: int) -> list[str]:
        # A space can be a token, but not a tag.
        empty = {""} if index == self._token else set(filter(is_blank, set(cells)))
        for row, cell in enumerate(cells) if any(cell in cells for cell in empty) else ():
            if cell in empty:
                what = "token" if index == self._token else "tag"
                message = f"column {index + 1} is empty. Add the {what}."
                self.request.on_bad_row(self.source.error(lines[row], message))
        return cells


def is_header(row: Sequence[str], later: Rows, options: ReadOptions) -> bool:
    """Whether the first row names the columns. "word NN" and "label O" are tokens with tags."""
    names = [plain_name(cell) for cell in row]
    asked = (options.token_column, options.tag_column, options.predicted_column)
    if any(isinstance(key, str) and plain_name(key) in names for key in asked):
        return True
    if any(cell == "O" or looks_prefixed(cell) for cell in row):
        return False
    known = {*TAG_NAMES, *SENTENCE_NAMES, PREDICTED}
    titles = [i for i, name in enumerate(names) if name in known]
    if not titles:
        return False
    if any(name in TOKEN_NAMES for name in names) or len(titles) > 1:
        return True
    # A lone title over a column of span tags cannot be one of them.
    cells = [other[titles[0]] for other in later if len(other) == len(row)]
    return bool(cells) and Column(None, None, [cells]).has_spans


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
