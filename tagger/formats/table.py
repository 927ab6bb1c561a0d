"""What the readers and writers of column files and CSV share."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from tagger.errors import quote
from tagger.formats.base import Reader, require_writable, unwritable
from tagger.formats.layouts import TableLayout
from tagger.formats.paragraphs import DOCUMENT_MARK, is_blank
from tagger.schemes import is_typed
from tagger.sentence import Sentence

Cells = Callable[[int], list[str]]  # those of some rows, by the index of their column


class TableReader(Reader):
    layout: TableLayout

    def _as_sentence(self, column: Cells, lines: Sequence[int]) -> Sentence:
        layout = self.layout
        if lines and layout.tags is None and self.request.want.needs_tags:
            raise self.source.error(lines[0], "the start of the file shows no tag column.")
        tags, predicted = (
            None if index is None else self._filled(column(index), lines, index)
            for index in (layout.tags, layout.predicted)
        )
        tokens = self._filled(column(layout.token), lines, layout.token)
        if lines and len(layout.evidence) < len(self.request.evidence):
            raise self.source.error(lines[0], "the start of the file shows no columns.")
        evidence = list(map(column, layout.evidence))
        return Sentence(tokens, tags, self.source.name, lines, predicted, evidence=evidence)

    def _filled(self, cells: list[str], lines: Sequence[int], index: int) -> list[str]:
        # A space can be a token, but not a tag.
        is_token = index == self.layout.token
        empty = {""} if is_token else set(filter(is_blank, set(cells)))
        if not empty.isdisjoint(cells):
            what = "token" if is_token else 'tag, or "?" for an unknown one'
            for line in [line for line, cell in zip(lines, cells, strict=True) if cell in empty]:
                message = f"column {index + 1} is empty. Add the {what}."
                self.request.on_bad_row(self.source.error(line, message))
        return cells

    def _hold_to_layout(
        self, sentences: Sequence[Sentence], tokens: list[str], column: Cells
    ) -> None:
        """`tokens` and `column` give the cells of all these sentences."""
        layout, evident = self.layout, self.layout.evident_tags
        if layout.token_number is not None:
            for sentence, numbers in _by_sentence(sentences, column(layout.token_number)):
                self._require_one_sentence(numbers, sentence)
        if evident and not evident.seen.isdisjoint(tokens):
            for sentence, cells in _by_sentence(sentences, column(evident.column)):
                if cells[-1] not in evident.seen:
                    self._require_same_order(cells, evident.seen, sentence)

    def _require_one_sentence(self, numbers: list[str], sentence: Sentence) -> None:
        if numbers[0] in ("0", "1") and numbers.count(numbers[0]) > 1:
            message = (
                "the tokens' numbers start again here, so a new sentence does. Put a blank line "
                "before it, or number the sentences in a column named sentence_id."
            )
            line = sentence.line(numbers.index(numbers[0], 1))
            self.request.on_bad_row(self.source.error(line, message))

    def _require_same_order(
        self, tag_cells: list[str], seen: frozenset[str], sentence: Sentence
    ) -> None:
        """Two files that were joined can have the same width, with their columns swapped."""
        in_tokens, in_tags = (
            [cell for cell in cells if cell in seen or is_typed(cell)]
            for cells in (sentence.tokens, tag_cells)
        )
        if len(in_tokens) > max(1, len(tag_cells) / 2) > len(in_tags):
            message = (
                f"from here the tokens' column holds tags, such as {quote(in_tokens[0])}. Keep the "
                "columns in the order that they have at the start of the file."
            )
            self.request.on_bad_row(self.source.error(sentence.line(), message))


def _by_sentence(
    sentences: Sequence[Sentence], cells: list[str]
) -> Iterator[tuple[Sentence, list[str]]]:
    bounds = pairwise(accumulate((len(sentence.tokens) for sentence in sentences), initial=0))
    return zip(sentences, (cells[low:high] for low, high in bounds), strict=True)


def require_table_cells(
    sentence: Sentence, columns: dict[str, list[str]], target: str, forbidden: str = ""
) -> None:
    """Stop at a cell that would be read back trimmed, or as a document mark."""
    for name, cells in columns.items():
        require_writable(sentence, cells, target, forbidden)
        joined = "".join(cells)
        if " " not in joined and DOCUMENT_MARK not in joined:
            continue
        for index, cell in enumerate(cells):
            trimmed = cell.strip(" ")
            is_space_token = name == "token" and not trimmed
            if (trimmed != cell and not is_space_token) or DOCUMENT_MARK in cell.split():
                raise unwritable(sentence, index, cell, target)
