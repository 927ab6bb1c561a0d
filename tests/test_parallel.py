import os
import threading
from concurrent.futures import wait
from itertools import count

import pytest

from tagger.parallel import available_cores, map_in_order


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
    ],
)
def test_a_container_limit_is_respected(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert available_cores(tmp_path) == cores


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_order_and_before_a_later_error(threads):
    def items():
        yield from range(50)
        raise KeyError

    found = []
    with pytest.raises(KeyError):
        for result in map_in_order(abs, items(), threads):
            found.append(result)
    assert found == list(range(50))


def test_a_result_does_not_wait_for_the_next_item():
    answered = threading.Event()

    def items():
        yield 1
        yield 2 if answered.wait(30) else None

    results = map_in_order(abs, items(), threads=2)
    assert next(results) == 1
    answered.set()
    assert list(results) == [2]


def test_it_reads_only_a_little_ahead():
    numbers = count()
    results = map_in_order(abs, numbers, threads=2)
    assert next(results) == 0
    results.close()
    assert next(numbers) < 10


def test_ctrl_c_while_the_threads_start_leaves_none_at_work(monkeypatch):
    working, stopping, finished = threading.Event(), threading.Event(), []
    start = threading.Thread.start

    def interrupted_start(thread):
        start(thread)
        working.wait()
        raise KeyboardInterrupt

    def work(item):
        working.set()
        stopping.wait()
        finished.append(item)

    def waiting(futures):
        stopping.set()
        wait(futures)

    monkeypatch.setattr(threading.Thread, "start", interrupted_start)
    monkeypatch.setattr("tagger.parallel.wait", waiting)
    with pytest.raises(KeyboardInterrupt):
        next(map_in_order(work, range(9), 2))
    assert finished == [0]
