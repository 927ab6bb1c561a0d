"""The offsets of character spans, which tools count in characters or in UTF-16 units."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tagger.reading import Offsets
from tagger.splitting.scripts import HAN, HIRAGANA, KATAKANA, SOUTHEAST_ASIAN

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")  # one character, two UTF-16 units
_UNSPACED = f"[{HAN}{HIRAGANA}{KATAKANA}{SOUTHEAST_ASIAN}]"
IMPOSSIBLE = 1000  # misfits


class CharacterSpan(NamedTuple):
    label: str
    start: int
    end: int  # exclusive
    text: str | None = None  # as the file states it
    answer: str | None = None  # Prodigy's verdict on this span


def in_characters(span: CharacterSpan, text: str, count: Offsets | None) -> CharacterSpan | None:
    """None if an edge falls between the two units of one character."""
    if count != "utf16":
        return span
    pairs = _first_units(text)
    edges = []
    for edge in (span.start, span.end):
        before = bisect_left(pairs, edge)
        if before and pairs[before - 1] == edge - 1:
            return None
        edges.append(edge - before)
    return span._replace(start=edges[0], end=edges[1])


def length_in(text: str, count: Offsets | None) -> int:
    return len(text) + len(_first_units(text)) if count == "utf16" else len(text)


@lru_cache(maxsize=1)
def _first_units(text: str) -> list[int]:
    """Where the characters that take two units start, in units."""
    return [match.start() + n for n, match in enumerate(_ASTRAL.finditer(text))]


def misfits(span: CharacterSpan | None, text: str) -> int:
    """How many of its edges lie inside a word or take in a space; or else `IMPOSSIBLE`."""
    if span is None or not 0 <= span.start < span.end <= len(text):
        return IMPOSSIBLE
    covered = text[span.start : span.end]
    if covered.isspace() or (span.text is not None and span.text.strip() != covered.strip()):
        return IMPOSSIBLE
    if span.text is not None:
        return 0
    start_misfits = covered[0].isspace() or is_inside_a_word(text, span.start)
    end_misfits = covered[-1].isspace() or is_inside_a_word(text, span.end)
    return [start_misfits, end_misfits].count(True)


def is_inside_a_word(text: str, edge: int) -> bool:
    return 0 < edge < len(text) and _is_spelling(text[edge - 1]) and _is_spelling(text[edge])


@lru_cache(maxsize=4096)
def _is_spelling(character: str) -> bool:
    """A letter, accent or digit of a script that puts spaces between its words."""
    return unicodedata.category(character)[0] in "LMN" and not re.match(_UNSPACED, character)


def trimmed(span: CharacterSpan, text: str) -> tuple[int, int]:
    covered = text[span.start : span.end]
    return span.end - len(covered.lstrip()), span.start + len(covered.rstrip())


def counts_differ(text: str, spans: Sequence[CharacterSpan]) -> bool:
    """Whether it matters how these spans count."""
    if text.isascii() or not _first_units(text):
        return False
    others = (in_characters(span, text, "utf16") for span in spans)
    return any(
        other is None or trimmed(span, text) != trimmed(other, text) or span.end > len(text)
        for span, other in zip(spans, others, strict=True)
    )


def better_count(text: str, spans: Sequence[CharacterSpan]) -> Offsets | None:
    """The way of counting that fits these spans better, if one does."""
    if text.isascii() or not _first_units(text):
        return None
    as_characters = sum(misfits(span, text) for span in spans)
    as_units = sum(misfits(in_characters(span, text, "utf16"), text) for span in spans)
    if as_characters == as_units:
        return None
    return "characters" if as_characters < as_units else "utf16"
