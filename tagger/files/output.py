"""Where a command's data goes, and what it may not replace."""

import errno
import gzip
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tagger.errors import TaggerError, printable
from tagger.files.drafts import replacing
from tagger.files.model_files import is_part_of_a_run

Write = Callable[[str], None]

STANDARD = "-"  # standard input or output

# What a terminal would obey: control characters, and the marks that reorder text.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
_DESCRIPTOR = re.compile(r"/(?:dev|proc/(?:self|\d+))/fd/(\d+)")
_DEVICES = {"/dev/stdout": 1, "/dev/stderr": 2}


@dataclass(frozen=True)
class Output:
    """Standard output, a device or a pipe, or else a file that appears whole or not at all."""

    path: str = STANDARD
    flag: str = "-o"  # for messages

    @classmethod
    def of(cls, path: str | None, inputs: Iterable[str | None], flag: str = "-o") -> "Output":
        """For a corpus, which may replace an input as long as nobody calls `drop`."""
        output = cls(STANDARD if path is None else path, flag)
        output._require_no_model_file()
        for name in filter(None, inputs):
            if output._descriptor is not None and output._is_the_file(name):
                raise TaggerError(
                    f"{input_name(name)}: the shell also sends the output to this file, which > "
                    "has emptied and >> would feed without end. To rewrite a file, name it with -o."
                )
        return output

    @classmethod
    def of_report(
        cls, path: str | None, inputs: Iterable[str | None], flag: str = "-o"
    ) -> "Output":
        """For what is about the inputs, and cannot stand in for them."""
        names = list(inputs)
        output = cls.of(path, names, flag)
        output.spare(names)
        return output

    def spare(self, inputs: Iterable[str | None]) -> None:
        """Refuse to replace any of these files."""
        for name in filter(None, inputs):
            self.drop(name, "what it holds")

    def drop(self, source: str, what: str | None) -> None:
        """Say what the output lacks of an input. If it would replace that input, it is refused."""
        if what and self.replaces(source):
            raise TaggerError(
                f"{input_name(source)}: {self.flag} would replace this input, and lose {what}. "
                "Name another file."
            )

    def replaces(self, source: str) -> bool:
        return self._descriptor is None and self._is_the_file(source)

    @property
    def is_terminal(self) -> bool:
        if self.path == STANDARD:
            return sys.stdout is not None and sys.stdout.isatty()
        return self._descriptor is not None and os.isatty(self._descriptor)

    @contextmanager
    def open(self) -> Iterator[Write]:
        """A function that writes UTF-8 at once, whatever the locale."""
        with self.open_binary() as stream:

            def write(text: str) -> None:
                # Half a surrogate pair comes only from JSON, and this is how JSON spells it.
                stream.write(text.encode(errors="backslashreplace"))
                stream.flush()

            yield write

    @contextmanager
    def open_binary(self) -> Iterator[IO[bytes] | gzip.GzipFile]:
        if self.path == STANDARD:
            if sys.stdout is None:
                raise TaggerError("standard output is closed. Name a file with -o.")
            yield sys.stdout.buffer
            return
        try:
            with ExitStack() as stack:
                file = stack.enter_context(self._file(stack))
                is_packed = self.path.lower().endswith(".gz")
                yield (
                    stack.enter_context(gzip.GzipFile("", "wb", 6, file, 0)) if is_packed else file
                )
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{printable(self.path)}: cannot be written: {error.strerror}."
            raise TaggerError(message) from None

    def _file(self, stack: ExitStack) -> IO[bytes]:
        if self._descriptor is not None:  # opening it again would empty a file behind >>
            return os.fdopen(os.dup(self._descriptor), "wb")
        target = Path(os.path.realpath(self.path))
        try:
            is_file = stat.S_ISREG(Path(self.path).stat().st_mode)
        except FileNotFoundError:
            if self.path.endswith(("/", os.sep)):
                raise
            return stack.enter_context(replacing(target)).open("wb")
        if not is_file:
            return Path(self.path).open("wb")
        if not os.access(target, os.W_OK):  # a rename would get round that
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        return stack.enter_context(replacing(target)).open("wb")

    @property
    def _descriptor(self) -> int | None:
        """That of this process which the path names, perhaps through links."""
        if self.path == STANDARD:
            return 1
        path, passed = os.path.abspath(self.path), set()  # noqa: PTH100
        while path not in passed:
            if match := _DESCRIPTOR.fullmatch(path):
                return int(match[1])
            if path in _DEVICES or not Path(path).is_symlink():
                return _DEVICES.get(path)
            passed.add(path)
            path = os.path.abspath(Path(path).parent / Path(path).readlink())  # noqa: PTH100
        return None

    def _is_the_file(self, source: str) -> bool:
        try:
            ours = os.fstat(1) if self.path == STANDARD else Path(self.path).stat()
            theirs = os.fstat(0) if source == STANDARD else Path(source).stat()
        except (OSError, ValueError):
            return False
        return stat.S_ISREG(ours.st_mode) and os.path.samestat(ours, theirs)

    def _require_no_model_file(self) -> None:
        places = (Path(self.path), Path(os.path.realpath(self.path)))
        if self._descriptor is None and any(map(is_part_of_a_run, places)):
            raise TaggerError(
                f"{printable(self.path)}: this is part of a model, which only `tagger train` "
                "writes. Name another file."
            )


def for_terminal(text: str) -> str:
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def input_name(source: str) -> str:
    """As a message should show it."""
    return "<stdin>" if source == STANDARD else printable(source)
