"""Remarks go to standard error, and data to standard output or a file."""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from tagger.errors import TaggerError, printable


def say(message: str) -> None:
    try:
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)
    except OSError:  # a run must not be lost because nobody reads its progress
        _silence(sys.stderr)


def note(message: str) -> None:
    say(f"note: {message}")


def note_if_typing(paths: Iterable[str]) -> None:
    if "-" in paths and os.isatty(0):
        note("reading what you type; Ctrl-D ends it")


def require_other_file(output: str | None, inputs: Iterable[str | None], flag: str = "-o") -> None:
    """For commands whose output is about a corpus, and cannot stand in for it."""
    for path in inputs:
        with suppress(OSError):
            if output and path and Path(output).samefile(path):
                raise TaggerError(
                    f"{path}: {flag} would replace this input with a report. Name another file."
                )


def emit(texts: Iterable[str], path: str | None = None, is_escaped: bool = False) -> None:
    """Write each text as it comes. `is_escaped`: they are safe on a terminal already."""
    from tagger.formats.output import for_terminal, is_terminal, open_output

    if sys.stdout is None and path in (None, "-"):
        raise TaggerError("standard output is closed. Name a file with -o.")
    needs_escaping = is_terminal(path) and not is_escaped
    try:
        with open_output(path) as write:
            for text in texts:
                write(for_terminal(text) if needs_escaping else text)
    except BrokenPipeError:  # the reader has all that it wants
        _silence(sys.stdout)
    except OSError as error:
        _silence(sys.stdout)
        raise TaggerError(f"standard output cannot be written: {error.strerror}.") from None


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def _silence(stream: TextIO) -> None:
    """Give what is still buffered somewhere to go at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
