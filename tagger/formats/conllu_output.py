"""Write CoNLL-U: lines that were read, with new tags, or sentences from another format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from tagger.errors import TaggerError
from tagger.formats.base import (
    EditableBlock,
    SentenceWriter,
    extra_cells,
    require_writable,
    unwritable,
)
from tagger.formats.conllu_fields import EMPTY, Field
from tagger.sentence import EXTRA_COLUMNS, Prediction, Sentence

MARK = "# predicted = "


@dataclass(slots=True)
class Words:
    """One sentence, within a stretch of lines."""

    first: int = -1  # the index of its first line that is no comment
    indices: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    predicted: tuple[str, ...] = ()  # the fields that a comment marks as predicted


@dataclass
class ConlluBlock(EditableBlock):
    lines: list[str]
    words: list[Words]
    place: Field
    newline: str

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> str:
        name = self.place.name
        if self.words and name in ("id", "form", "misc"):
            raise TaggerError(
                f"{self.sentences[0].source}: a prediction would overwrite {name.upper()}. "
                "Name another column or a MISC key with --tag-column, or use --to conll."
            )
        tags = list(chain.from_iterable(prediction.tags for prediction in predictions))
        for tag in sorted(set(tags)):
            require_writable(self.sentences[0], [tag], "CoNLL-U", "\t")
        unmarked = [words for words in self.words if name not in words.predicted]
        rows = list(chain.from_iterable(words.rows for words in unmarked))
        self.place.gold.write(rows, Field(name).read(rows))
        rows = list(chain.from_iterable(words.rows for words in self.words))
        for extra in EXTRA_COLUMNS:
            if extra in extras:
                self.place.extra(extra).write(rows, extra_cells(predictions, extra))
            elif len(unmarked) < len(self.words):  # an earlier prediction's figures go with it
                self.place.extra(extra).write(rows, [EMPTY] * len(rows))
        lines = self.lines.copy()
        _put(lines, self.words, self.place, tags)
        for words in unmarked:
            lines[words.first] = f"{MARK}{name}{self.newline}{lines[words.first]}"
        return self.newline.join([*lines, ""])

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        lines = self.lines.copy()
        for words, values in zip(self.words, tags, strict=True):
            place = self.place.gold if self.place.name in words.predicted else self.place
            if values and values != place.read(words.rows):
                _put(lines, [words], place, values)
        return self.newline.join([*lines, ""])


def _put(lines: list[str], sentences: list[Words], place: Field, values: list[str]) -> None:
    rows = list(chain.from_iterable(words.rows for words in sentences))
    place.write(rows, values)
    indices = chain.from_iterable(words.indices for words in sentences)
    for index, line in zip(indices, map("\t".join, rows), strict=True):
        lines[index] = line


class ConlluWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        place = Field.suiting(self.landmark)
        for cells in (sentence.tokens, sentence.tags, sentence.predicted):
            require_writable(sentence, cells or [], "CoNLL-U", "\t")
        if place.absent != EMPTY and EMPTY in (tags := sentence.tags or []):
            raise unwritable(sentence, tags.index(EMPTY), EMPTY, "a MISC key")
        rows = [[str(n), token, *[EMPTY] * 8] for n, token in enumerate(sentence.tokens, 1)]
        comments = [f"# sent_id = {self._count}"]
        if sentence.predicted:
            comments.append(MARK + place.name)
            place.write(rows, sentence.predicted)
        for name, cells in self._extra_cells.items():
            place.extra(name).write(rows, cells)
        if sentence.tags:
            (place.gold if sentence.predicted else place).write(rows, sentence.tags)
        return "\n".join([*comments, *map("\t".join, rows), "", ""])
