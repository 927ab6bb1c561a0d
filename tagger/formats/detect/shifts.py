"""How a file's character offsets count, and whether they are evidently shifted."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from tagger.errors import TaggerError, quote
from tagger.formats.layouts import JsonlLayout
from tagger.formats.offsets import CharacterSpan, better_count, in_characters, misfits, trimmed
from tagger.formats.records import is_left_out, readable_records, spans_in, text_of
from tagger.reading import ReadOptions, setting

Move = Callable[[str, int, int], tuple[int, int]]  # from the text, a start and an end

_RUN = 20  # so many shifted spans in a row are evident, whatever the rest of the file holds


class Shift(NamedTuple):
    cause: str
    undo: Move
    fewest: int = 2  # spans that it must explain; a single one may be off by a slip of the hand


def _by(start_by: int, end_by: int) -> Move:
    return lambda text, start, end: (start + start_by, end + end_by)


def _each(move: Callable[[str, int], int]) -> Move:
    return lambda text, start, end: (move(text, start), move(text, end))


def _from_lf(text: str, offset: int) -> int:
    if "\r\n" not in text:
        return offset
    return offset + text.replace("\r\n", "\n").count("\n", 0, offset)


def _from_crlf(text: str, offset: int) -> int:
    if "\r" in text:
        return offset
    return offset - text.replace("\n", "\r\n").count("\r", 0, offset)


def _from_bytes(text: str, offset: int) -> int:
    data = text.encode(errors="replace")
    return len(data[:offset].decode(errors="replace")) + max(0, offset - len(data))


_SHIFTS = (
    Shift("were made when the text had LF line ends, and it now has CRLF", _each(_from_lf), 1),
    Shift("were made when the text had CRLF line ends, and it now has LF", _each(_from_crlf), 1),
    Shift("count the bytes of UTF-8, not characters", _each(_from_bytes), 1),
    Shift("end one character short: the end must be exclusive", _by(0, 1)),
    Shift("end one character late", _by(0, -1)),
    Shift("count from 1, not from 0", _by(-1, -1)),
    Shift("count from 1, and include the end", _by(-1, 0)),
    Shift("stand one character early", _by(1, 1)),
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
    """For each shift: how many spans it would move, and how many of them it would mend."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._moved: Counter[Shift] = Counter()
        self._mended: Counter[Shift] = Counter()
        self._unmended: Counter[Shift] = Counter()
        self._run: Counter[Shift] = Counter()
        self._examples: dict[Shift, TaggerError] = {}

    def add(self, line: int, text: str, span: CharacterSpan) -> None:
        fits = not misfits(span, text)
        if not fits and _ends_before_a_particle(span, text):
            return
        for shift in _SHIFTS:
            start, end = shift.undo(text, span.start, span.end)
            if (start, end) == (span.start, span.end):
                continue
            self._moved[shift] += 1
            meant = span._replace(start=start, end=end)
            if fits or misfits(meant, text):
                self._unmended[shift] += not fits
                self._run[shift] = 0
                continue
            self._mended[shift] += 1
            if trimmed(meant, text) == trimmed(span, text):  # only a space is too much
                continue
            self._run[shift] += 1
            if shift not in self._examples or self._run[shift] == _RUN:
                self._examples[shift] = self._error(shift, line, text, span, meant)
            if self._run[shift] == _RUN:
                raise self._examples[shift]

    def require_no_shift(self) -> None:
        for shift in sorted(_SHIFTS, key=self._mended.__getitem__, reverse=True):
            mended = self._mended[shift]
            explains_most = mended > self._moved[shift] / 2 and mended > 9 * self._unmended[shift]
            if explains_most and mended >= shift.fewest and shift in self._examples:
                raise self._examples[shift]

    def _error(
        self, shift: Shift, line: int, text: str, span: CharacterSpan, meant: CharacterSpan
    ) -> TaggerError:
        found, wanted = (quote(text[own.start : own.end]) for own in (span, meant))
        return TaggerError(
            f"{self._name}:{line}: the spans {shift.cause}. This one covers {found}, not "
            f"{wanted}. Mend the offsets; if they are meant, say how they count with "
            f"{setting('offsets')}."
        )


def _ends_before_a_particle(span: CharacterSpan, text: str) -> bool:
    """A Korean name is followed by its particle, often of one syllable, with no space."""
    starts_a_word = not text[span.start - 1 : span.start].isalnum()
    return starts_a_word and "가" <= text[span.end : span.end + 1] <= "힣"
