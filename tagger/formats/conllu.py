"""CoNLL-U. The tokens are the syntactic words: ranges and empty nodes are passed through."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.base import (
    Reader,
    Want,
)
from tagger.formats.choice import Chooser
from tagger.formats.column import Column, Likeness, landmark_column, looks_prefixed
from tagger.formats.conllu_fields import EMPTY, MISC, NAMES, Field, entries
from tagger.formats.conllu_output import MARK, ConlluBlock, Words
from tagger.formats.evidence import find_evidence
from tagger.formats.paragraphs import DOCUMENT_COMMENTS, is_blank, whole_sentences
from tagger.reading import ColumnKey, setting
from tagger.sentence import Sentence

_OTHER_COLUMNS = "If the file has other columns, read it with --from conll."
_LATER_IDS = frozenset(map(str, range(2, 500)))
_OTHER_ID = re.compile(r"\d+[-.]\d+")


class ConlluReader(Reader):
    format = "conllu"

    def _settle(self, sample: list[str]) -> None:
        request, options = self.request, self.request.options
        sentences = self._parse(sample, 1, lambda _: None)
        keys = dict.fromkeys(k for words in sentences for r in words.rows for k in entries(r[MISC]))
        marked = [n for words in sentences for n in words.predicted if n in NAMES or n in keys]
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
        self._evidence = self._find_evidence() if sentences and request.evidence else []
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
        moved = {"misc", *(Field(name).gold.name for name in marked)}
        places = [place for place in self._fields[3:] if place.name not in moved]
        likeness = {place: self._likeness(place, model, place.name in marked) for place in places}
        best = max(places, key=lambda place: (likeness[place], place.name == suiting.name))
        return best if likeness[best] else suiting

    def _find_evidence(self) -> list[Field]:
        numbers = [*range(1, len(NAMES) + 1), *[None] * len(self._fields)]
        places = {
            replace(self._column(place), number=number): place
            for number, place in zip(numbers, self._fields, strict=False)
        }
        token = next((column for column, place in places.items() if place == self._token), None)
        landmark = self.request.landmark
        is_gold = not landmark or self._likeness(self._field, landmark_column(landmark), False)
        gold = self._field.name if is_gold else "id"  # which no model reads
        options = replace(self.request.options, tag_column=gold, labels=None)
        request = replace(self.request, options=options)
        found = find_evidence(self.source.name, list(places), token, request)
        return [places[column] for column in found]

    def _likeness(self, place: Field, model: Column, is_marked: bool) -> Likeness:
        column = self._column(place.gold if is_marked else place)
        return Likeness.UNRELATED if column.is_empty else column.likeness(model)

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
        return Field(key, "O" if "O" in values or all(map(looks_prefixed, values)) else EMPTY)

    def _column(self, place: Field) -> Column:
        return Column(None, place.name, [place.read(words.rows) for words in self._sample])

    def _gold(self, words: Words, absent: str | None = None) -> list[str]:
        place = self._field.gold if self._field.name in words.predicted else self._field
        return (replace(place, absent=absent) if absent else place).read(words.rows)

    def _blocks(self) -> Iterator[ConlluBlock]:
        want = self.request.want
        needs_all = want.needs_tags and self.request.options.unknown_tag != EMPTY
        for first_line, lines in whole_sentences(self.source):
            parsed = self._parse(lines, first_line, self.request.on_bad_row)
            if self.request.context:
                marked = (
                    n for n, x in enumerate(lines, first_line) if x.startswith(DOCUMENT_COMMENTS)
                )
                self._document_lines += marked
            sentences = []
            for words in parsed:
                numbers = list(map(first_line.__add__, words.indices))
                sentence = Sentence(self._token.read(words.rows), None, self.source.name, numbers)
                if len(numbers) > limits.SENTENCE_TOKENS:
                    raise limits.long_sentence(sentence.where())
                if self.request.evidence:
                    sentence.evidence = [place.read(words.rows) for place in self._evidence]
                if want is Want.PREDICTED:
                    sentence.tags = self._field.read(words.rows)
                elif self._has_gold and not self.is_edited:
                    sentence.tags = self._gold(words)
                if want is Want.BOTH and self._predicted:
                    sentence.predicted = self._predicted.read(words.rows)
                tags = sentence.tags or []
                if needs_all and self._field.name == "upos" and EMPTY in tags:
                    message = (
                        'the word has no UPOS tag. Add one ("X" is "other"), or mark "_" as '
                        f"unknown with {setting('unknown_tag')}."
                    )
                    raise self.source.error(numbers[tags.index(EMPTY)], message)
                sentences.append(sentence)
            yield ConlluBlock(sentences, lines, parsed, self._field, self.source.newline)

    def _parse(
        self, lines: list[str], first_line: int, on_bad_row: Callable[[TaggerError], None]
    ) -> list[Words]:
        sentences = []
        words = Words()
        lines = [*lines, ""]
        rows = [line.split("\t") for line in lines]
        position = 0
        for index in _doubtful(lines, rows):
            if position < index:
                words.first = position if words.first < 0 else words.first
                words.indices += range(position, index)
                words.rows += rows[position:index]
            line, row, position = lines[index], rows[index], index + 1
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


def _doubtful(lines: list[str], rows: list[list[str]]) -> Sequence[int]:
    """The lines that may be anything but a well-formed word that goes on with its sentence."""
    text, width = "\n".join(lines), len(NAMES)
    if "\t\t" in text or "\t\n" in text or " \n" in text:
        return range(len(lines))
    return [i for i, row in enumerate(rows) if len(row) != width or row[0] not in _LATER_IDS]


def _problem(row: list[str]) -> str | None:
    if len(row) != len(NAMES):
        return f"has {counted(len(row), 'tab-separated field')}; CoNLL-U has 10. {_OTHER_COLUMNS}"
    if not (row[0].isdecimal() or _OTHER_ID.fullmatch(row[0])):
        return "does not start with an ID such as 3, 3-4 or 3.1."
    if "" in row:
        return f'has an empty {NAMES[row.index("")].upper()} field. Write "_" there.'
    return None
