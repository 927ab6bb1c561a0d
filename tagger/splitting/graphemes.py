"""Visible characters, and their reduction to one code point each.

Rules that read the reduced text cannot cut a grapheme cluster, and need not know about
combining marks, emoji sequences or zero-width characters.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from tagger.splitting.memo import Memo

if TYPE_CHECKING:
    import regex

# Stand-ins, from the private use area so that `\w` matches neither.
UNSPACED_LETTER = "\ue000"
SYMBOL = "\ue001"

# These say where a line may break and which way it runs, and are no part of a word's spelling.
_LAYOUT_MARKS = (
    "\u00ad\u200b\u2060\ufeff"  # soft hyphen, zero-width space, word joiner and its old form
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"  # direction
)
_LAYOUT_MARK = re.compile(f"[{_LAYOUT_MARKS}]")
# Zero-width characters that Unicode does not join to a neighbour. The Mongolian vowel separator
# and the invisible operators of mathematics carry meaning, as the joiners do.
_INVISIBLE = _LAYOUT_MARKS + "\u180e\u2061\u2062\u2063\u2064"
_JOINERS = "\u200c\u200d"
# `\X` matches flags too, but takes quadratic time on a run of them.
_FLAG = r"\p{GCB=Prepend}*\p{GCB=RI}{1,2}[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*"
# Unicode ends a cluster at a layout mark, even where the letter's accent follows.
_LATE_ACCENTS = rf"(?:[{_LAYOUT_MARKS}]++\p{{M}}+)*"
_VISIBLE_CHARACTER = rf"[{_INVISIBLE}{_JOINERS}]*(?:{_FLAG}|\X){_LATE_ACCENTS}[{_INVISIBLE}]*"
_WITHOUT_ZERO_WIDTH = dict.fromkeys(map(ord, _INVISIBLE + _JOINERS))
_EMOJI_MARKS = frozenset("\ufe0f\u20e3")
_ASCII_EQUIVALENTS = {"’": "'", "\u2010": "-", "\u2011": "-"}
_UNSPACED_SCRIPTS = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Line_Break=Complex_Context}ーｰ〆]"
)
# Each alone is a whole cluster, so text made of these needs no segmentation.
_COMMON_PUNCTUATION = dict.fromkeys(map(ord, "‘’“”«»–—…£€"))


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex  # Slow to import, and plain English never needs it.

    return regex.compile(pattern)


def visible_characters(chunk: str) -> list[str]:
    """The grapheme clusters of text without white space; invisible ones join a neighbour."""
    if chunk.isascii() or chunk.translate(_COMMON_PUNCTUATION).isascii():
        return list(chunk)
    return _compiled(_VISIBLE_CHARACTER).findall(chunk)


def without_layout_marks(token: str) -> str:
    """A token of nothing else stays as it is."""
    return token if token.isascii() else _LAYOUT_MARK.sub("", token) or token


def without_zero_width(text: str) -> str:
    return text if text.isascii() else text.translate(_WITHOUT_ZERO_WIDTH)


def _reduce(character: str) -> str:
    visible = without_zero_width(character)
    if not visible or visible[0] == UNSPACED_LETTER or not _EMOJI_MARKS.isdisjoint(visible):
        return SYMBOL
    # One mark is enough to tell "é" from "e", and normalising a long run is quadratic.
    base = unicodedata.normalize("NFC", visible[:2])[0]
    if base.isalnum() and not base.isdecimal() and _is_unspaced(base):
        return UNSPACED_LETTER
    return _ASCII_EQUIVALENTS.get(base, base)


def _is_unspaced(letter: str) -> bool:
    return not letter.isascii() and _compiled(_UNSPACED_SCRIPTS).match(letter) is not None


_REDUCED = Memo(_reduce)


def skeleton(characters: Iterable[str]) -> str:
    """One code point for each visible character: its base, or a stand-in for its kind."""
    return "".join(map(_REDUCED.__getitem__, characters))
