"""Write columns: lines that were read, with new tags, or sentences from another format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from tagger.formats.base import (
    EditableBlock,
    Request,
    SentenceWriter,
    Want,
    extra_cells,
    require_writable,
    unwritable,
)
from tagger.formats.cells import unquoted
from tagger.formats.choice import PREDICTED, Chooser
from tagger.formats.conll_layout import Kind, Layout, Outline
from tagger.formats.paragraphs import is_blank
from tagger.formats.table import Rows, columns_of, is_header, require_table_cells, token_fault
from tagger.reading import ReadOptions
from tagger.sentence import Prediction, Sentence


@dataclass
class ConllBlock(EditableBlock):
    lines: list[str]
    outline: Outline
    is_tidy: bool
    layout: Layout
    tag_index: int | None
    newline: str

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> str:
        lines, separator = self.lines.copy(), self.layout.separator
        tags = list(chain.from_iterable(prediction.tags for prediction in predictions))
        distinct = set(tags)
        self._require_fit(distinct)
        if separator == "\t":
            headers = [index for index, kind in self.outline.others if kind is Kind.HEADER]
            for index in headers if self.is_tidy else headers + self.outline.rows:
                lines[index] = _without_stray_tabs(lines[index], self.layout.width)
        for index, kind in self.outline.others:
            if kind is not Kind.COMMENT:
                added = [*extras, PREDICTED] if kind is Kind.HEADER else [*"_" * len(extras), "O"]
                lines[index] = separator.join([lines[index], *added])
        # Lines and their endings in turn, joined once: that makes no new string for each row.
        cells = list(map({t: separator + t + self.newline for t in distinct}.__getitem__, tags))
        for name in reversed(extras):
            added = extra_cells(predictions, name)
            cells = [f"{separator}{new}{old}" for new, old in zip(added, cells, strict=True)]
        endings = []
        for low, high in pairwise([0, *self.outline.gaps, len(cells)]):
            endings += cells[low:high]
            endings.append(self.newline)
        pieces = lines * 2
        pieces[::2] = lines
        pieces[1::2] = endings[:-1]
        return "".join(pieces)

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        lines = self.lines.copy()
        flat = list(chain.from_iterable(tags))
        self._require_fit(set(flat))
        for index, tag in zip(self.outline.rows, flat, strict=False):
            line, position, cell = lines[index], 0, ""
            for following in self.layout.cells_as_typed(line)[: (self.tag_index or 0) + 1]:
                position, cell = line.index(following, position + len(cell)), following
            if cell[:1] == '"' and cell not in self.layout.cells(line):  # it stays quoted
                tag = '"' + tag.replace('"', '""') + '"'
            lines[index] = line[:position] + tag + line[position + len(cell) :]
        return self.newline.join([*lines, ""])

    def _require_fit(self, tags: set[str]) -> None:
        forbidden = self.layout.separator + "\t"
        for tag in sorted(tags):
            require_writable(self.sentences[0], [tag], "this file's columns", forbidden)


class ConllWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        columns = self._columns(sentence)
        require_table_cells(sentence, columns, "a column file", "\t" if len(columns) > 1 else "\t ")
        rows = list(zip(*columns.values(), strict=True))
        lines = ["\t".join(row) for row in rows]
        for index, line in enumerate(lines) if '"' in "".join(sentence.tokens) else ():
            if (
                len(columns) > 1
                and '"' in line
                and unquoted(list(rows[index])) != list(rows[index])
            ):
                raise unwritable(sentence, index, sentence.tokens[index], "a column file")
        if len(columns) > 1 and list(rows[0]) == list(columns):  # it would be read as a header
            raise unwritable(sentence, 0, lines[0], "a column file")
        if self._count == 1 and len(columns) > 1 and _needs_header(rows):
            lines.insert(0, "\t".join(columns))
        return "\n".join([*lines, "", ""])


def _needs_header(rows: Rows) -> bool:
    """Whether, without one, a first row would be taken for it or the columns for each other."""
    if rows[0][0][0] == "\ufeff" or is_header(rows[0], rows[1:], ReadOptions()):
        return True
    token = Chooser("", columns_of([rows], None), Request(Want.GOLD)).token()
    return token.index != 0 or token_fault(token) is not None


def _without_stray_tabs(line: str, width: int) -> str:
    """Tabs after the last column would push a new cell out of its place."""
    *cells, rest = line.split("\t", width)
    if len(cells) < width:
        return line
    return "\t".join(cells) if is_blank(rest) else line.rstrip(" \t")
