"""How a file is to be read. `detect` makes a layout, and a reader holds every record to it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tagger.formats.conll_lines import Dialect
from tagger.formats.conllu_fields import Field
from tagger.reading import ColumnKey, Format, Offsets


@dataclass(frozen=True, kw_only=True)
class Layout:
    format: Format
    description: str = ""
    tag_key: ColumnKey | None = None  # for a `Landmark`
    has_other_columns: bool = False  # beside the tokens and the tags
    unread_prediction: ColumnKey | None = None  # a column of predictions, in a file without gold
    has_character_spans: bool = False
    cuts_text: bool = False  # the tokens are the splitter's


class EvidentTags(NamedTuple):
    """A column that can only hold tags. It shows where later rows have their columns swapped."""

    column: int
    seen: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class TableLayout(Layout):
    """Columns are given by their index. Until rows have been seen, there is only a token."""

    token: int = 0
    tags: int | None = None
    predicted: int | None = None
    evidence: tuple[int, ...] = ()
    documents: tuple[int, ...] = ()  # a change in one of them starts a document
    token_number: int | None = None  # counts the rows, and may start again with each sentence
    evident_tags: EvidentTags | None = None


@dataclass(frozen=True, kw_only=True)
class ConllLayout(TableLayout):
    format: Format = "conll"
    dialect: Dialect = field(default_factory=Dialect)


@dataclass(frozen=True, kw_only=True)
class SheetLayout(TableLayout):
    format: Format = "csv"
    delimiter: str = ","
    width: int = 1
    header: tuple[str, ...] = ()
    header_line: int = 0
    sentences: tuple[int, ...] = ()  # a change starts a sentence; with none, an empty row does
    has_sentence_ids: bool = False  # as opposed to each sentence's text, which may come twice

    @property
    def keys(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self.documents + self.sentences))


@dataclass(frozen=True, kw_only=True)
class ConlluLayout(Layout):
    format: Format = "conllu"
    token: Field
    tags: Field
    has_gold: bool
    predicted: Field | None = None
    needs_mark: bool = False  # only a sentence's comment says that `predicted` is a prediction
    evidence: tuple[Field, ...] = ()


@dataclass(frozen=True, kw_only=True)
class JsonlLayout(Layout):
    format: Format = "jsonl"
    tags: str | None = None
    spans: str | None = None  # beside `tags`, they must be the same gold
    predicted: str | None = None
    evidence: tuple[str, ...] = ()
    other_keys: frozenset[str] = frozenset()  # lists with a value for each token, that are not gold
    offsets: Offsets | None = None  # None: nothing has shown how they count
