"""The language in which a linear model's features are written.

A term is a view of a token at an offset, as in `suffix3@-1`. A template joins terms with `&`. A
range of offsets, as in `lower@-2..2`, is short for a template for each offset.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tagger.errors import nearest, quote
from tagger.reading import ColumnKey, column_key

BIAS = "bias"
DEFAULT = "default"
COLUMN = "column:"
VIEWS = ("word", "lower", "folded", "shape", "length", "is_upper", "is_title", "is_digit")
AFFIX = re.compile(r"(prefix|suffix)([1-9]\d?)")

_OFFSETS = re.compile(r"([-+]?\d{1,2})(?:\.\.([-+]?\d{1,2}))?")
_MOST_TERMS = 8

_FOR_WORDS = (
    *(BIAS, "word", "folded@-2..2", "shape@-2..2", "suffix3@-1", "suffix3@1"),
    *(f"{affix}{size}" for affix in ("prefix", "suffix") for size in (1, 2, 3, 4)),
    *("folded@-1..0 & folded@0..1", "shape@-1..0 & shape@0..1", "shape@-1 & shape & shape@1"),
    *("folded@-1 & shape", "shape & folded@1"),
)
_FOR_CHARACTERS = (
    *(BIAS, "folded@-2..2", "shape@-1..1"),
    *("folded@-2..1 & folded@-1..2", "folded@-1 & folded@1"),
)


class Term(NamedTuple):
    view: str
    offset: int

    def __str__(self) -> str:
        return f"{self.view}@{self.offset}" if self.offset else self.view


Template = tuple[Term, ...]  # the bias has no terms


def parse_templates(texts: Iterable[str], is_characters: bool = False) -> list[Template]:
    """Each template once. `is_characters`: the tokens are single characters."""
    templates: list[Template] = []
    for text in texts:
        if text.strip() == DEFAULT:
            templates += parse_templates(_FOR_CHARACTERS if is_characters else _FOR_WORDS)
        else:
            templates += [()] if text.strip() == BIAS else _parse(text)
    return list(dict.fromkeys(templates))


def spell(template: Template) -> str:
    return " & ".join(map(str, template)) or BIAS


def views_in(templates: Iterable[Template]) -> tuple[list[str], list[str]]:
    """Those of the token, and those of other columns in the order of `Sentence.evidence`."""
    views = dict.fromkeys(term.view for template in templates for term in template)
    of_columns = [view for view in views if view.startswith(COLUMN)]
    return [view for view in views if view not in of_columns], of_columns


def columns_in(templates: Iterable[Template]) -> list[ColumnKey]:
    return [column_key(view.removeprefix(COLUMN)) for view in views_in(templates)[1]]


def feature_name(template: Template, values: Sequence[str]) -> str:
    """`lower@-1=new & lower=york`"""
    return " & ".join(f"{term}={v}" for term, v in zip(template, values, strict=True)) or BIAS


def parse_feature(name: str) -> tuple[Template, list[str]]:
    """The reverse of `feature_name`."""
    if name == BIAS:
        return (), []
    parts = [part.partition("=") for part in name.split(" & ")]
    templates = _parse(" & ".join(term for term, _, _ in parts))
    if len(templates) > 1 or not all(value for _, _, value in parts):
        raise ValueError(f'{quote(name)} is not a feature, such as "word=Oslo" or "lower@-1=in"')
    return templates[0], [value for _, _, value in parts]


def _parse(text: str) -> list[Template]:
    terms = [_terms(part.strip()) for part in text.split("&")]
    count = max(map(len, terms))
    if len(terms) > _MOST_TERMS:
        raise ValueError(f"{quote(text)} joins more than {_MOST_TERMS} terms")
    if any(len(options) not in (1, count) for options in terms):
        raise ValueError(f"the ranges in {quote(text)} move together, so they must be as long")
    return [tuple(options[i % len(options)] for options in terms) for i in range(count)]


def _terms(text: str) -> list[Term]:
    view, at, offsets = (part.strip() for part in text.partition("@"))
    if view.startswith(COLUMN) and (key := view.removeprefix(COLUMN).strip()):
        view = f"{COLUMN}{column_key(key)}"
    elif view in (BIAS, DEFAULT):
        raise ValueError(f"{quote(view)} stands alone")
    elif view not in VIEWS and not AFFIX.fullmatch(view):
        guess = nearest(view, [*VIEWS, "prefix3", "suffix3", f"{COLUMN}2", "lower@-1", DEFAULT])
        raise ValueError(
            f"{quote(view)} is not a view of a token. Did you mean {quote(guess or '')}?"
        )
    match = _OFFSETS.fullmatch(offsets if at else "0")
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise ValueError(f'after "@" in {quote(text)} comes an offset, such as -1 or -2..2')
    return [Term(view, offset) for offset in range(int(match[1]), int(match[2] or match[1]) + 1)]
