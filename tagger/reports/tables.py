"""Plain tables for a terminal."""

from collections.abc import Sequence
from typing import Any
from unicodedata import combining, east_asian_width

from tagger.errors import printable


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """A line for each row. The first `left` columns are flush left, and the others flush right."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        padded = enumerate(zip(row, gaps, strict=True))
        lines.append("  ".join(c + gap if i < left else gap + c for i, (c, gap) in padded).rstrip())
    return lines


def transition_rows(table: dict[str, Any]) -> tuple[list[str], dict[str, list[float | None]]]:
    """The columns and rows of `inspect`'s transitions, with the start and the end among them."""
    tags = table["tags"]
    rows = {"(start)": table["start"]} | dict(zip(tags, table["pairs"], strict=True))
    if "end" not in table:
        return tags, rows
    ends = zip(rows.items(), [None, *table["end"]], strict=True)
    return [*tags, "(end)"], {tag: [*row, end] for (tag, row), end in ends}


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
