"""The lines of CoNLL-U, taken apart. Ranges and empty nodes are not words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tagger.errors import counted, quote
from tagger.formats.conllu_fields import NAMES, Field
from tagger.formats.paragraphs import is_blank

MARK = "# predicted = "

_OTHER_COLUMNS = "If the file has other columns, read it with --from conll."
_LATER_IDS = frozenset(map(str, range(2, 500)))
_OTHER_ID = re.compile(r"\d+[-.]\d+")


@dataclass(slots=True)
class Words:
    """One sentence, within a stretch of lines."""

    first: int = -1  # the index of its first line that is no comment
    indices: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    predicted: tuple[str, ...] = ()  # the fields that a comment marks as predicted

    def gold_field(self, place: Field) -> Field:
        return place.gold if place.name in self.predicted else place

    def gold(self, place: Field) -> list[str]:
        return self.gold_field(place).read(self.rows)


def parse_sentences(lines: list[str], on_bad_line: Callable[[int, str], None]) -> list[Words]:
    """`on_bad_line` gets the line's index and what is wrong. If it returns, parsing goes on."""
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
                on_bad_line(index, f"{quote(line)} {problem}")
                continue
        if words.first < 0:
            words.first = index
        if row[0].isdecimal():
            if row[0] == "1" and words.rows:
                on_bad_line(index, "a new sentence starts here. Put a blank line before it.")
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
