"""Every command and the Python API, on a small input and a large one."""

import sys
from itertools import islice
from pathlib import Path

from scripts.bench import inputs
from scripts.bench.harness import TAGGER, run, table, train, typical
from scripts.bench.peers.protocol import read
from scripts.bench.speed import CORPUS

MODEL = "commands"
_SMALL = 100  # sentences
_SUFFIXES = {"conllu": "conllu", "jsonl": "jsonl", "csv": "csv", "tokens": "tok", "text": "txt"}


def measure() -> dict[str, str]:
    train(inputs.config_of(CORPUS), MODEL, "train.epochs=3")  # as fast to run as a finished one
    large = inputs.large()
    small = inputs.write("small.conll", islice(read(str(large)), _SMALL))
    by_size = [_time_all(path) for path in (small, large)]
    columns = next(iter(by_size[1].values()))
    rows = [
        [name, f"{by_size[0][name]:.2f}", f"{seconds:.2f}", f"{columns / seconds:.2f}×"]
        for name, seconds in by_size[1].items()
    ]
    sizes = [f"{inputs.count_tokens(path):,} tokens, s" for path in (small, large)]
    return {"commands": table(["", *sizes, "rate against columns"], rows)}


def _time_all(path: Path) -> dict[str, float]:
    def named(suffix: str) -> Path:
        return path.with_suffix(f".{suffix}")

    predict = (TAGGER, "predict", "--model", MODEL)
    # The corpora's own tags are of five kinds, so the model's stand in as one kind of gold.
    run(*predict, path, out=named("both.conll"))
    gold = inputs.write(
        named("gold.conll").name,
        ([[r[0], r[2]] for r in rows] for rows in read(str(named("both.conll")))),
    )
    run(*predict, gold, out=named("both.conll"))
    jobs: dict[str, tuple[object, ...]] = {"`predict`, conll": (*predict, path)}
    for name, suffix in _SUFFIXES.items():
        run(TAGGER, "convert", gold, "--to", name, out=named(suffix))
        jobs[f"`predict`, {name}"] = (*predict, named(suffix), "--from", name)
    python = (sys.executable, "-m", "scripts.bench.probes")
    jobs |= {
        "`Tagger.tag`": (*python, "tag", MODEL, named("tok")),
        "`Tagger.tag_text`": (*python, "tag_text", MODEL, named("txt")),
        "`predict --confidence`": (*predict, path, "--confidence"),
        "`predict --decode posterior`": (*predict, path, "--decode=posterior"),
        "`predict --n-best 3`": (*predict, path, "--n-best=3", "--to=jsonl"),
        "`predict --least-certain 100`": (*predict, path, "--least-certain=100"),
        "`predict --to html`": (*predict, path, "--to=html"),
        "`eval`": (TAGGER, "eval", "--model", MODEL, gold),
        "`score`": (TAGGER, "score", named("both.conll")),
        "`compare`, two files": (TAGGER, "compare", *[named("both.conll")] * 2, "--gold", gold),
        "`check`": (TAGGER, "check", gold),
        "`convert --to jsonl`": (TAGGER, "convert", gold, "--to", "jsonl"),
        "`convert --scheme iobes`": (TAGGER, "convert", gold, "--scheme", "iobes"),
        "`init`": (TAGGER, "init", gold),
        "`inspect`": (TAGGER, "inspect", "--model", MODEL),
        "`export`": (TAGGER, "export", "exported.onnx", "--model", MODEL),
    }
    return {name: typical(*job).seconds for name, job in jobs.items()}
