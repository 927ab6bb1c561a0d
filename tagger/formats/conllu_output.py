"""Write CoNLL-U: lines that were read, with new tags, or sentences from another format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from tagger.errors import TaggerError, quote
from tagger.formats.base import (
    EditableBlock,
    SentenceWriter,
    Written,
    extra_cells,
    require_writable,
    unwritable,
)
from tagger.formats.conllu_fields import EMPTY, MISC, Field
from tagger.formats.conllu_lines import MARK, Words
from tagger.formats.paragraphs import is_blank
from tagger.sentence import EXTRA_COLUMNS, Prediction, Sentence
from tagger.splitting import token_starts

_STRAY_SPACE = re.compile(r"^\s|\s$|\s\s")
_SPACES = str.maketrans(
    {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
)


@dataclass
class ConlluBlock(EditableBlock):
    lines: list[str]
    words: list[Words]
    place: Field
    newline: str

    def other_content(self) -> str | None:
        return "its other fields and comments"

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> Written:
        place, name = self.place, self.place.name
        if self.words and name in ("id", "form", "misc"):
            raise TaggerError(
                f"{self.sentences[0].source}: a prediction would overwrite {name.upper()}. "
                "Name another column or a MISC key with --tag-column, or use --to conll."
            )
        tags = list(chain.from_iterable(prediction.tags for prediction in predictions))
        for tag in sorted(set(tags)):
            forbidden = "\t" if place.admits(" ") else "\t "
            require_writable(self.sentences[0], [tag], "CoNLL-U", forbidden)
        unmarked = [words for words in self.words if name not in words.predicted]
        marked = [words for words in self.words if name in words.predicted]
        self._require_free_keys(unmarked, [place.gold, *map(place.extra, extras)])
        figures = [place, *map(place.extra, EXTRA_COLUMNS)]
        earlier = [figure.read(_rows(marked)) for figure in figures]
        place.gold.write(_rows(unmarked), Field(name).read(_rows(unmarked)))
        for extra in EXTRA_COLUMNS:
            if extra in extras:
                place.extra(extra).write(_rows(self.words), extra_cells(predictions, extra))
            else:  # an earlier prediction's figures go with it
                place.extra(extra).write(_rows(marked), [EMPTY] * len(earlier[0]))
        lines = self.lines.copy()
        _put(lines, self.words, place, tags)
        for words in unmarked:
            lines[words.first] = f"{MARK}{name}{self.newline}{lines[words.first]}"
        is_lost = any(
            old not in (new, EMPTY)
            for figure, values in zip(figures, earlier, strict=True)
            for old, new in zip(values, figure.read(_rows(marked)), strict=True)
        )
        return Written(self._text(lines), "an earlier prediction" if is_lost else None)

    def with_tags(self, tags: Sequence[list[str]]) -> Written:
        lines = self.lines.copy()
        for words, values in zip(self.words, tags, strict=True):
            if values and values != words.gold(self.place):
                _put(lines, [words], words.gold_field(self.place), values)
        return Written(self._text(lines))

    def _require_free_keys(self, sentences: list[Words], needed: list[Field]) -> None:
        """In a sentence that `predict` has not seen, these keys would be the user's own."""
        cells = {row[MISC] for row in _rows(sentences)}
        for field in needed:
            if any(f"|{field.name}=" in f"|{cell}" for cell in cells):
                raise TaggerError(
                    f"{self.sentences[0].source}: a prediction would overwrite the MISC key "
                    f"{quote(field.name)}. Rename that key, or use --to conll."
                )

    def _text(self, lines: list[str]) -> str:
        """The last sentence, too, ends with a blank line."""
        is_open = self.words and not is_blank(lines[-1])
        return self.newline.join([*lines, "", ""] if is_open else [*lines, ""])


def _rows(sentences: list[Words]) -> list[list[str]]:
    return list(chain.from_iterable(words.rows for words in sentences))


def _put(lines: list[str], sentences: list[Words], place: Field, values: list[str]) -> None:
    rows = _rows(sentences)
    place.write(rows, values)
    indices = chain.from_iterable(words.indices for words in sentences)
    for index, line in zip(indices, map("\t".join, rows), strict=True):
        lines[index] = line


class ConlluWriter(SentenceWriter):
    def write(self, sentence: Sentence, prediction: Prediction | None = None) -> str:
        if sentence.text is not None:  # the end of a text counts as a space
            sentence = replace(sentence, text=sentence.text.rstrip() + " ")
        return super().write(sentence, prediction)

    @cached_property
    def _place(self) -> Field:
        """That of the training data, unless the specification allows other values there."""
        place = Field.suiting(self.landmark)
        if all(map(place.admits, self.landmark.labels)):
            return place
        return Field.suiting(replace(self.landmark, key=None))

    def _write(self, sentence: Sentence) -> str:
        place = self._place
        self._require_valid(sentence, place)
        gaps = _gaps(sentence)
        rows = [
            [str(number), token, *[EMPTY] * 7, _spacing(gap)]
            for number, (token, gap) in enumerate(zip(sentence.tokens, gaps, strict=True), 1)
        ]
        spaced = (f"{t} " if gap else t for t, gap in zip(sentence.tokens, gaps, strict=True))
        comments = [f"# sent_id = {self._count}", f"# text = {''.join(spaced).rstrip()}"]
        if sentence.predicted:
            comments.append(MARK + place.name)
            place.write(rows, sentence.predicted)
        for name, cells in self._extra_cells.items():
            place.extra(name).write(rows, cells)
        if sentence.tags:
            (place.gold if sentence.predicted else place).write(rows, sentence.tags)
        return "\n".join([*comments, *map("\t".join, rows), "", ""])

    def _require_valid(self, sentence: Sentence, place: Field) -> None:
        for cells in (sentence.tokens, sentence.tags, sentence.predicted):
            require_writable(sentence, cells or [], "CoNLL-U", "\t")
        if re.search(r"\s", "".join(sentence.tokens)):
            for index, token in enumerate(sentence.tokens):
                if _STRAY_SPACE.search(token):
                    raise unwritable(sentence, index, token, "CoNLL-U")
        tags = sentence.predicted or sentence.tags or []
        for tag in sorted(set(tags)):
            if not place.admits(tag):
                raise unwritable(sentence, tags.index(tag), tag, f"CoNLL-U's {place.name.upper()}")
        if place.absent != EMPTY and EMPTY in (gold := sentence.tags or []):
            raise unwritable(sentence, gold.index(EMPTY), EMPTY, "a MISC key")


def _gaps(sentence: Sentence) -> list[str]:
    """What stands after each token."""
    text, tokens = sentence.text, sentence.tokens
    if text is None:
        return [" "] * len(tokens)
    starts = token_starts(text, tokens)
    bounds = zip(starts, tokens, [*starts[1:], len(text)], strict=True)
    return [text[start + len(token) : following] for start, token, following in bounds]


def _spacing(gap: str) -> str:
    if gap == " ":
        return EMPTY
    if not gap:
        return "SpaceAfter=No"
    escaped = re.sub(r"\s", lambda match: f"\\u{ord(match[0]):04X}", gap.translate(_SPACES))
    return f"SpacesAfter={escaped}"
