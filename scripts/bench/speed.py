"""Training and tagging beside the peers, as whole processes on the same files."""

import json
import sys
from itertools import count
from pathlib import Path

from scripts.bench import inputs
from scripts.bench.harness import (
    OUTPUT,
    PEER_PYTHON,
    ROOT,
    TAGGER,
    WORK,
    Cost,
    answer,
    peer,
    peer_score,
    probe,
    run,
    table,
    train,
    typical,
)

MODEL = "default"
CORPUS = "conll2003"
PEERS = ("CRFsuite", "spaCy", "Flair")
_ON_ALL_CORES = "Flair"  # the others use one
PEER_SECONDS = 150  # the neural peers would need from a quarter of an hour to several hours


def measure() -> dict[str, str]:
    whole, dev, test = (inputs.two_columns(CORPUS, part, "iobes") for part in inputs.PARTS)
    assert whole and dev and test
    training, scores = _training(whole, dev, test)
    return {"training": training, "tagging": _tagging(scores), "latency": _latency(test)}


def _training(whole: Path, dev: Path, test: Path) -> tuple[str, dict[str, float]]:
    config = inputs.config_of(CORPUS)
    train(inputs.config_of("demo"), MODEL, "train.epochs=1")  # compiles the kernels
    cost, ours = train(config, MODEL)
    history = json.loads((WORK / MODEL / "history.json").read_text())
    epochs = history["epochs"]
    rate = history["tokens"] * len(epochs) / sum(epoch["seconds"] for epoch in epochs)
    scores = {"tagger": ours["test"]}
    rows = [["tagger", f"{cost.seconds:.1f}", f"{ours['test']:.2f}", f"{rate:,.0f}", ""]]
    for name in PEERS:
        cost = run(*peer(name), "train", whole, name, PEER_SECONDS)
        theirs = json.loads(OUTPUT.read_text())
        scores[name] = peer_score(name, test)
        row = [name, f"{cost.seconds:.1f}", f"{scores[name]:.2f}"]
        rows.append(
            row
            + (["", ""] if name == "CRFsuite" else [f"{theirs:,.0f}", f"**{rate / theirs:.1f}×**"])
        )
    goal = peer_score("CRFsuite", dev)
    for passes in count(1):
        cost, short = train(config, "short", f"train.epochs={passes}")
        if short["dev"] >= goal or passes == len(epochs):
            break
    rows.insert(
        1,
        [
            f"tagger, `train.epochs: {passes}`",
            f"{cost.seconds:.1f}",
            f"{short['test']:.2f}",
            "",
            "",
        ],
    )
    return table(["", "seconds", "test F1", "tokens/s", "tagger is faster by"], rows), scores


def _tagging(scores: dict[str, float]) -> str:
    large = inputs.large()
    tokens = inputs.count_tokens(large)
    predict = (TAGGER, "predict", "--model", MODEL)
    costs: dict[str, Cost] = {
        "tagger": typical(*predict, large, repeats=5),
        "tagger, `--threads 1`": typical(*predict, large, "--threads=1"),
    }
    for name in PEERS:
        costs[name] = typical(
            *peer(name), "tag", large, name, repeats=3 if name == "CRFsuite" else 1
        )
    ours, alone, *_ = costs.values()
    rows = [
        [name, f"{cost.seconds:.2f}", f"{tokens / cost.seconds:,.0f}", f"{cost.megabytes:.0f}"]
        + (
            [
                f"**{cost.seconds / ours.seconds:.1f}×**",
                f"{cost.seconds / (ours if name == _ON_ALL_CORES else alone).seconds:.1f}×",
            ]
            if name in PEERS
            else ["", ""]
        )
        for name, cost in costs.items()
    ]
    cost = run(*predict, inputs.tenfold(large))
    rows.insert(
        2,
        [
            "tagger, ten times the input",
            f"{cost.seconds:.2f}",
            f"{10 * tokens / cost.seconds:,.0f}",
            f"{cost.megabytes:.0f}",
            "",
            "",
        ],
    )
    cut_short = f", {PEER_SECONDS} s of training"
    points = {
        n + cut_short * (n in PEERS[1:]): (tokens / costs[n].seconds, f1)
        for n, f1 in scores.items()
    }
    (WORK / "points.json").write_text(json.dumps(points))
    run(PEER_PYTHON, "-m", "scripts.bench.peers.plot", "points.json", ROOT / "docs" / "speed.png")
    return table(
        [
            f"{tokens:,} tokens",
            "seconds",
            "tokens/s",
            "peak MB",
            "tagger is faster by",
            "for each core",
        ],
        rows,
    )


def _latency(test: Path) -> str:
    (WORK / "one.txt").write_text("Ada Moen left Oslo.\n")
    torch = typical(sys.executable, "-c", "import torch", repeats=9).seconds
    rows = []
    for arguments in (["predict", "--model", MODEL, "one.txt"], ["--help"]):
        seconds = typical(TAGGER, *arguments, repeats=9).seconds
        name = "`tagger --help`" if len(arguments) == 1 else "`tagger predict`, one sentence"
        rows.append(
            [
                name,
                f"{1e3 * seconds:.0f}",
                f'`python -c "import torch"`, {1e3 * torch:.0f} ms',
                f"**{seconds / torch:.2f}×**",
            ]
        )
    ours, flair = probe("latency", MODEL, test), answer(*peer("Flair"), "latency", test, "Flair")
    rows.append(
        [
            "one sentence, loaded `Tagger`",
            f"{1e3 * ours:.2f}",
            f"Flair, {1e3 * flair:.1f} ms",
            f"**{ours / flair:.3f}×**",
        ]
    )
    differing = probe("agreement", MODEL, test)
    remark = f"Sentences whose tags differ from torch's in any of these ways: {differing}."
    return f"{table(['', 'ms', 'beside', 'time'], rows)}\n\n{remark}"
