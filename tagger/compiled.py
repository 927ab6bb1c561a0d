"""The one way in which kernels are compiled."""

import functools
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

P = ParamSpec("P")
R = TypeVar("R")

# Sums may be reordered, so that they vectorise. Infinities and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "nogil": True}


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """For a kernel's innermost helper, where passing arrays to a call would cost more than it."""
    return cast(Callable[P, R], numba.njit(inline="always", **_OPTIONS)(function))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, keep the result on disk, and run without the interpreter lock."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    # Numba tries the package's folder, then the user's cache folder, and raises if both are closed.
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:
        _announce("set NUMBA_CACHE_DIR to a writable folder to keep them")
    return cast(Callable[P, R], dispatcher)


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first imports its whole compiler and SciPy: a third of our start-up.
        rtsys.initialize(context)
        loaded = None
        with suppress(OSError):
            loaded = self._load_overload(signature, context)
        if loaded is None:
            _announce("they are kept for next time")
        return loaded

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # A kernel holds a copy of those it calls, and Numba watches only the kernel's own file.
        folder = Path(self._py_func.__code__.co_filename).parent
        return *super()._index_key(signature, codegen), _stamp(folder)


@functools.cache
def _stamp(folder: Path) -> tuple[int, ...]:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return tuple(zlib.crc32(source.read_bytes()) for source in sources)


@functools.cache
def _announce(outlook: str) -> None:
    with suppress(OSError):
        print(f"note: compiling kernels for this processor; {outlook}", file=sys.stderr)
