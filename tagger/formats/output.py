"""Where data goes: standard output, or a file that appears whole or not at all."""

import gzip
import os
import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tagger.errors import TaggerError, printable

Write = Callable[[str], None]

# What a terminal would obey: control characters, and the marks that reorder text.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def is_terminal(path: str | None) -> bool:
    return path in (None, "-") and sys.stdout is not None and sys.stdout.isatty()


def for_terminal(text: str) -> str:
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


@contextmanager
def open_output(path: str | None) -> Iterator[Write]:
    """A function that writes UTF-8 at once, whatever the locale."""
    if path is None or path == "-":
        yield _writer(sys.stdout.buffer)
        return
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # /dev/null or a named pipe
            with target.open("wb") as file:
                yield _writer(file)
            return
        with replacing(target.resolve()) as draft, draft.open("xb") as file:
            packs = path.lower().endswith(".gz")
            with gzip.GzipFile("", "wb", 6, file, 0) if packs else nullcontext(file) as stream:
                yield _writer(stream)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TaggerError(f"{printable(path)}: cannot be written: {error.strerror}.") from None


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place only if the block succeeds."""
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _writer(stream: Any) -> Write:
    def write(text: str) -> None:
        # Half a surrogate pair comes only from JSON, and this is how JSON spells it.
        stream.write(text.encode(errors="backslashreplace"))
        stream.flush()

    return write
