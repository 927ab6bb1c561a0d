"""A bounded cache whose hits cost no Python call."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_MAX_ENTRIES = 1 << 16
_MAX_KEY_LENGTH = 40


class Memo(dict[str, Value]):
    """`memo[key]` is `compute(key)`.

    Unlike `lru_cache`, it does not keep long keys, so its size in bytes is bounded too.
    It needs no lock: threads that race only compute a value twice.
    """

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> Value:
        value = self._compute(key)
        if len(key) <= _MAX_KEY_LENGTH:
            if len(self) >= _MAX_ENTRIES:
                self.clear()
            self[key] = value
        return value
