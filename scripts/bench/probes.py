"""Measurements from inside a Python process. Each prints one JSON value."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tagger
from scripts.bench.peers.protocol import median_latency, read

_SECONDS = 1.0


def crf_layer(*shape: str) -> list[float]:
    """Their seconds and ours: loss and backward, decode, and decode with wide transitions."""
    import torch
    import torchcrf

    batch, length, tags = map(int, shape)
    torch.manual_seed(0)
    layers = [torchcrf.CRF(tags, batch_first=True), tagger.CRF(tags, batch_first=True)]
    layers[1].load_state_dict(layers[0].state_dict())
    emissions = torch.randn(batch, length, tags, requires_grad=True)
    gold, mask = torch.randint(tags, (batch, length)), torch.ones(batch, length, dtype=torch.bool)

    def step(layer: Any) -> None:
        (-layer(emissions, gold, mask)).backward()

    times = [_median_time(partial(step, layer)) for layer in layers]
    with torch.no_grad():
        times += [_median_time(partial(layer.decode, emissions, mask)) for layer in layers]
        layers[0].transitions.normal_()
        layers[1].load_state_dict(layers[0].state_dict())
        return times + [_median_time(partial(layer.decode, emissions, mask)) for layer in layers]


def latency(model: str, path: str) -> float:
    return median_latency(tagger.Tagger.load(model).tag, path)


def tag(model: str, path: str) -> int:
    sentences = [line.split(" ") for line in _lines(path)]
    return sum(len(prediction.tags) for prediction in tagger.Tagger.load(model).tag(sentences))


def tag_text(model: str, path: str) -> int:
    return sum(len(p.entities) for p in tagger.Tagger.load(model).tag_text(_lines(path)))


def agreement(model: str, path: str) -> int:
    """How many sentences, in any of four ways of calling, get other tags than torch gives."""
    from scripts.bench.reference import torch_tags

    sentences = [[row[0] for row in rows] for rows in read(path)]
    one, many = (tagger.Tagger.load(model, threads) for threads in (1, 4))
    ways = [
        one.tag(sentences),
        many.tag(sentences[::-1])[::-1],
        many.tag(sentences),
        [alone.tag([tokens])[0] for alone in [tagger.Tagger.load(model)] for tokens in sentences],
    ]
    rows = zip(torch_tags(Path(model), sentences), *ways, strict=True)
    return sum(any(p.tags != expected for p in found) for expected, *found in rows)


def hmmlearn_steps(path: str, states: str, iterations: str) -> dict[str, float]:
    """The seconds of a Baum-Welch iteration in each of hmmlearn's implementations."""
    import numpy as np
    from hmmlearn.hmm import CategoricalHMM

    sentences = [[row[0] for row in rows] for rows in read(path)]
    _, symbols = np.unique([word for words in sentences for word in words], return_inverse=True)
    seconds = {}
    for name in ("scaling", "log"):
        hmm = CategoricalHMM(int(states), n_iter=int(iterations), tol=-np.inf, implementation=name)
        started = time.perf_counter()
        hmm.fit(symbols[:, None], list(map(len, sentences)))
        seconds[name] = (time.perf_counter() - started) / int(iterations)
    return seconds


def _lines(path: str) -> list[str]:
    return Path(path).read_text("utf-8").split("\n")[:-1]


def _median_time(action: Callable[[], object]) -> float:
    action()
    times: list[float] = []
    while sum(times) < _SECONDS or len(times) < 5:
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
