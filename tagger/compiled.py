"""The one way in which kernels are compiled, and their cache on disk."""

import functools
import hashlib
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import llvmlite
import numba
from numba.core import caching, serialize
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

P = ParamSpec("P")
R = TypeVar("R")

# Sums may be reordered, so that they vectorise. Infinities and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "nogil": True}
_SEAL_BYTES = hashlib.sha256().digest_size
_ADVICE = "set NUMBA_CACHE_DIR to a writable folder to keep them"


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """For a kernel's innermost helper, where passing arrays to a call would cost more than it."""
    return cast(Callable[P, R], numba.njit(inline="always", **_OPTIONS)(function))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, keep the result on disk, and run without the interpreter lock."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(Callable[P, R], dispatcher)


class _Cache(caching.NullCache):  # type: ignore[misc]
    """A file for each signature and processor, which holds a seal and then the compiled kernel.

    Numba's own cache reads no folder that it cannot write to, raises if the disk is full, and
    runs damaged machine code. Here a file whose seal does not match is simply compiled again.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._source = Path(function.__code__.co_filename)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own cache first imports its whole compiler and SciPy: a third of our start-up.
        rtsys.initialize(context)
        name = self._file_name(signature, context.codegen())
        read_only, writable = self._folders
        for folder in filter(None, [*read_only, writable]):
            if (payload := self._read(folder / name)) is not None:
                return CompileResult._rebuild(context, *pickle.loads(payload))
        outlook = "they are kept for next time" if writable else _ADVICE
        _note(f"compiling kernels for this processor; {outlook}")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        _, folder = self._folders
        # Dynamic globals are addresses in this process, which mean nothing in the next.
        if folder is None or compiled.library.has_dynamic_globals:
            return
        path = folder / self._file_name(signature, compiled.codegen)
        payload = serialize.dumps(compiled._reduce())
        try:
            path.unlink(missing_ok=True)  # it may be another user's
            path.write_bytes(self._seal(path, payload) + payload)
        except OSError as error:
            _note(f"the compiled kernels could not be saved ({error.strerror}); {_ADVICE}")

    @functools.cached_property
    def _folders(self) -> tuple[list[Path], Path | None]:
        """In Numba's order: those that can only be read, and then the first writable one."""
        kinds = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        if numba.config.CACHE_DIR:
            kinds.insert(0, caching.UserProvidedCacheLocator)
        read_only: list[Path] = []
        for kind in kinds:
            locator = kind(self._function, str(self._source))
            try:
                locator.ensure_cache_path()
            except OSError:
                read_only.append(Path(locator.get_cache_path()))
            else:
                return read_only, Path(locator.get_cache_path())
        return read_only, None

    def _file_name(self, signature: Any, codegen: Any) -> str:
        variant = repr((signature, codegen.magic_tuple(), sys.implementation.cache_tag))
        digest = hashlib.sha256(variant.encode()).hexdigest()[:16]
        return f"{self._source.stem}.{self._function.__name__}-{digest}.nbc"

    def _read(self, path: Path) -> bytes | None:
        """None if the file is missing, damaged or out of date."""
        try:
            content = path.read_bytes()
        except OSError:
            return None
        seal, payload = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
        return payload if seal == self._seal(path, payload) else None

    def _seal(self, path: Path, payload: bytes) -> bytes:
        """A checksum of the compiled kernel and of all that it was compiled from."""
        origin = (path.name, numba.__version__, llvmlite.__version__, _stamp(self._source.parent))
        return hashlib.sha256(repr(origin).encode() + payload).digest()


@functools.cache
def _stamp(folder: Path) -> tuple[int, ...]:
    """Of a whole folder, since a kernel holds a copy of those that it calls."""
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return tuple(zlib.crc32(source.read_bytes()) for source in sources)


@functools.cache
def _note(text: str) -> None:
    """Once in a process, however many kernels there are."""
    with suppress(OSError):
        print(f"note: {text}", file=sys.stderr)
