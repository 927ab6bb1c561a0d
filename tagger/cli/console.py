"""Remarks go to standard error, and data to standard output or a file."""

import json
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from tagger.errors import printable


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


def emit(texts: Iterable[str], path: str | None = None, is_escaped: bool = False) -> None:
    """Write each text as it comes. `is_escaped`: they are safe on a terminal already."""
    from tagger.formats.output import for_terminal, is_terminal, open_output

    needs_escaping = is_terminal(path) and not is_escaped
    try:
        with open_output(path) as write:
            for text in texts:
                write(for_terminal(text) if needs_escaping else text)
    except BrokenPipeError:  # the reader has all that it wants
        _silence(sys.stdout)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def _silence(stream: TextIO) -> None:
    """Give what is still buffered somewhere to go at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
