"""Resuming after kill -9, fine-tuning, torchrun, and training on a large corpus."""

import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.bench import inputs
from scripts.bench.harness import TAGGER, WORK, headline, run, table, train
from scripts.bench.peers.protocol import read
from scripts.bench.speed import CORPUS

_KILLS = 20
_NEW_LABEL = "MISC"
_ON_LOOPBACK = ("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1")


def measure() -> dict[str, str]:
    whole, dev = (inputs.two_columns(CORPUS, part, "iob2") for part in ("train", "dev"))
    assert whole and dev
    rows = []
    for part in (_kills(), _fine_tuning(whole, dev), _scale(whole)):
        for row in part:
            print(*row, sep="  ", flush=True)
            rows.append(row)
    return {"lifecycle": table(["measure", "figure"], rows)}


def _kills() -> Iterator[list[str]]:
    """On the sample, so that a kill is as likely to fall in any phase of the run."""
    config, generator, same = inputs.config_of("demo"), random.Random(1), 0
    seconds = min(train(config, "unbroken", "train.epochs=20")[0].seconds for _ in range(2))
    command = [str(TAGGER), "train", str(config), "--set=train.epochs=20", "--set=output=killed"]
    for _ in range(_KILLS):
        shutil.rmtree(WORK / "killed", ignore_errors=True)
        silent: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=WORK, **silent) as process:
            time.sleep(generator.uniform(0, seconds))
            process.kill()
        run(*command, "--resume")
        same += _weights("killed") == _weights("unbroken")
    yield [
        "runs on the sample that end with the same weights after `kill -9`",
        f"{same} of {_KILLS}",
    ]


def _fine_tuning(whole: Path, dev: Path) -> Iterator[list[str]]:
    config = inputs.config_of(CORPUS)
    test = f"data.test={inputs.two_columns(CORPUS, 'test', 'iob2')}"
    without = {
        part: inputs.write(
            f"old.{part}.conll",
            (
                [[w, "O" if t.endswith(_NEW_LABEL) else t] for w, t in rows]
                for rows in read(str(path))
            ),
        )
        for part, path in (("train", whole), ("dev", dev))
    }
    train(config, "old", test, *(f"data.{part}={path}" for part, path in without.items()))
    few = inputs.write("few.conll", random.Random(1).sample(list(read(str(whole))), 1000))
    train(config, "tuned", test, f"data.train={few}", f"data.dev={dev}", "train.init_from=old")
    train(config, "alone", test, f"data.train={few}", f"data.dev={dev}")
    names = {"old": "the old model", "tuned": "fine-tuned", "alone": "the 1,000 sentences alone"}
    for folder, name in names.items():
        report = _read(folder, "metrics.json")["test"]
        yield [
            f"{name}: F1 on the old labels, on all",
            f"{_old_labels(report):.2f}, {headline(report):.2f}",
        ]


def _old_labels(report: dict[str, Any]) -> float:
    right = found = wanted = 0
    for gold, row in report["confusion"].items():
        for guess, count in row.items():
            is_wanted, is_found = (label not in (_NEW_LABEL, "(none)") for label in (gold, guess))
            right += count * (is_wanted and gold == guess)
            found, wanted = found + count * is_found, wanted + count * is_wanted
    return 200 * right / (found + wanted)


def _scale(whole: Path) -> Iterator[list[str]]:
    config, short = inputs.config_of(CORPUS), "train.epochs=3"
    _, one = train(config, "one", short)
    launch = (sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *_ON_LOOPBACK)
    run(*launch, "-m", "tagger", "train", config, "--force", "--set=output=two", f"--set={short}")
    two = headline(_read("two", "metrics.json")["test"])
    equal = "the same" if _weights("one") == _weights("two") else "other"
    yield [
        "F1 after 3 epochs: one process, two under torchrun",
        f"{one['test']:.2f}, {two:.2f} ({equal} weights)",
    ]
    cost, _ = train(config, "ten", "train.epochs=1", f"data.train={inputs.tenfold(whole)}")
    base, ten = (_read(name, "history.json")["epochs"][-1]["seconds"] for name in ("one", "ten"))
    name = "an epoch on ten times the corpus, with ever new words: time, peak memory"
    yield [name, f"{ten / base:.1f}×, {cost.megabytes:,.0f} MB"]


def _read(folder: str, name: str) -> Any:
    return json.loads((WORK / folder / name).read_text("utf-8"))


def _weights(folder: str) -> bytes:
    return (WORK / folder / "weights.safetensors").read_bytes()
