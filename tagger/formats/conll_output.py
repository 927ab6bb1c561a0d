"""Write columns: lines that were read, with new tags, or sentences from another format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from tagger.formats.base import (
    EditableBlock,
    SentenceWriter,
    Written,
    extra_cells,
    require_writable,
    unwritable,
)
from tagger.formats.cells import unquoted
from tagger.formats.column import Rows, columns_of
from tagger.formats.conll_lines import COLUMN_NAMES, Kind, Outline
from tagger.formats.detect.table import is_header
from tagger.formats.detect.token_column import holds_single_tokens, likeliest_tokens
from tagger.formats.layouts import ConllLayout
from tagger.formats.names import PREDICTED, free_name
from tagger.formats.paragraphs import is_blank
from tagger.formats.request import Request, Want
from tagger.formats.table import require_table_cells
from tagger.reading import ReadOptions
from tagger.sentence import Prediction, Sentence


@dataclass
class ConllBlock(EditableBlock):
    lines: list[str]
    outline: Outline
    is_tidy: bool
    layout: ConllLayout
    newline: str

    def other_content(self) -> str | None:
        if self.layout.has_other_columns:
            return "its other columns"
        return "its comments, header or document marks" if self.outline.others else None

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> Written:
        lines, dialect = self.lines.copy(), self.layout.dialect
        separator = dialect.separator
        tags = list(chain.from_iterable(prediction.tags for prediction in predictions))
        distinct = set(tags)
        self._require_fit(distinct)
        if separator == "\t":
            headers = [index for index, kind in self.outline.others if kind is Kind.HEADER]
            for index in headers if self.is_tidy else headers + self.outline.rows:
                lines[index] = _without_stray_tabs(lines[index], dialect.width)
        for index, kind in self.outline.others:
            lines[index] = self._widened(lines[index], kind, extras)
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
        return Written("".join(pieces))

    def _widened(self, line: str, kind: Kind, extras: Sequence[str]) -> str:
        """A line that holds no token, with what it needs for the new columns."""
        dialect, added = self.layout.dialect, [*extras, PREDICTED]
        if kind is Kind.HEADER:
            names = [free_name(name, dialect.header) for name in added]
            return dialect.separator.join([line, *names]) if self.has_heading else ""
        if dialect.declared and line.startswith(COLUMN_NAMES):
            # CoNLL-U Plus wants a namespace for each column that is not one of CoNLL-U's.
            names = [free_name(f"TAGGER:{name.upper()}", dialect.declared) for name in added]
            return " ".join([line.rstrip(), *names]) if self.has_heading else ""
        if kind is Kind.COMMENT:
            return line
        last = "O" if kind is Kind.DOCUMENT else "_"
        return dialect.separator.join([line, *["_"] * len(extras), last])

    def with_tags(self, tags: Sequence[list[str]]) -> Written:
        lines, dialect = self.lines.copy(), self.layout.dialect
        flat = list(chain.from_iterable(tags))
        self._require_fit(set(flat))
        for index, tag in zip(self.outline.rows, flat, strict=False):
            line, position, cell = lines[index], 0, ""
            for following in dialect.cells_as_typed(line)[: (self.layout.tags or 0) + 1]:
                position, cell = line.index(following, position + len(cell)), following
            if cell[:1] == '"' and cell not in dialect.cells(line):  # it stays quoted
                tag = '"' + tag.replace('"', '""') + '"'
            lines[index] = line[:position] + tag + line[position + len(cell) :]
        return Written(self.newline.join([*lines, ""]))

    def _require_fit(self, tags: set[str]) -> None:
        forbidden = self.layout.dialect.separator + "\t"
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
    tokens = likeliest_tokens(columns_of([rows], None), Request(Want.GOLD))
    return tokens.index != 0 or not holds_single_tokens(tokens)


def _without_stray_tabs(line: str, width: int) -> str:
    """Tabs after the last column would push a new cell out of its place."""
    *cells, rest = line.split("\t", width)
    if len(cells) < width:
        return line
    return "\t".join(cells) if is_blank(rest) else line.rstrip(" \t")
