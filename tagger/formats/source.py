"""A file or standard input as chunks of whole lines, in bounded memory."""

import codecs
import contextlib
import gzip
import os
import queue
import re
import stat
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from tagger import limits
from tagger.errors import TaggerError
from tagger.files.output import STANDARD, input_name
from tagger.formats import unsupported
from tagger.reading import setting, suffix_of

CHUNK_BYTES = 2**17
SAMPLE_CHARACTERS = 2**17

_LINE_END = re.compile(r"\r\n|\r|\n")
_PIPE_BYTES = 2**16


class Chunk(NamedTuple):
    first_line: int
    text: str  # whole lines, with their own line ends

    def lines(self) -> list[str]:
        # Not splitlines(), which also cuts at characters that occur in tokens.
        return _with_newlines(self.text).split("\n")[:-1]


class Source:
    def __init__(self, path: str, encoding: str | None = None) -> None:
        self.name = input_name(path)
        self.suffix = suffix_of(path)
        self.newline = "\n"  # as the first line ends
        self.has_bom = False
        self._is_pipe = False
        self.path = path
        self._encoding = encoding or "utf-8"
        self._ahead: deque[Chunk] = deque()
        self._chunks = self._read()

    def sample(self, enough: Callable[[list[str]], bool] | None = None) -> list[str]:
        """The first lines, which are read again later. `enough` spares waiting on a live pipe."""
        lines: list[str] = []
        size = 0
        for chunk in self._chunks:
            self._ahead.append(chunk)
            room = _LINE_END.search(chunk.text, SAMPLE_CHARACTERS - size)
            lines += Chunk(0, chunk.text[: room.end()] if room else chunk.text).lines()
            size += len(chunk.text)
            if size >= SAMPLE_CHARACTERS or (enough and self._is_pipe and enough(lines)):
                break
        return lines

    @property
    def is_rereadable(self) -> bool:
        return not self._is_pipe and self.path != STANDARD

    def preview(self) -> Iterator[str]:
        """All the lines, which are read again later. What can be read only once is kept."""
        if not self.is_rereadable:
            self._ahead.extend(self._chunks)
        chunks = Source(self.path, self._encoding) if self.is_rereadable else self._ahead
        return (line for chunk in chunks for line in chunk.lines())

    def __iter__(self) -> Iterator[Chunk]:
        while self._ahead:
            yield self._ahead.popleft()
        yield from self._chunks

    def error(self, line: int, message: str) -> TaggerError:
        return TaggerError(f"{self.name}:{line}: {message}")

    def _read(self) -> Iterator[Chunk]:
        decoder = codecs.getincrementaldecoder(self._encoding)()
        line, is_first = 1, True
        unfinished: list[str] = []  # the pieces of a line whose end has not come
        unfinished_bytes = 0
        held = ""  # a carriage return, which may be half of a line end
        for data in self._bytes():
            text = self._decode(decoder, held, data, line)
            if is_first and text:
                is_first, self.has_bom = False, text.startswith("\ufeff")
                text = text.removeprefix("\ufeff")
            held = "\r" if data and text.endswith("\r") else ""
            text = text.removesuffix(held)
            if not data and (unfinished_bytes or text) and not text.endswith(("\n", "\r")):
                text += self.newline
            first_end = _LINE_END.search(text)
            head = text[: first_end.start()] if first_end else text
            unfinished_bytes += _size(head)
            if unfinished_bytes > limits.LINE_BYTES:
                limit = f"{limits.LINE_BYTES >> 20} MiB"
                raise self.error(
                    line, f"the line passes the limit of {limit}. Is this a text file?"
                )
            if first_end is None:
                unfinished.append(text)
                continue
            if line == 1:
                self.newline = first_end[0]
            cut = max(text.rfind("\n"), text.rfind("\r")) + 1
            chunk = Chunk(line, "".join([*unfinished, text[:cut]]))
            unfinished, unfinished_bytes = [text[cut:]], _size(text[cut:])
            line += _count_lines(chunk.text)
            yield chunk

    def _decode(self, decoder: codecs.IncrementalDecoder, held: str, data: bytes, line: int) -> str:
        if line == 1 and (other := unsupported.binary_format(self.path, self.suffix, data)):
            raise TaggerError(f"{self.name}: {unsupported.refusal(other)}")
        try:
            text = held + decoder.decode(data, final=not data)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(self._encoding, "replace")
                line += _count_lines(held + before)
            raise self.error(
                line,
                f"this is not {self._encoding.upper()} text. Name its encoding with "
                f"{setting('encoding')}, such as cp1252 or utf-16.",
            ) from None
        if "\0" in text:
            raise self.error(
                line + _count_lines(text[: text.index("\0")]),
                "a NUL character: this is not a text file, or it is UTF-16 and needs "
                f"{setting('encoding')}.",
            )
        return text

    def _bytes(self) -> Iterator[bytes]:
        """The input in pieces, and an empty one at its end."""
        try:
            with contextlib.ExitStack() as stack:
                is_input = self.path == STANDARD
                # Unbuffered, so that a read gives what has come and holds no lock at exit.
                file = open(0 if is_input else self.path, "rb", 0, closefd=not is_input)  # noqa: SIM115
                stack.enter_context(file)
                self._is_pipe = not stat.S_ISREG(os.fstat(file.fileno()).st_mode)
                if self.path.lower().endswith(".gz"):
                    unpacked = stack.enter_context(gzip.GzipFile(fileobj=file))
                    yield from iter(partial(unpacked.read, CHUNK_BYTES), b"")
                elif self._is_pipe:
                    yield from _arrivals(partial(file.read, _PIPE_BYTES))
                else:
                    yield from iter(partial(file.read, CHUNK_BYTES), b"")
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or str(error)
            raise TaggerError(f"{self.name}: cannot be read: {reason}.") from None
        yield b""


def _arrivals(read: Callable[[], bytes]) -> Iterator[bytes]:
    """All that a pipe has delivered so far, again and again: large batches, yet no waiting."""
    pieces: queue.Queue[bytes | Exception] = queue.Queue(CHUNK_BYTES // _PIPE_BYTES)

    def pump() -> None:
        try:
            for piece in iter(read, b""):
                pieces.put(piece)
            pieces.put(b"")
        except (OSError, ValueError) as error:
            pieces.put(error)

    threading.Thread(target=pump, daemon=True).start()
    while True:
        arrived = [pieces.get(), *(pieces.get() for _ in range(pieces.qsize()))]
        if data := b"".join(piece for piece in arrived if isinstance(piece, bytes)):
            yield data
        if isinstance(arrived[-1], Exception):
            raise arrived[-1]
        if not arrived[-1]:
            return


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _count_lines(text: str) -> int:
    return _with_newlines(text).count("\n")


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
