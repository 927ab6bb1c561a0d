"""The interface of every format."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from tagger.errors import TaggerError, quote
from tagger.formats.layouts import Layout
from tagger.formats.request import Landmark, Request, Want
from tagger.formats.source import Source
from tagger.reading import ReadOptions, setting
from tagger.schemes import UNKNOWN_MARK, foreign_notation
from tagger.sentence import Document, Prediction, Sentence


class Written(NamedTuple):
    text: str
    dropped: str | None = None  # what the input held and the text does not, in words


@dataclass
class Block:
    """A stretch of a file that ends between two sentences."""

    sentences: list[Sentence]

    def other_content(self) -> str | None:
        """What it holds beside tokens, tags and raw text, in words."""
        return None


class EditableBlock(Block, ABC):
    """A block that can be written back with all else as it came."""

    has_heading = True  # False where it goes on with the table of another file

    @abstractmethod
    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> Written:
        """`extras` names those of the `EXTRA_COLUMNS` that the predictions have."""

    @abstractmethod
    def with_tags(self, tags: Sequence[list[str]]) -> Written:
        """The text with these tags in place of the gold ones."""


class Reader(ABC):
    """Parses a file as its layout says. A record that does not fit is an error."""

    def __init__(self, source: Source, layout: Layout, request: Request) -> None:
        self.source = source
        self.layout = layout
        self.request = request
        self.cuts: dict[str, Sentence] = {}  # by text, in a file of predictions
        self.is_edited = False  # set by a caller who only adds to the blocks, and uses no gold
        # `_blocks` notes the line at which each document starts, and its name if it has one.
        self._document_starts: deque[tuple[int, str | None]] = deque()
        self._document_name: str | None = None
        self._document: Document | None = None

    def __iter__(self) -> Iterator[Block]:
        request, options = self.request, self.request.options
        for block in self._blocks():
            if options.labels:
                for sentence in block.sentences:
                    sentence.tags = _named(sentence, sentence.tags, options)
                    sentence.predicted = _named(sentence, sentence.predicted, options)
            if request.want is not Want.TOKENS and options.scheme != "none":
                _refuse_foreign_notation(block.sentences)
            if request.needs_documents:
                for sentence in block.sentences:
                    self._place_in_document(sentence)
            yield block

    def _place_in_document(self, sentence: Sentence) -> None:
        while self._document_starts and self._document_starts[0][0] <= sentence.line():
            line, name = self._document_starts.popleft()
            name = name or f"{self.source.name}:{line}"
            if name != self._document_name and self.request.context:
                self._document = Document(self.request.context)
            self._document_name = name
        sentence.document = self._document_name
        if self._document:
            self._document.add(sentence)

    def sentences(self) -> list[Sentence]:
        """All the single sentences that remain."""
        return [part for block in self for whole in block.sentences for part in whole.parts()]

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
        whole = replace(sentence, predicted=prediction.tags if prediction else None)
        for part in whole.parts_with_text():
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


def _refuse_foreign_notation(sentences: Sequence[Sentence]) -> None:
    distinct = set(chain.from_iterable(sentence.tags or () for sentence in sentences))
    if not any(map(foreign_notation, distinct)):
        return
    for sentence in sentences:
        for index, tag in enumerate(sentence.tags or ()):
            if notation := foreign_notation(tag):
                raise TaggerError(
                    f"{sentence.where(index)}: {quote(tag)} is {notation}, which tagger does not "
                    'read. Write spans as "B-PER", "I-PER" and "O", or name another column with '
                    f"{setting('tag_column')}. For plain labels, give --from-scheme none."
                )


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
