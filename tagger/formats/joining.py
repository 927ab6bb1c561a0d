"""The answers for several files make one valid table, or are refused."""

from typing import NamedTuple

from tagger.errors import TaggerError
from tagger.formats.base import Block
from tagger.formats.conll_output import ConllBlock
from tagger.formats.sheet_output import SheetBlock
from tagger.formats.sheet_rows import REMEMBERED_KEYS
from tagger.reading import Target


class Shape(NamedTuple):
    """What the files of one table have in common."""

    separator: str
    width: int
    token: int
    names: tuple[str, ...] = ()


class Table:
    """What has been written so far."""

    def __init__(self, target: Target, added_columns: int) -> None:
        self._target, self._added_columns = target, added_columns
        self._first_file: int | None = None  # the number of the first that gave a sentence
        self._last_file: int | None = None
        self._shapes: set[Shape] = set()
        self._tag_columns: set[int] = set()
        self._ending = "\n\n"
        # The keys of CSV sentences, since they last started again.
        self._files_by_key: dict[tuple[str, ...], int] = {}
        self._last_key: tuple[str, ...] = ()

    def has_heading_of_another(self, file: int) -> bool:
        return self._first_file not in (None, file)

    def seam(self, file: int, block: Block, is_edited: bool) -> str:
        """What must stand before this block. `is_edited`: it is written back in its own format."""
        if self._target not in ("conll", "csv") or not block.sentences:
            return ""
        follows_another = self._last_file not in (None, file)
        if self._last_file != file:
            self._require_same_columns(block, is_edited)
        if self._first_file is None:
            self._first_file = file
        self._last_file = file
        if is_edited and isinstance(block, SheetBlock):
            return self._empty_row(file, block, follows_another)
        is_open = self._target == "conll" and self._ending != "\n\n"
        return "\n" if follows_another and is_open else ""

    def note_written(self, text: str) -> None:
        self._ending = (self._ending + text[-4:].replace("\r", ""))[-2:]

    def _require_same_columns(self, block: Block, is_edited: bool) -> None:
        shape = Shape("\t", 2 if block.sentences[0].tags else 1, 0)
        if is_edited and isinstance(block, ConllBlock | SheetBlock):
            shape = _shape_of(block)
            if block.layout.evident_tags:
                self._tag_columns.add(block.layout.evident_tags.column)
        self._shapes.add(shape)
        if len(self._shapes) > 1 or len(self._tag_columns) > 1:
            raise _refusal(block, "its columns are not those of the files before it")

    def _empty_row(self, file: int, block: SheetBlock, follows_another: bool) -> str:
        """It ends a sentence where no column does, and lets the sentences' numbers start again."""
        layout = block.layout
        row = layout.delimiter * (layout.width + self._added_columns - 1) + "\n"
        if not layout.sentences:
            return row if follows_another else ""
        keys = [row.key for row in block.token_rows if row.key]
        is_repeat = any(self._files_by_key.get(key, file) != file for key in keys)
        if is_repeat and (keys[0] == self._last_key or not follows_another):
            raise _refusal(block, "its sentences have the numbers of those before it")
        if is_repeat or len(self._files_by_key) > REMEMBERED_KEYS:
            self._files_by_key.clear()
        self._files_by_key |= dict.fromkeys(keys, file)
        self._last_key = keys[-1]
        return row if is_repeat else ""


def _shape_of(block: ConllBlock | SheetBlock) -> Shape:
    if isinstance(block, SheetBlock):
        layout = block.layout
        return Shape(layout.delimiter, layout.width, layout.token, layout.header)
    dialect = block.layout.dialect
    names = dialect.header or dialect.declared
    return Shape(dialect.separator, dialect.width, block.layout.token, names)


def _refusal(block: Block, reason: str) -> TaggerError:
    return TaggerError(
        f"{block.sentences[0].source}: {reason}, so they cannot be one table. Tag them apart, or "
        "use --to jsonl."
    )
