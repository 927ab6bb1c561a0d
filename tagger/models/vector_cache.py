"""The vectors of recently used forms, in bounded memory."""

import threading
from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np

from tagger.arrays import Floats, Ints
from tagger.features.vocabulary import Form

_BYTES = 72 * 2**20
_MOST_FORMS = 2**16
_LONGEST_FORM = 64  # longer ones are rare, and their text would unbound the memory
_SLICE = 256  # forms computed at once: their temporaries stay in the processor's cache


class VectorCache:
    def __init__(self, compute: Callable[[Sequence[Form]], Floats], width: int) -> None:
        self._compute = compute
        capacity = min(_MOST_FORMS, _BYTES // (4 * width))
        self._vectors = np.empty((capacity, width), np.float32)
        self._forms: list[Form | None] = [None] * capacity
        self._last_used = np.zeros(capacity, np.int64)
        self._slots: dict[Form | None, int] = {}
        self._clock = 0
        self._filled = 0
        self._lock = threading.Lock()

    def vectors(self, forms: Sequence[Form]) -> Floats:
        """A row for each of these distinct forms, in an array of the caller's own."""
        with self._lock:
            slots = np.fromiter(map(self._slots.get, forms, repeat(-1)), np.int64, len(forms))
            vectors = self._vectors.take(slots, axis=0, mode="clip")
            self._clock += 1
            self._last_used[slots[slots >= 0]] = self._clock
        missing = np.flatnonzero(slots < 0)
        for low in range(0, len(missing), _SLICE):
            rows = missing[low : low + _SLICE]
            vectors[rows] = self._compute([forms[row] for row in rows.tolist()])
        if len(missing):
            self._keep(forms, missing[: len(self._forms) // 4].tolist(), vectors)
        return vectors

    def _keep(self, forms: Sequence[Form], rows: list[int], vectors: Floats) -> None:
        with self._lock:
            # Another thread may have been quicker.
            rows = [r for r in rows if forms[r] not in self._slots and _is_short(forms[r])]
            slots = self._free_slots(len(rows))
            for row, slot in zip(rows, slots.tolist(), strict=True):
                self._slots.pop(self._forms[slot], None)
                self._forms[slot] = forms[row]
                self._slots[forms[row]] = slot
            self._vectors[slots] = vectors[rows]
            self._last_used[slots] = self._clock

    def _free_slots(self, count: int) -> Ints:
        """Slots that were never used, or else the least recently used."""
        self._filled += count
        if self._filled <= len(self._forms):
            return np.arange(self._filled - count, self._filled)
        return np.argpartition(self._last_used, count)[:count]


def _is_short(form: Form) -> bool:
    return len(form if isinstance(form, str) else "".join(form)) <= _LONGEST_FORM
