"""How a file's character offsets count, and whether they are evidently shifted."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tagger.errors import TaggerError, quote
from tagger.formats.layouts import JsonlLayout
from tagger.formats.offsets import (
    CharacterSpan,
    better_count,
    in_characters,
    is_inside_a_word,
    misfits,
    trimmed,
)
from tagger.formats.records import is_left_out, readable_records, spans_in, text_of
from tagger.reading import ReadOptions, setting

Move = Callable[[str, int, int], tuple[int, int]]  # from the text, a start and an end

_MOST = 0.8  # of the spans that do not fit, a shift must mend this share
_ODDS = 3  # spans that a step mends, for each that fits as it is
_RUN = 20  # so many shifted spans in a row are evident, whatever the rest of the file holds


class ShiftError(TaggerError):
    """The spans of a file are evidently not where they were meant to be."""


class Shift(NamedTuple):
    cause: str
    undo: Move


def _by(start_by: int, end_by: int) -> Move:
    return lambda text, start, end: (start + start_by, end + end_by)


def _each(move: Callable[[str, int], int]) -> Move:
    return lambda text, start, end: (move(text, start), move(text, end))


@lru_cache(maxsize=4)
def _places(text: str, pattern: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(pattern, text)]


def _from_lf(text: str, offset: int) -> int:
    ends = _places(text, "\r\n")
    return offset + bisect_left(range(len(ends)), offset, key=lambda n: ends[n][0] - n)


def _from_crlf(text: str, offset: int) -> int:
    ends = _places(text, "(?<!\r)\n")
    return offset - bisect_left(range(len(ends)), offset, key=lambda n: ends[n][0] + n)


def _from_composed(text: str, offset: int) -> int:
    marks = _places(text, "[\u0300-\u036f\u1161-\u11c2\u3099\u309a]")  # accents, jamo, dakuten
    return offset + bisect_right(range(len(marks)), offset, key=lambda n: marks[n][0] - n)


def _from_bytes(text: str, offset: int) -> int:
    if text.isascii():
        return offset
    data = text[:offset].encode(errors="replace")
    return len(data[:offset].decode(errors="replace")) + max(0, offset - len(data))


def _from_words(text: str, start: int, end: int) -> tuple[int, int]:
    words = _places(text, r"\S+")
    return (words[start][0], words[end - 1][1]) if 0 <= start < end <= len(words) else (0, 0)


# These move only the spans after a line end or a letter beyond ASCII, so one span can show them.
_DRIFTS = (
    Shift("were made when the text had LF line ends, and it now has CRLF", _each(_from_lf)),
    Shift("were made when the text had CRLF line ends, and it now has LF", _each(_from_crlf)),
    Shift("were made before the text's accents were decomposed (NFD)", _each(_from_composed)),
    Shift("count the bytes of UTF-8, not characters", _each(_from_bytes)),
)
_LATE = Shift("end one character late", _by(0, -1))
# These move every span. A single span may be off by a slip of the hand.
_STEPS = (
    Shift("end one character short: the end must be exclusive", _by(0, 1)),
    _LATE,
    Shift("count from 1, not from 0", _by(-1, -1)),
    Shift("count from 1, and include the end", _by(-1, 0)),
    Shift("stand one character early", _by(1, 1)),
    Shift("count words, not characters", _from_words),
)


def with_offsets(
    layout: JsonlLayout, name: str, lines: Iterable[str], options: ReadOptions
) -> JsonlLayout:
    """`lines` are those of the whole file, since the first emoji may come late."""
    count, tally = None, _Tally(name)
    for number, record in readable_records(lines):
        text = text_of(record, options)
        if text is None or is_left_out(record):
            continue
        spans = spans_in(record, layout.spans or "")
        own = better_count(text, spans)
        count = count or own
        for span in spans:
            tally.add(number, text, in_characters(span, text, own or count) or span)
    tally.require_no_shift()
    return replace(layout, offsets=count)


class _Tally:
    """For each shift: the spans that speak for it, and those that speak against it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._fitting = self._misfitting = self._ending_in_marks = 0
        self._fitting_but_moved: Counter[Shift] = Counter()  # by a drift
        self._mended: Counter[Shift] = Counter()
        self._run: Counter[Shift] = Counter()
        self._examples: dict[Shift, ShiftError] = {}
        self._starts_inside = 0  # a word
        self._first_inside: tuple[int, str] | None = None  # its line and text

    def add(self, line: int, text: str, span: CharacterSpan) -> None:
        fits = not misfits(span, text)
        if fits and text[span.end - 1] in ",.;:!?" and _LATE not in self._examples:
            # Where the others take in a space, this one takes in the punctuation after the name.
            self._examples[_LATE] = self._error(_LATE, line, text, span, _undone(_LATE, span, text))
        if fits:
            self._fitting += 1
            if not text[span.end - 1].isalnum():
                self._ending_in_marks += 1
            self._run.clear()
            if "\n" in text or not text.isascii():
                self._fitting_but_moved.update(s for s in _DRIFTS if _undone(s, span, text) != span)
        elif not _has_a_clitic(span, text):
            self._misfitting += 1
            if is_inside_a_word(text, span.start):
                self._starts_inside += 1
                self._first_inside = self._first_inside or (line, text[span.start : span.end])
            for shift in _DRIFTS + _STEPS:
                self._try(shift, line, text, span)

    def _try(self, shift: Shift, line: int, text: str, span: CharacterSpan) -> None:
        meant = _undone(shift, span, text)
        if misfits(meant, text):
            self._run[shift] = 0
            return
        self._mended[shift] += 1
        if trimmed(meant, text) != trimmed(span, text):  # a space too many does no harm
            self._run[shift] += 1
            if self._run[shift] == _RUN and shift.undo is not _from_words:
                raise self._error(shift, line, text, span, meant)
            if shift not in self._examples:
                self._examples[shift] = self._error(shift, line, text, span, meant)

    def require_no_shift(self) -> None:
        for shift in sorted(_DRIFTS + _STEPS, key=self._mended.__getitem__, reverse=True):
            against = self._fitting_but_moved[shift]
            if shift in _STEPS:
                against = max(_ODDS * (self._fitting - self._ending_in_marks), 1)
            mended = self._mended[shift]
            if shift in self._examples and mended > max(against, _MOST * self._misfitting):
                raise self._examples[shift]
        if self._first_inside and self._starts_inside > max(self._fitting, 1):
            line, covered = self._first_inside
            problem = f"mostly start inside a word, as {quote(covered)} does. Was the text edited?"
            raise self._refusal(line, problem)

    def _error(
        self, shift: Shift, line: int, text: str, span: CharacterSpan, meant: CharacterSpan
    ) -> ShiftError:
        found, wanted = (quote(text[own.start : own.end]) for own in (span, meant))
        return self._refusal(line, f"{shift.cause}. This one covers {found}, not {wanted}.")

    def _refusal(self, line: int, problem: str) -> ShiftError:
        return ShiftError(
            f"{self._name}:{line}: the spans {problem} Mend the offsets; if they are meant, say "
            f"how they count with {setting('offsets')}."
        )


def _undone(shift: Shift, span: CharacterSpan, text: str) -> CharacterSpan:
    start, end = shift.undo(text, span.start, span.end)
    return span._replace(start=start, end=end)


def _has_a_clitic(span: CharacterSpan, text: str) -> bool:
    """With no space, a particle follows a name in Korean, and precedes one in Hebrew and Arabic."""
    before, after = text[max(span.start - 1, 0) : span.start], text[span.end : span.end + 1]
    is_hangul, is_hebrew_or_arabic = "가" <= after <= "힣", "\u05d0" <= before <= "\u064a"
    return (is_hangul and not before.isalnum()) or (is_hebrew_or_arabic and not after.isalnum())
