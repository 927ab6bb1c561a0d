"""CoNLL-U. The tokens are the syntactic words: ranges and empty nodes are passed through."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.base import (
    EditableBlock,
    Reader,
    SentenceWriter,
    Want,
    require_writable,
)
from tagger.formats.choice import Chooser
from tagger.formats.column import Column, Likeness, landmark_column, looks_prefixed
from tagger.formats.conllu_fields import EMPTY, MISC, NAMES, Field, entries
from tagger.formats.paragraphs import is_blank, whole_sentences
from tagger.reading import ColumnKey, setting
from tagger.sentence import Prediction, Sentence

MARK = "# predicted = "

_OTHER_ID = re.compile(r"\d+[-.]\d+")


@dataclass(slots=True)
class Words:
    """One sentence, within a stretch of lines."""

    first: int = -1  # the index of its first line that is no comment
    indices: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    predicted: tuple[str, ...] = ()  # the fields that a comment marks as predicted


class ConlluReader(Reader):
    format = "conllu"

    def _settle(self, sample: list[str]) -> None:
        request, options = self.request, self.request.options
        sentences = self._parse(sample, 1, lambda _: None)
        marked = [name for words in sentences for name in words.predicted]
        keys = dict.fromkeys(k for words in sentences for r in words.rows for k in entries(r[MISC]))
        self._sample = sentences
        self._fields = [*map(Field, NAMES), *map(self._misc_field, list(keys)[:100])]
        self._predicted: Field | None = None
        self._token = self._named(options.token_column or "form")
        if request.want in (Want.BOTH, Want.PREDICTED) and options.predicted_column:
            self._predicted = self._named(options.predicted_column)
        elif request.want is Want.BOTH and sentences and not marked:
            raise TaggerError(
                f"{self.source.name}: no column is marked as predicted. Give the gold file first, "
                "or name the columns with --gold-column and --predicted-column."
            )
        elif request.want is Want.BOTH and marked:
            named = self._named(options.tag_column or marked[-1])
            self._predicted = named if named.name in marked else self._named(marked[-1])
        self._field = self._choose_field(marked)
        self._has_gold = any(
            value not in (EMPTY, "") for words in sentences for value in self._gold(words, EMPTY)
        )
        if sentences and not self._has_gold and request.want in (Want.GOLD, Want.BOTH):
            raise TaggerError(
                f"{self.source.name}: there are no gold tags in {quote(self._field.name)}. "
                f"Name another column or MISC key with {setting('tag_column')}."
            )
        self.tag_key, self.has_extras = self._field.key, True
        self.layout = f"tags in {quote(self._field.name)}"
        self._sample = []

    def _choose_field(self, marked: list[str]) -> Field:
        request, landmark = self.request, self.request.landmark
        if request.want is Want.PREDICTED and self._predicted:
            return self._predicted
        if request.options.tag_column:
            return self._named(request.options.tag_column)
        if self._predicted:
            return self._predicted
        if landmark is None:
            filled = (f for f in self._fields[3:] if self._could_hold_tags(f))
            place = self._named(marked[-1]) if marked else next(filled, Field("upos"))
            if place.name != "upos" and not marked:
                remark = f"UPOS is empty, so tags are taken from {quote(place.name)}"
                request.notify(f"{self.source.name}: {remark}; {setting('tag_column')} chooses")
            return place
        suiting = Field.suiting(landmark)
        if suiting.key == landmark.key:
            return suiting
        model = landmark_column(landmark)
        for candidate in sorted(self._fields[3:], key=lambda f: f.name != suiting.name):
            if (
                candidate.name != "misc"
                and self._column(candidate).likeness(model) is Likeness.LIKE
            ):
                return candidate
        return suiting

    def _could_hold_tags(self, place: Field) -> bool:
        is_usual = place.name in ("upos", "xpos", "feats") or place.absent == "O"
        return is_usual and not self._column(Field(place.name)).is_empty

    def _named(self, key: ColumnKey) -> Field:
        name = str(key)
        if name.lower().startswith(("misc.", "misc:")):
            return self._misc_field(name[len("misc.") :])
        numbers = [*range(1, len(NAMES) + 1), *[None] * len(self._fields)]
        columns = [Column(n, f.name, []) for n, f in zip(numbers, self._fields, strict=False)]
        request = replace(self.request, options=replace(self.request.options, labels=None))
        return self._fields[columns.index(Chooser(self.source.name, columns, request).find(key))]

    def _misc_field(self, key: str) -> Field:
        values = set(self._column(Field(key)).counts) - {EMPTY}
        return Field(key, "O" if all(v == "O" or looks_prefixed(v) for v in values) else EMPTY)

    def _column(self, place: Field) -> Column:
        return Column(None, place.name, [place.read(words.rows) for words in self._sample])

    def _gold(self, words: Words, absent: str | None = None) -> list[str]:
        place = self._field.gold if self._field.name in words.predicted else self._field
        return (replace(place, absent=absent) if absent else place).read(words.rows)

    def _blocks(self) -> Iterator["ConlluBlock"]:
        want = self.request.want
        for first_line, lines in whole_sentences(self.source):
            parsed = self._parse(lines, first_line, self.request.on_bad_row)
            sentences = []
            for words in parsed:
                numbers = [first_line + index for index in words.indices]
                sentence = Sentence(self._token.read(words.rows), None, self.source.name, numbers)
                limits.check_sentence(sentence.where(), len(numbers))
                if want is Want.PREDICTED:
                    sentence.tags = self._field.read(words.rows)
                elif self._has_gold:
                    sentence.tags = self._gold(words)
                if want is Want.BOTH and self._predicted:
                    sentence.predicted = self._predicted.read(words.rows)
                if (
                    want.needs_tags
                    and self._field.name == "upos"
                    and EMPTY in (sentence.tags or ())
                ):
                    line = numbers[(sentence.tags or []).index(EMPTY)]
                    raise self.source.error(
                        line, 'the word has no UPOS tag. Add one; "X" is "other".'
                    )
                sentences.append(sentence)
            yield ConlluBlock(sentences, lines, parsed, self._field, self.source.newline)

    def _parse(
        self, lines: list[str], first_line: int, on_bad_row: Callable[[TaggerError], None]
    ) -> list[Words]:
        sentences = []
        words = Words()
        for index, line in enumerate([*lines, ""]):
            row = line.split("\t")
            if len(row) != len(NAMES) or not row[0].isdecimal() or "" in row or line[-1] == " ":
                if is_blank(line):
                    if words.rows:
                        sentences.append(words)
                    words = Words()
                    continue
                if line.lstrip("\ufeff ").startswith("#"):
                    if line.startswith(MARK):
                        words.predicted += (line.removeprefix(MARK).strip(),)
                    continue
                row = line.strip("\ufeff \t").split("\t")
                if problem := _problem(row):
                    on_bad_row(self.source.error(first_line + index, f"{quote(line)} {problem}"))
                    continue
            if words.first < 0:
                words.first = index
            if row[0].isdecimal():
                if row[0] == "1" and words.rows:
                    message = "a new sentence starts here. Put a blank line before it."
                    on_bad_row(self.source.error(first_line + index, message))
                words.indices.append(index)
                words.rows.append(row)
        return sentences


def _problem(row: list[str]) -> str | None:
    if len(row) != len(NAMES):
        return f"has {counted(len(row), 'tab-separated field')}; CoNLL-U has 10."
    if not (row[0].isdecimal() or _OTHER_ID.fullmatch(row[0])):
        return "does not start with an ID such as 3, 3-4 or 3.1."
    if "" in row:
        return f'has an empty {NAMES[row.index("")].upper()} field. Write "_" there.'
    return None


@dataclass
class ConlluBlock(EditableBlock):
    lines: list[str]
    words: list[Words]
    place: Field
    newline: str

    def with_predictions(self, predictions: Sequence[Prediction]) -> str:
        lines = self.lines.copy()
        for sentence, words, prediction in zip(
            self.sentences, self.words, predictions, strict=True
        ):
            require_writable(sentence, prediction.tags, "CoNLL-U", "\t")
            is_new = self.place.name not in words.predicted
            if is_new:
                self.place.gold.write(words.rows, Field(self.place.name).read(words.rows))
            self._put(lines, words, self.place, prediction.tags)
            if is_new:
                lines[words.first] = f"{MARK}{self.place.name}{self.newline}{lines[words.first]}"
        return self.newline.join([*lines, ""])

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        lines = self.lines.copy()
        for words, values in zip(self.words, tags, strict=True):
            is_moved = self.place.name in words.predicted
            self._put(lines, words, self.place.gold if is_moved else self.place, values)
        return self.newline.join([*lines, ""])

    @staticmethod
    def _put(lines: list[str], words: Words, place: Field, values: list[str]) -> None:
        place.write(words.rows, values)
        for index, row in zip(words.indices, words.rows, strict=True):
            lines[index] = "\t".join(row)


class ConlluWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        place = Field.suiting(self.landmark)
        for cells in (sentence.tokens, sentence.tags, sentence.predicted):
            require_writable(sentence, cells or [], "CoNLL-U", "\t")
        rows = [[str(n), token, *[EMPTY] * 8] for n, token in enumerate(sentence.tokens, 1)]
        comments = [f"# sent_id = {self._count}"]
        if sentence.predicted:
            comments.append(MARK + place.name)
            place.write(rows, sentence.predicted)
        if sentence.tags:
            (place.gold if sentence.predicted else place).write(rows, sentence.tags)
        return "\n".join([*comments, *map("\t".join, rows), "", ""])
