"""Spread work over the cores, in order and in bounded memory."""

import math
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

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


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`. A result is given as soon as it is ready, even while `items` waits for input."""
    if threads == 1:
        yield from map(function, items)
        return
    pending: queue.Queue[Future[Result] | BaseException | None] = queue.Queue(threads)
    pool = ThreadPoolExecutor(threads)

    def feed() -> None:
        try:
            for item in items:
                pending.put(pool.submit(function, item))
            pending.put(None)
        except BaseException as error:  # raised in its turn, after the results before it
            pending.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (result := pending.get()) is not None:
            if isinstance(result, BaseException):
                raise result
            yield result.result()
    finally:
        pool.shutdown(cancel_futures=True)
        while not pending.empty():  # make room, so that the feeder can find the pool closed and end
            pending.get()
