"""What a caller wants of a file, and what it knows beforehand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from tagger.errors import Notify, TaggerError, ignore
from tagger.reading import ColumnKey, ReadOptions
from tagger.sentence import Sentence
from tagger.splitting import Splitter


class Want(Enum):
    """Which tags a caller needs. Those of `PREDICTED` arrive as `Sentence.tags`."""

    TOKENS = auto()  # gold tags come along where they are evident, and are never asked about
    GOLD_IF_ANY = auto()
    GOLD = auto()
    PREDICTED = auto()
    BOTH = auto()

    @property
    def needs_tags(self) -> bool:
        return self not in (Want.TOKENS, Want.GOLD_IF_ANY)


@dataclass(frozen=True)
class Landmark:
    """How a tag column is found again in another file."""

    labels: tuple[str, ...]
    has_spans: bool
    key: ColumnKey | None = None  # its name; or its number, if another column had like labels


def _refuse(error: TaggerError) -> None:
    raise error


@dataclass(frozen=True)
class Request:
    want: Want
    options: ReadOptions = field(default_factory=ReadOptions)
    landmark: Landmark | None = None
    splitter: Splitter = field(default_factory=Splitter)
    is_streaming: bool = False  # detect the layout of a live pipe from what has come
    keeps_rejected: bool = False  # records, which `predict` answers like any other
    ignores_span_answers: bool = False  # Prodigy's; to find the dev set of a run that did so
    notify: Notify = ignore
    on_bad_row: Callable[[TaggerError], None] = _refuse  # if it returns, reading goes on
    cuts: Mapping[str, Sentence] = field(default_factory=dict)  # texts to cut as in another file
    evidence: Sequence[Landmark] = ()  # the other columns to read
    context: int = 0  # earlier sentences to give each one, where the file marks documents

    @property
    def needs_documents(self) -> bool:
        """For context, and to hold out whole documents."""
        return bool(self.context) or self.want is Want.GOLD
