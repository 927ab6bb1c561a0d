"""Spread work over the cores, in order and in bounded memory."""

import math
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beyond this, threads only queue for the interpreter lock, each with its memory.
_MOST_THREADS = 6

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # version 2, 1


def available_cores(cgroup: Path = _CGROUP) -> int:
    """The cores that this process may run on, or its container's CPU quota if that is less."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        try:
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
        except (OSError, ValueError):  # no such group, or a quota of "max"
            continue
        if quota > 0:
            return min(cores, math.ceil(quota / period))
    return cores


def default_threads() -> int:
    """One more than the cores, since one thread is usually waiting for the interpreter lock."""
    cores = available_cores()
    return min(cores + (cores > 1), _MOST_THREADS)


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`. A result is given as soon as it is ready, even while `items` waits for input."""
    if threads == 1:
        yield from map(function, items)
        return
    remaining = iter(items)
    pending: queue.SimpleQueue[Future[Result] | None] = queue.SimpleQueue()
    room, turn, closed = threading.Semaphore(threads + 1), threading.Lock(), threading.Event()

    # A thread takes its own items, which are then still in its core's cache when it works on them.
    def work() -> None:
        while room.acquire() and not closed.is_set():
            result: Future[Result] = Future()
            with turn:
                try:
                    item = next(remaining)
                except BaseException as error:  # raised in its turn, after the results before it
                    result.set_exception(error)
                    pending.put(None if isinstance(error, StopIteration) else result)
                    return
                pending.put(result)
            try:
                if closed.is_set():
                    raise CancelledError
                result.set_result(function(item))
            except BaseException as error:
                result.set_exception(error)

    current = None
    try:
        # Daemons, so that one that waits for input cannot hold up the exit.
        for _ in range(threads):
            threading.Thread(target=work, daemon=True).start()
        while current := pending.get():
            yield current.result()
            room.release()
    finally:
        closed.set()
        room.release(threads)
        # No thread may be left inside a library's native code when the interpreter ends.
        started = [current, *(pending.get() for _ in range(pending.qsize()))]
        wait([result for result in started if result])
