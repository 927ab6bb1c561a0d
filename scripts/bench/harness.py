"""Run and time whole processes, and format what was measured."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "runs" / "bench"
CORPORA = ROOT / "data" / "corpora"
TAGGER = Path(sys.executable).with_name("tagger")
PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"
OUTPUT = WORK / "output"  # of the last process


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


def run(*arguments: object, out: Path = OUTPUT) -> Cost:
    log = WORK / "log"
    with out.open("wb") as stdout, log.open("wb") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, arguments)),
            cwd=WORK,
            stdout=stdout,
            stderr=stderr,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, arguments))}\n{log.read_text()[-3000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_maxrss * unit / 1e6)


def typical(*arguments: object, repeats: int = 3) -> Cost:
    """The median of several runs."""
    costs = [run(*arguments) for _ in range(repeats)]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def answer(*arguments: object) -> Any:
    """What a process prints, as JSON."""
    run(*arguments)
    return json.loads(OUTPUT.read_text("utf-8"))


def peer(name: str) -> tuple[object, ...]:
    return PEER_PYTHON, "-m", f"scripts.bench.peers.run_{name.lower()}"


def probe(*arguments: object) -> Any:
    """A measurement from inside a Python process."""
    return answer(sys.executable, "-m", "scripts.bench.probes", *arguments)


def train(config: Path, name: str, *settings: str) -> tuple[Cost, dict[str, float]]:
    """Train into the folder `name`. Return the cost, and the dev and test scores."""
    overrides = (f"--set={setting}" for setting in (f"output={name}", *settings))
    cost = run(TAGGER, "train", config, "--force", *overrides)
    metrics = json.loads((WORK / name / "metrics.json").read_text("utf-8"))
    return cost, {part: headline(report) for part, report in metrics.items()}


class SeededRuns(NamedTuple):
    """Means over seeds, as cells of a table."""

    dev: str
    test: str  # with each seed's score, if there are several
    seconds: str

    @classmethod
    def of(cls, config: Path, name: str, seeds: int) -> "SeededRuns":
        """Seed 1 runs last, so that its model stays."""
        runs = [train(config, name, f"train.seed={seed}") for seed in range(seeds, 0, -1)][::-1]
        dev, test = ([scores[part] for _, scores in runs] for part in ("dev", "test"))
        each = f" ({', '.join(f'{score:.2f}' for score in test)})" * (seeds > 1)
        return cls(
            f"{statistics.mean(dev):.2f}",
            f"**{statistics.mean(test):.2f}**{each}",
            f"{statistics.mean(cost.seconds for cost, _ in runs):.0f}",
        )


def folder_size(name: str) -> str:
    """In MB."""
    return f"{sum(path.stat().st_size for path in (WORK / name).iterdir()) / 1e6:.0f}"


def peer_score(name: str, gold: Path) -> float:
    predicted = WORK / "predicted.conll"
    run(*peer(name), "tag", gold, name, out=predicted)
    return headline(answer(TAGGER, "score", predicted, "--json"))


def headline(report: dict[str, Any]) -> float:
    return 100 * float(report.get("f1", report["accuracy"]))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)
