"""The error that a user can put right, and the pieces that messages are made of."""

import difflib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath

# Receives a remark for the user. The command line prints it to standard error.
Notify = Callable[[str], None]


class TaggerError(Exception):
    """Bad data, config or model. The message says where, what, and what to do."""


class NoTagsError(TaggerError):
    """A file that should be tagged holds only tokens."""


class DivergedError(TaggerError):
    """Training has left the finite numbers."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the import of a library that only an install extra brings."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TaggerError(
            f"{purpose}: the package {error.name} is missing. In a clone of tagger, install it "
            f"with: pip install '.[{extra}]'"
        ) from None


def ignore(message: str) -> None:
    """The `Notify` of callers who want no remarks."""


def printable(text: str) -> str:
    """Escape control and invisible characters, which a terminal would obey or hide."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quote(text: str, limit: int = 60) -> str:
    """A user's text as it stands in a message: short, and safe on a terminal."""
    text = "?" if text == "\0" else text  # an unknown tag
    return f'"{printable(text[:limit])}{"…" if len(text) > limit else ""}"'


def short_name(path: Path) -> str:
    """The path as a message should show it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def relative_name(path: Path) -> str:
    """The path as a report should show it: from here, so that it does not name a home folder."""
    try:
        return os.path.relpath(path)
    except ValueError:  # on another drive
        return path.name


def file_name(source: str) -> str:
    """Without its folders, for a page that may be passed on."""
    return PurePath(source).name


def some(items: Sequence[str], limit: int = 3, total: int = 0) -> str:
    """The first few items, and how many follow."""
    shown, more = ", ".join(items[:limit]), (total or len(items)) - limit
    return f"{shown} and {more:,} more" if more > 0 else shown


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def nearest(word: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    by_lower_case = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word[:100].lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None
