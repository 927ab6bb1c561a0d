"""The command line of a peer: `train FILE MODEL SECONDS`, `tag FILE MODEL`, `latency FILE MODEL`.

Files have a token and a tag a line, with a tab between them.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

Rows = list[list[str]]  # one sentence
Tag = Callable[[list[list[str]]], Iterable[list[str]]]
# It trains a little at each step, gives the number of tokens in that step, and can save.
Train = Callable[[list[Rows], str], tuple[Iterator[int], Callable[[], object]]]

_BLOCK = 2000  # sentences tagged at once
LATENCY_SENTENCES = 500


def read(path: str) -> Iterator[Rows]:
    with Path(path).open(encoding="utf-8") as file:
        for is_blank, lines in groupby(file, "\n".__eq__):
            if not is_blank:
                yield [line[:-1].split("\t") for line in lines]


def median_latency(tag: Callable[[list[list[str]]], Iterable[object]], path: str) -> float:
    times = []
    for rows in islice(read(path), LATENCY_SENTENCES):
        tokens = [row[0] for row in rows]
        started = time.perf_counter()
        list(tag([tokens]))
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def main(train: Train, load: Callable[[str], Tag]) -> None:
    job, path, model, *budget = sys.argv[1:]
    if job == "train":
        steps, save = train(list(read(path)), model)
        tokens, started = 0, time.perf_counter()
        for count in steps:
            tokens += count
            if time.perf_counter() - started > float(budget[0]):
                break
        rate = tokens / (time.perf_counter() - started)
        save()
        print(json.dumps(rate))
    elif job == "latency":
        print(json.dumps(median_latency(load(model), path)))
    else:
        tag, sentences = load(model), read(path)
        while block := list(islice(sentences, _BLOCK)):
            for rows, tags in zip(
                block, tag([[r[0] for r in rows] for rows in block]), strict=True
            ):
                lines = [
                    f"{row[0]}\t{row[1]}\t{tag}\n" for row, tag in zip(rows, tags, strict=True)
                ]
                sys.stdout.write("".join(lines) + "\n")
