"""The vectors of recently used forms, in bounded memory."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagger.arrays import Ints
from tagger.features.vocabulary import Form

Table = NDArray[Any]

_BYTES = 96 * 2**20
_MOST_FORMS = 2**16
_LONGEST_FORM = 64  # longer ones are rare, and their text would unbound the memory
_SLICE = 256  # forms computed at once: their temporaries stay in the processor's cache
_LENT = 2**48  # added to a slot's age for each borrower, so that it sorts after all free ones


class VectorCache:
    def __init__(
        self, compute: Callable[[Sequence[Form]], Table], width: int, kind: type = np.float32
    ) -> None:
        self._compute = compute
        capacity = min(_MOST_FORMS, _BYTES // (4 * width or 1))
        self._vectors: Table = np.empty((capacity, width), kind)
        self._forms: list[Form | None] = [None] * capacity
        self._last_used = np.zeros(capacity, np.int64)
        self._borrowers = np.zeros(capacity, np.int64)
        self._slots: dict[Form | None, int] = {}
        self._clock = 0
        self._filled = 0
        self._lock = threading.Lock()

    @contextmanager
    def lend(self, forms: Sequence[Form]) -> Iterator[tuple[Table, Ints]]:
        """A table, and the row of each of these distinct forms. The rows last until the exit."""
        with self._lock:
            slots = np.fromiter(map(self._slots.get, forms, repeat(-1)), np.int64, len(forms))
            missing = (slots < 0).nonzero()[0]
            is_reserved = self._reserve(slots, missing)
        if not is_reserved:
            table = np.empty((len(forms), self._vectors.shape[1]), self._vectors.dtype)
            yield self._fill(table, rows := np.arange(len(forms)), forms), rows
            return
        try:
            if len(missing):
                new, rows = [forms[index] for index in missing.tolist()], slots[missing]
                self._fill(self._vectors, rows, new)
                self._publish(new, rows.tolist())
            yield self._vectors, slots
        finally:
            with self._lock:
                self._borrowers[slots] -= 1

    def _reserve(self, slots: Ints, missing: Ints) -> bool:
        """Complete `slots` with free ones, and hold them all. False if too few are free."""
        count = len(missing)
        if self._filled + count <= len(self._forms):
            slots[missing] = np.arange(self._filled, self._filled + count)
            self._filled += count
        else:
            ages = self._last_used + _LENT * self._borrowers
            ages[slots[slots >= 0]] = _LENT
            if np.count_nonzero(ages < _LENT) < count:
                return False
            slots[missing] = oldest = np.argpartition(ages, count - 1)[:count]
            self._filled = len(self._forms)
            for slot in oldest.tolist():
                self._slots.pop(self._forms[slot], None)
                self._forms[slot] = None
        self._clock += 1
        self._last_used[slots] = self._clock
        self._borrowers[slots] += 1
        return True

    def _fill(self, table: Table, rows: Ints, forms: Sequence[Form]) -> Table:
        for low in range(0, len(rows), _SLICE):
            table[rows[low : low + _SLICE]] = self._compute(forms[low : low + _SLICE])
        return table

    def _publish(self, forms: list[Form], slots: list[int]) -> None:
        with self._lock:
            for form, slot in zip(forms, slots, strict=True):
                is_short = len(form if isinstance(form, str) else "".join(form)) <= _LONGEST_FORM
                # Another thread may have been quicker.
                if is_short and self._slots.setdefault(form, slot) == slot:
                    self._forms[slot] = form
