"""How spreadsheets spell a cell: its quotes, and the guard against formulas."""

import csv
import io
import re
from collections.abc import Iterable

from tagger import limits

_QUOTED = re.compile(r'"(?:[^"\t]|"")++"')
# A cell between tabs that opens with a quote, and is not quoted.
_BARE_QUOTE = re.compile(r'(?<![^\t])(?!"(?:[^"\t]|"")*+"(?![^\t\r\n]))"[^\t\r\n]*')
_FORMULA = re.compile(r"'*\s*[-=+@]|'*[\t\r]")

csv.field_size_limit(limits.LINE_BYTES)


def split_cells(line: str, delimiter: str) -> list[str]:
    line = as_csv(line, delimiter)
    return next(csv.reader([line], delimiter=delimiter)) if '"' in line else line.split(delimiter)


def join_cells(cells: list[str], delimiter: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerow(cells)
    return out.getvalue().removesuffix("\r\n")


def with_tabs(text: str, delimiter: str) -> str:
    """Whole rows of CSV, as TSV."""
    if delimiter == "\t":
        return text
    rows = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter)
    return "".join(join_cells(cells, "\t") + "\n" for cells in rows)


def as_csv(line: str, delimiter: str) -> str:
    """The line as the csv module needs it. Between tabs, a quote is often just a token."""
    line = line.removeprefix("\ufeff")  # files that were joined keep their marks
    if delimiter != "\t" or '"' not in line:
        return line
    return _BARE_QUOTE.sub(lambda match: join_cells([match[0]], delimiter), line)


def has_bare_quotes(lines: Iterable[str]) -> bool:
    """Whether these tab-separated lines hold a quote that no spreadsheet would have left so."""
    cells = (cell for line in lines if '"' in line for cell in line.split("\t"))
    return any('"' in cell and not _QUOTED.fullmatch(cell) for cell in cells)


def unquoted(cells: list[str]) -> list[str]:
    """Take off the quotes that a spreadsheet puts on all text, or on a quote or a comma."""
    inner = [cell[1:-1] if _QUOTED.fullmatch(cell) else "" for cell in cells]
    is_all = sum(map(bool, inner)) > 1
    return [
        text.replace('""', '"') if text and (is_all or '"' in text or "," in text) else cell
        for text, cell in zip(inner, cells, strict=True)
    ]


def guarded(value: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + value if _FORMULA.match(value) else value


def value_of(cell: str) -> str:
    cell = cell.strip(" ") or cell
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
