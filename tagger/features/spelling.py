"""The views of a token's spelling that a model looks up."""

import re
import unicodedata
from collections.abc import Sequence

from tagger.splitting.graphemes import without_layout_marks
from tagger.splitting.memo import Memo
from tagger.templates import AFFIX

_LONGEST = 64  # only the two ends of a longer token are looked at
_SHAPE_LENGTH = 5
_RUN = re.compile(r"(.)\1+", re.DOTALL)
_DIGIT = re.compile(r"\d")
_QUOTES = str.maketrans("‘’“”", "''\"\"")  # word processors curl them
_TESTS = {"is_upper": str.isupper, "is_title": str.istitle, "is_digit": str.isdigit}


def clean(token: str) -> str:
    """One spelling for tokens that look the same."""
    token = without_layout_marks(token)
    if len(token) > _LONGEST:
        token = token[: _LONGEST // 2] + token[-_LONGEST // 2 :]
    if token.isascii():
        return token
    return unicodedata.normalize("NFKC", token).translate(_QUOTES)


def fold(tokens: Sequence[str]) -> list[str]:
    """In lower case, with every digit as 0."""
    return [t.lower() if t.isalpha() else _DIGIT.sub("0", t.lower()) for t in tokens]


def shapes(tokens: Sequence[str]) -> list[str]:
    """`McLaren` is `XxXx`, and `4.50` is `d.d`."""
    return [_COLLAPSED[token.translate(_CLASSES)] for token in tokens]


def view_of(view: str, tokens: Sequence[str]) -> list[str]:
    """One of the views that templates name, for each of these clean tokens."""
    if affix := AFFIX.fullmatch(view):
        size = int(affix[2])
        return [t[:size] for t in tokens] if affix[1] == "prefix" else [t[-size:] for t in tokens]
    if view in _TESTS:
        return ["yes" if passes else "no" for passes in map(_TESTS[view], tokens)]
    if view == "length":
        return [str(len(token)) for token in tokens]
    if view == "lower":
        return list(map(str.lower, tokens))
    return fold(tokens) if view == "folded" else shapes(tokens) if view == "shape" else list(tokens)


def could_be(view: str, value: str) -> bool:
    """Whether some token has this value in this view."""
    if view in _TESTS:
        return value in ("yes", "no")
    if view == "length":
        return value.isdecimal()
    return view_of(
        view, [value.replace("d", "0").replace("a", "あ") if view == "shape" else value]
    ) == [value]


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        cased = {"Lu": "X", "Lt": "X", "Ll": "x"}.get(category)
        self[code] = cased or {"L": "a", "M": "", "N": "d"}.get(category[0], character)
        return self[code]


_CLASSES = _Classes()
_COLLAPSED = Memo(lambda classes: _RUN.sub(r"\1", classes)[:_SHAPE_LENGTH])
