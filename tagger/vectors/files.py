"""Read GloVe, word2vec and fastText files, a block of vectors at a time."""

import codecs
import gzip
import re
import struct
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from tagger import limits
from tagger.arrays import Floats
from tagger.errors import TaggerError, counted, printable, quote, short_name, some

_BLOCK = 2000  # vectors
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]+(\d{1,6})\s*")
_DECIMAL = re.compile(rb"-?\d\.\d{3,}(?:e-?\d+)?|-?0\.\d+")
_TEXT_ROW = re.compile(
    rb"\s*(?:$|[^\n]{1,200}?(?:[ \t]+[-+.,\deE]+){2}[ \t\r\n]|\S+\s[-.\d]+\s*\n)"
)
_FASTTEXT_MODEL = struct.pack("<i", 793712314)
_FORMATS = "A vector file has a word and its numbers on each line, or is word2vec's binary."
_LONGEST_WORD = 10_000  # bytes


class Block(NamedTuple):
    words: list[bytes]
    vectors: Floats


def read_vectors(path: Path) -> Iterator[Block]:
    """At least one block. `path` may go on into a zip file, as in `glove.zip/100d.txt`."""
    name = printable(short_name(path))
    try:
        with ExitStack() as stack:
            yield from _read(stack.enter_context(_open(path, name, stack)), name)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise TaggerError(f"{name}: cannot be read: {reason}. Get the file again.") from None


def _open(path: Path, name: str, stack: ExitStack) -> Any:
    archives = [p for p in (path, *path.parents) if p.suffix.lower() == ".zip" and p.is_file()]
    if not archives:
        return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
    archive = stack.enter_context(zipfile.ZipFile(archives[0]))
    members = [m for m in archive.namelist() if not re.search(r"(?i)/$|^__MACOSX|readme|licen", m)]
    asked = members if archives[0] == path else [path.relative_to(archives[0]).as_posix()]
    if len(asked) != 1 or asked[0] not in archive.namelist():
        raise TaggerError(
            f"{name}: the archive holds {some(list(map(quote, members)), 6) or 'no vectors'}. "
            f"Name one, as in {quote('/'.join([archives[0].name, *members[:1]]), 200)}."
        )
    return archive.open(asked[0])


def _read(file: IO[bytes], name: str) -> Iterator[Block]:
    lines = iter(partial(file.readline, limits.LINE_BYTES), b"")
    first = next(lines, b"")
    if first.startswith(_FASTTEXT_MODEL):
        raise TaggerError(f"{name}: this is a whole fastText model. Name its .vec file.")
    if header := _HEADER.fullmatch(first):
        promised, width = map(int, header.groups())
        start = file.tell()
        is_binary = not _TEXT_ROW.match(file.read(2**16))
        file.seek(start)
        blocks = _binary(file, width, name) if is_binary else _text(lines, 2, width, name)
    else:
        sample = [first.removeprefix(codecs.BOM_UTF8), *islice(lines, 100)]
        widths = Counter(len(line.split()) - 1 for line in sample if line.strip())
        promised, width = 0, max(widths, key=widths.__getitem__, default=0)
        blocks = _text(chain(sample, lines), 1, width, name)
    if width < 1 or b"\0" in first:
        packing = "It must be UTF-8, and packed only if its name ends in .gz or .zip."
        raise TaggerError(f"{name}:1: found no word with a vector. {_FORMATS} {packing}")
    found = 0
    for block in blocks:
        found += len(block.words)
        yield block
    if not found or (header and found != promised):
        raise TaggerError(
            f"{name}:1: the header promises {counted(promised, 'vector')}, but there are "
            f"{found:,}. Get the file again or, if it was cut on purpose, remove that line."
        )


def _text(lines: Iterator[bytes], first: int, width: int, name: str) -> Iterator[Block]:
    # A line that opens with a space is the vector of a space, which no token needs.
    rows = ((n, x) for n, x in enumerate(lines, first) if x.strip() and not _is_of_space(x, width))
    while block := list(islice(rows, _BLOCK)):
        yield _at_once([line for _, line in block], width) or _one_by_one(block, width, name)


def _is_of_space(line: bytes, width: int) -> bool:
    return line[:1].isspace() and len(line.split()) == width


def _at_once(lines: list[bytes], width: int) -> Block | None:
    """None unless each line is a plain word and its numbers."""
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        words, numbers = zip(*(line.split(None, 1) for line in lines), strict=True)
        vectors = np.loadtxt(numbers, np.float32, comments=None, ndmin=2, encoding="latin-1")
        if vectors.shape == (len(lines), width) and np.isfinite(vectors).all():
            return Block(list(words), vectors)
    return None


def _one_by_one(lines: list[tuple[int, bytes]], width: int, name: str) -> Block:
    block = Block([], np.empty((len(lines), width), np.float32))
    for (number, line), vector in zip(lines, block.vectors, strict=True):
        word, *cells = line.strip().rsplit(None, width)
        _, *more = word.split()  # of a word that holds spaces
        if len(cells) < width or (more and _DECIMAL.fullmatch(more[-1])):
            found = counted(len(cells) + len(more), "number")
            message = f"has {found}; other lines have {width}. Correct or remove the line."
            raise TaggerError(f"{name}:{number}: {_shown(word)} {message}")
        for index, cell in enumerate(cells):
            vector[index] = np.nan
            with suppress(ValueError), np.errstate(over="ignore"):
                vector[index] = float(cell)
            if not np.isfinite(vector[index]):
                raise TaggerError(f"{name}:{number}: {_shown(cell)} is not a number. {_FORMATS}")
        block.words.append(word)
    return block


def _binary(file: IO[bytes], width: int, name: str) -> Iterator[Block]:
    """Each record is a word, a space and float32 numbers. Some writers add a newline."""
    size, rest, count = 4 * width, b"", 0
    for data in iter(partial(file.read, 2**22), b""):
        rest += data
        words, numbers, start = [], [], 0
        while 0 <= (space := rest.find(b" ", start, start + _LONGEST_WORD)) < len(rest) - size:
            words.append(rest[start:space].lstrip(b"\n"))
            start = space + 1 + size
            numbers.append(rest[space + 1 : start])
        rest, count = rest[start:], count + len(words)
        vectors = np.frombuffer(b"".join(numbers), "<f4").reshape(-1, width)
        if len(rest) > size + _LONGEST_WORD or not (np.abs(vectors) < 1e9).all():
            raise TaggerError(f"{name}: these are not binary vectors of {width}. {_FORMATS}")
        if words:
            yield Block(words, vectors)
    if rest.strip():
        raise TaggerError(f"{name}: it ends in the middle of vector {count + 1:,}. Get it again.")


def _shown(text: bytes) -> str:
    return quote(text.decode(errors="replace"))
