"""Remarks go to standard error, and data to standard output or a file."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from tagger.errors import TaggerError, printable
from tagger.files.json_text import valid_json
from tagger.files.output import Output, for_terminal

_STANDARD_OUTPUT = Output()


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


def emit(texts: Iterable[str], output: Output = _STANDARD_OUTPUT, is_escaped: bool = False) -> None:
    """Write each text as it comes. `is_escaped`: they are safe on a terminal already."""
    needs_escaping = output.is_terminal and not is_escaped
    with standard_output_checked(), output.open() as write:
        for text in texts:
            write(for_terminal(text) if needs_escaping else text)


@contextmanager
def standard_output_checked() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has all that it wants
        _silence(sys.stdout)
    except OSError as error:
        if error.filename:
            raise TaggerError(f"{printable(str(error.filename))}: {error.strerror}.") from None
        _silence(sys.stdout)
        raise TaggerError(f"standard output cannot be written: {error.strerror}.") from None


def as_json(value: Any) -> str:
    return valid_json(json.dumps(value, ensure_ascii=False, indent=2)) + "\n"


def _silence(stream: TextIO) -> None:
    """Give what is still buffered somewhere to go at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
