"""The interface of every format."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import chain
from typing import ClassVar

from tagger.errors import Notify, TaggerError, ignore, quote
from tagger.formats.source import Source
from tagger.reading import ColumnKey, Format, ReadOptions, setting
from tagger.schemes import UNKNOWN_MARK
from tagger.sentence import Document, Prediction, Sentence
from tagger.splitting import Splitter


class Want(Enum):
    """Which tags a caller needs. Those of `PREDICTED` arrive as `Sentence.tags`."""

    GOLD_IF_ANY = auto()
    GOLD = auto()
    PREDICTED = auto()
    BOTH = auto()

    @property
    def needs_tags(self) -> bool:
        return self is not Want.GOLD_IF_ANY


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
    is_streaming: bool = False  # settle the layout of a live pipe from what has come
    notify: Notify = ignore
    on_bad_row: Callable[[TaggerError], None] = _refuse  # if it returns, reading goes on
    cuts: Mapping[str, Sentence] = field(default_factory=dict)  # texts to cut as in another file
    evidence: Sequence[Landmark] = ()  # the other columns to read
    context: int = 0  # earlier sentences to give each one, where the file marks documents


@dataclass
class Block:
    """A stretch of a file that ends between two sentences."""

    sentences: list[Sentence]


class EditableBlock(Block, ABC):
    """A block that can be written back with all else as it came."""

    @abstractmethod
    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> str:
        """`extras` names those of the `EXTRA_COLUMNS` that the predictions have."""

    @abstractmethod
    def with_tags(self, tags: Sequence[list[str]]) -> str:
        """The text with these tags in place of the gold ones."""


class Reader(ABC):
    """Settles the layout from a sample when it is made, and then streams."""

    format: ClassVar[Format]

    def __init__(self, source: Source, sample: list[str], request: Request) -> None:
        self.source = source
        self.request = request
        self.layout = ""  # in words
        self.tag_key: ColumnKey | None = None  # for a `Landmark`
        self.has_extras = False  # more than tokens and tags, which other formats leave behind
        self.cuts_text = False  # the tokens are the splitter's
        self.cuts: dict[str, Sentence] = {}  # by text, in a file of predictions
        self.is_edited = False  # set by a caller who only adds to the blocks, and uses no gold
        self._document_lines: deque[int] = deque()  # where new ones start, noted by `_blocks`
        self._document: Document | None = None
        self._settle(sample)

    def __iter__(self) -> Iterator[Block]:
        names = self.request.options.labels
        for block in self._blocks():
            for sentence in block.sentences if names else ():
                sentence.tags = _named(sentence, sentence.tags, self.request.options)
                sentence.predicted = _named(sentence, sentence.predicted, self.request.options)
            for sentence in block.sentences if self.request.context else ():
                self._give_context(sentence)
            if not self.request.context:
                self._document_lines.clear()
            yield block

    def _give_context(self, sentence: Sentence) -> None:
        while self._document_lines and self._document_lines[0] <= sentence.line():
            self._document_lines.popleft()
            self._document = Document(self.request.context)
        if self._document:
            self._document.add(sentence)

    def sentences(self) -> list[Sentence]:
        """All the single sentences that remain."""
        return [part for block in self for whole in block.sentences for part in whole.parts()]

    @abstractmethod
    def _settle(self, sample: list[str]) -> None: ...

    @abstractmethod
    def _blocks(self) -> Iterator[Block]: ...


class Writer(ABC):
    """Writes sentences that came from another format."""

    def __init__(self, landmark: Landmark, extras: Sequence[str] = ()) -> None:
        self.landmark = landmark  # of the tags that will be written
        self.extras = extras  # as in `EditableBlock.with_predictions`

    @abstractmethod
    def write(self, sentence: Sentence, prediction: Prediction | None = None) -> str: ...

    def close(self) -> str:
        """What follows the last sentence."""
        return ""


class SentenceWriter(Writer):
    """A writer that takes one sentence at a time, with the prediction in `Sentence.predicted`."""

    _count = 0  # of sentences, this one included
    _names: list[str] | None = None
    _extra_cells: dict[str, list[str]]  # of this sentence

    def write(self, sentence: Sentence, prediction: Prediction | None = None) -> str:
        texts, high = [], 0
        extras = {name: prediction.cells(name) for name in self.extras if prediction}
        for part in replace(sentence, predicted=prediction.tags if prediction else None).parts():
            self._count += 1
            low, high = high, high + len(part.tokens)
            self._extra_cells = {name: cells[low:high] for name, cells in extras.items()}
            texts.append(self._write(part))
        return "".join(texts)

    @abstractmethod
    def _write(self, sentence: Sentence) -> str: ...

    def _columns(self, sentence: Sentence) -> dict[str, list[str]]:
        """The cells of a table's columns, by name."""
        given = {"token": sentence.tokens, "tag": sentence.tags, **self._extra_cells}
        given["predicted"] = sentence.predicted
        columns = {name: cells for name, cells in given.items() if cells is not None}
        self._names = self._names or list(columns)
        if list(columns) != self._names:
            raise TaggerError(
                f"{sentence.where()}: some sentences have gold tags and some have none, which "
                "columns cannot show. Use --to jsonl."
            )
        return columns


def extra_cells(predictions: Sequence[Prediction], name: str) -> list[str]:
    return list(chain.from_iterable(prediction.cells(name) for prediction in predictions))


def require_writable(
    sentence: Sentence, cells: Sequence[str], target: str, forbidden: str = "", empty: bool = False
) -> None:
    """Stop at the first cell that a line of the target format could not give back."""
    forbidden += "\n\r\0"
    joined = "".join(cells)
    if (empty or all(cells)) and not any(map(joined.__contains__, forbidden)) and _is_text(joined):
        return
    for index, cell in enumerate(cells):
        if not (cell or empty) or any(c in cell for c in forbidden) or not _is_text(cell):
            raise unwritable(sentence, index, cell, target)


def unwritable(sentence: Sentence, index: int, cell: str, target: str) -> TaggerError:
    return TaggerError(
        f"{sentence.where(index)}: {target} cannot hold {quote(cell)}, so it would be lost. "
        "Use --to jsonl, which holds any text."
    )


def _is_text(text: str) -> bool:
    """False for half a surrogate pair, which JSON can spell and UTF-8 cannot."""
    return text.isascii() or text.encode(errors="replace").decode() == text


def _named(sentence: Sentence, tags: list[str] | None, options: ReadOptions) -> list[str] | None:
    """Replace class numbers by their names."""
    if not tags or not any(tag.lstrip("-").isdecimal() for tag in tags):
        return tags
    names, marker = options.labels or (), options.unknown_tag or UNKNOWN_MARK
    by_number = {str(number): name for number, name in enumerate(names)} | {marker: marker}
    for index, tag in enumerate(tags):
        if tag not in by_number:
            raise TaggerError(
                f"{sentence.where(index)}: the class {quote(tag)} has no name. "
                f"{setting('labels')} names the classes 0 to {len(names) - 1}."
            )
    return [by_number[tag] for tag in tags]
