"""HTML templates. Everything that goes into one is escaped, and a page loads nothing."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

Piece = tuple[str, str | None]  # text, and its label if it has one

SECTION = 100  # sentences that a browser lays out together, and only when they come into view

# Characters that HTML drops or that reorder text. They are shown as escapes.
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HUES = (205, 35, 130, 290, 0, 175, 60, 325, 245, 95)


@cache
def templates() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["visible"] = _visible
    return environment


def colours(labels: Iterable[str]) -> dict[str, int]:
    """The number of each label's colour class."""
    return {label: number % len(_HUES) for number, label in enumerate(labels)}


def parts() -> Any:
    """The macros that pages are made of."""
    return templates().get_template("parts.html").make_module({"hues": _HUES})


def pieces(
    tokens: Sequence[str], spans: Iterable[tuple[str, int, int]], joiner: str
) -> list[Piece]:
    out: list[Piece] = []
    position = 0
    for label, start, end in spans:
        out.append((joiner.join(["", *tokens[position:start], ""][not position :]), None))
        out.append((joiner.join(tokens[start:end]), label))
        position = end
    return [*out, (joiner.join(["", *tokens[position:]][not position :]), None)]


def _visible(text: str) -> str:
    return _HIDDEN.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
