"""The answers for several files make one valid table, or are refused."""

from collections.abc import Hashable

from tagger.errors import TaggerError
from tagger.formats.base import Block
from tagger.formats.conll_output import ConllBlock
from tagger.formats.sheet_output import SheetBlock
from tagger.reading import Target


class Table:
    """What has been written so far."""

    def __init__(self, target: Target, added_columns: int) -> None:
        self._target, self._added_columns = target, added_columns
        self._file: int | None = None  # the number of the one that gave the last sentence
        self._first_file = 0
        self._shape: Hashable = None
        self._first_keys: set[tuple[str, ...]] = set()  # of each CSV file's first sentence
        self._last_key: tuple[str, ...] = ()
        self._ending = "\n\n"

    def seam(self, file: int, block: Block, is_edited: bool) -> str:
        """What must stand before this block. `is_edited`: it is written back in its own format."""
        if self._target not in ("conll", "csv"):
            return ""
        if self._file is None:
            self._first_file = file
        if isinstance(block, ConllBlock | SheetBlock):
            block.has_heading = file == self._first_file
        if not block.sentences:
            return ""
        opens_file, seam = file != self._file, ""
        if opens_file:
            shape = self._shape_of(block, is_edited)
            if self._file is not None and shape != self._shape:
                raise _refusal(block, "its columns are not those of the files before it")
            self._shape = shape
            if self._target == "conll" and self._ending != "\n\n":
                seam = "\n"
        if is_edited and isinstance(block, SheetBlock):
            seam = self._empty_row(block) if opens_file else ""
            self._last_key = next((row.key for row in reversed(block.token_rows) if row.key), ())
        self._file = file
        return seam

    def note_written(self, text: str) -> None:
        self._ending = (self._ending + text[-4:].replace("\r", ""))[-2:]

    def _shape_of(self, block: Block, is_edited: bool) -> Hashable:
        if is_edited and isinstance(block, ConllBlock):
            dialect = block.layout.dialect
            names = dialect.header or dialect.declared
            return dialect.separator, dialect.width, block.layout.token, names
        if is_edited and isinstance(block, SheetBlock):
            layout = block.layout
            return layout.delimiter, layout.width, layout.token, layout.header, layout.sentences
        has_gold = any(sentence.tags for sentence in block.sentences)
        return "\t", 2 if has_gold else 1, 0, ()

    def _empty_row(self, block: SheetBlock) -> str:
        """It ends a sentence where no column does, and lets the sentences' numbers start again."""
        layout, key = block.layout, block.token_rows[0].key
        is_new = key not in self._first_keys
        self._first_keys.add(key)
        if self._file is None or (layout.sentences and is_new and key != self._last_key):
            return ""
        if layout.sentences and key == self._last_key:
            raise _refusal(block, "its first sentence has the number of the last one before it")
        return layout.delimiter * (layout.width + self._added_columns - 1) + "\n"


def _refusal(block: Block, reason: str) -> TaggerError:
    return TaggerError(
        f"{block.sentences[0].source}: {reason}, so they cannot be one table. Tag them apart, or "
        "use --to jsonl."
    )
