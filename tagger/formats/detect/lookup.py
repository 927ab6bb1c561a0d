"""Find columns by name or number."""

from collections.abc import Sequence

from tagger.errors import TaggerError, printable, quote, some
from tagger.formats.column import Column
from tagger.formats.names import plain_name
from tagger.reading import ColumnKey


def lookup(columns: Sequence[Column], key: ColumnKey) -> Column | None:
    exact = [column for column in columns if key in (column.number, column.name)]
    return next(iter(exact or named(columns, [plain_name(str(key))])), None)


def find(where: str, columns: Sequence[Column], key: ColumnKey) -> Column:
    if column := lookup(columns, key):
        return column
    known = some([printable(str(column.key)) for column in columns], 12) or "none"
    raise TaggerError(f"{where}: there is no column {quote(str(key))}. The columns are: {known}.")


def named(columns: Sequence[Column], plain_names: Sequence[str]) -> list[Column]:
    """In the order of the names."""
    return [c for name in plain_names for c in columns if c.name and plain_name(c.name) == name]


def either(columns: Sequence[Column]) -> str:
    """For a question."""
    return printable(" or ".join(map(str, columns[:6])))
