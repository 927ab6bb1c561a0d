"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, keep the result on disk, and run without the interpreter lock."""
    # Sums may be reordered, so that they vectorise. Infinities and NaN keep their meaning.
    options = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
    return cast(Callable[P, R], numba.njit(cache=True, nogil=True, **options)(function))
