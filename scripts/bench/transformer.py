"""Fine-tuned transformers: scores, training time, and tagging beside the library's pipeline."""

import sys
from itertools import islice

import yaml

from scripts.bench import inputs
from scripts.bench.harness import CORPORA, TAGGER, WORK, folder_size, run, table, train
from scripts.bench.speed import CORPUS

TEACHER = f"{CORPUS}-transformer"
_LINES = 15_000
_BATCH_SIZES = (1, 8)  # the pipeline's default, and a batch


def measure() -> dict[str, str]:
    rows = []
    for name in (TEACHER, "wnut17-transformer"):
        cost, scores = train(inputs.config_of(name), name)
        figures = f"{scores['dev']:.2f}", f"**{scores['test']:.2f}**", f"{cost.seconds / 60:.0f}"
        rows.append([name, *figures, f"{cost.megabytes:,.0f}", folder_size(name)])
        print(*rows[-1], sep="  ", flush=True)
    header = ["config", "dev", "test", "training, minutes", "peak MB", "folder, MB"]
    return {"transformer": table(header, rows), "pipeline": _speed()}


def _speed() -> str:
    with (CORPORA / CORPUS / "eng.train").open("rb") as file:
        (WORK / "documents.conll").write_bytes(b"".join(islice(file, _LINES)))
    plain = inputs.as_two_columns(WORK / "documents.conll", "sentences.conll")
    tokens = inputs.count_tokens(plain)
    encoder = yaml.safe_load(inputs.config_of(TEACHER).read_bytes())["model"]["pretrained"]
    ours = run(TAGGER, "predict", "--model", TEACHER, "documents.conll").seconds
    rows = [["tagger", f"{ours:.1f}", f"{tokens / ours:.0f}", ""]]
    for size in _BATCH_SIZES:
        peer = sys.executable, "-m", "scripts.bench.peers.run_pipeline"
        theirs = run(*peer, plain, encoder, size).seconds
        figures = f"{theirs:.1f}", f"{tokens / theirs:.0f}", f"**{theirs / ours:.1f}×**"
        rows.append([f"pipeline, `batch_size={size}`", *figures])
    return table([f"{tokens:,} tokens", "seconds", "tokens/s", "tagger is faster by"], rows)
