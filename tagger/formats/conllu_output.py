"""Write CoNLL-U: lines that were read, with new tags, or sentences from another format."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tagger.errors import TaggerError
from tagger.formats.base import EditableBlock, SentenceWriter, require_writable, unwritable
from tagger.formats.conllu_fields import EMPTY, Field
from tagger.sentence import Prediction, Sentence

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

    def with_predictions(self, predictions: Sequence[Prediction]) -> str:
        lines, as_it_stands = self.lines.copy(), Field(self.place.name)
        for sentence, words, prediction in zip(
            self.sentences, self.words, predictions, strict=True
        ):
            if self.place.name in ("id", "form", "misc"):
                raise TaggerError(
                    f"{sentence.source}: a prediction would overwrite {self.place.name.upper()}. "
                    "Name another column or a MISC key with --tag-column, or use --to conll."
                )
            require_writable(sentence, prediction.tags, "CoNLL-U", "\t")
            is_new = self.place.name not in words.predicted
            if is_new:
                self.place.gold.write(words.rows, as_it_stands.read(words.rows))
            self._put(lines, words, self.place, prediction.tags)
            if is_new:
                lines[words.first] = f"{MARK}{self.place.name}{self.newline}{lines[words.first]}"
        return self.newline.join([*lines, ""])

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        lines = self.lines.copy()
        for words, values in zip(self.words, tags, strict=True):
            place = self.place.gold if self.place.name in words.predicted else self.place
            if values and values != place.read(words.rows):
                self._put(lines, words, place, values)
        return self.newline.join([*lines, ""])

    @staticmethod
    def _put(lines: list[str], words: Words, place: Field, values: list[str]) -> None:
        place.write(words.rows, values)
        for index, line in zip(words.indices, map("\t".join, words.rows), strict=True):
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
        if sentence.tags:
            (place.gold if sentence.predicted else place).write(rows, sentence.tags)
        return "\n".join([*comments, *map("\t".join, rows), "", ""])
