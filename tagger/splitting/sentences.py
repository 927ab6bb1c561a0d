"""Find where sentences end in a list of tokens."""

import re
import unicodedata
from bisect import bisect_left
from itertools import compress, count

from tagger.splitting.abbreviations import BEFORE_NUMBER, BEFORE_ORDINAL
from tagger.splitting.graphemes import without_layout_marks, without_zero_width
from tagger.splitting.memo import Memo
from tagger.splitting.offsets import token_starts
from tagger.splitting.words import EMOTICON

_STOPS = ".!?…‼‽⁇⁈⁉。！？．｡؟۔।॥።፧။។։\u037e"
_CLOSERS = ")]}»›”’」』）】》〉〕］｣"
# These open a quotation in one language or place, and close it in another.
_AMBIGUOUS_QUOTES = "\"'“‘«‹"
_CONTINUING_MARKS = ",;:，、；：،"
_JAPANESE_QUOTATIVES = "とっ"
_BLANK_LINE = r"\n[^\S\n]*\n|\r[^\S\r]*\r|\u2029"


def _consists_of(token: str, marks: str) -> bool:
    visible = without_zero_width(token)
    return bool(visible) and not visible.strip(marks)


# A semicolon is the question mark of Greek.
_MAY_END_SENTENCE = Memo(
    lambda token: without_layout_marks(token) == ";" or _consists_of(token, _STOPS)
)


def sentence_ends(text: str, tokens: list[str]) -> list[int]:
    """The exclusive token index of each sentence's end."""
    if not tokens:
        return []
    stops = list(compress(count(), map(_MAY_END_SENTENCE.__getitem__, tokens[:-1])))
    has_lines = "\n" in text or "\r" in text or "\u2029" in text
    if not stops and not has_lines:
        return [len(tokens)]
    passage = _Passage(text, tokens)
    ends = [0]
    pending = iter(stops)
    stop = next(pending, len(tokens))
    examined = 0
    for limit in passage.paragraph_ends() if has_lines else [len(tokens)]:
        while stop < limit:
            if stop >= examined:
                examined = passage.skip_closers(stop + 1, limit)
                if examined < limit and passage.is_sentence(ends[-1], stop, examined):
                    ends.append(examined)
            stop = next(pending, len(tokens))
        ends.append(limit)
    return ends[1:]


class _Passage:
    """Tokens together with the spacing around them."""

    def __init__(self, text: str, tokens: list[str]) -> None:
        self._text = text
        self._as_written = tokens
        self._tokens = tokens if text.isascii() else list(map(without_layout_marks, tokens))
        self._starts = token_starts(text, tokens)

    def paragraph_ends(self) -> list[int]:
        blank_lines = re.finditer(_BLANK_LINE, self._text)
        ends = {bisect_left(self._starts, blank.start()) for blank in blank_lines}
        return sorted((ends - {0}) | {len(self._tokens)})

    def skip_closers(self, index: int, limit: int) -> int:
        """Move past the further stops, quotes, brackets and smileys that trail a stop."""
        while index < limit and self._trails_stop(index):
            index += 1
        return index

    def is_sentence(self, start: int, stop: int, end: int) -> bool:
        """Whether tokens[start:end] is complete, given the stop at index `stop`."""
        mark, following = self._tokens[stop], self._tokens[end][0]
        if stop == start or following in _CONTINUING_MARKS:
            return False
        previous = self._tokens[stop - 1]
        if mark == ";":
            return "Ͱ" <= previous[-1] <= "Ͽ" and len(previous) > 1
        has_closer = end > stop + 1
        if has_closer and following in _JAPANESE_QUOTATIVES:
            return False
        if following.islower() and mark[0] in ".!?…":
            is_ellipsis = mark.startswith(("..", "…"))
            # Where sentences start with capitals, a small letter continues one.
            if has_closer or is_ellipsis or self._tokens[start][0].isupper():
                return False
        if mark.isascii() and self._touches_previous(end):
            return following.isalpha() and not following.islower()
        if mark in ".．" and not has_closer:
            return not self._is_numbering(start, stop)
        return True

    def _is_numbering(self, start: int, stop: int) -> bool:
        """Whether the stop is that of "No. 5", "1. Preheat", "am 3. Mai" or "３．５"."""
        previous = self._tokens[stop - 1]
        if self._tokens[stop + 1][0].isdecimal() and (
            previous.lower() in BEFORE_NUMBER
            or (previous.isdecimal() and self._touches_previous(stop + 1))
        ):
            return True
        if len(previous) > 2 or not previous.isdecimal():
            return False
        return stop - 1 == start or self._tokens[stop - 2].lower() in BEFORE_ORDINAL

    def _trails_stop(self, index: int) -> bool:
        token = self._tokens[index]
        if token[0].isalnum():
            return False
        after = self._starts[index] + len(self._as_written[index])
        leads_word = self._text[after : after + 1].isalnum()
        if _consists_of(token, _AMBIGUOUS_QUOTES):
            return self._touches_previous(index) and not leads_word
        if _consists_of(token, _CLOSERS):
            return self._touches_previous(index) or not leads_word
        return (
            _consists_of(token, _STOPS)
            or unicodedata.category(token[0]) == "So"
            or re.fullmatch(EMOTICON, token) is not None
        )

    def _touches_previous(self, index: int) -> bool:
        return not self._text[self._starts[index] - 1].isspace()
