"""The feature CRF beside CRFsuite, and Baum-Welch beside hmmlearn."""

import json
from statistics import mean

from scripts.bench import inputs
from scripts.bench.harness import TAGGER, WORK, peer, peer_score, probe, run, table, train, typical
from scripts.bench.speed import CORPUS

_STATES = 17
_ITERATIONS = 50  # ours; the later ones meet ever smaller probabilities
_PEER_ITERATIONS = 5


def measure() -> dict[str, str]:
    for kind in ("linear", "hmm"):  # compiles the kernels
        train(inputs.config_of("demo"), "classical", f"model.type={kind}")
    return {"crfsuite": _crfsuite(), "hmmlearn": _hmmlearn()}


def _crfsuite() -> str:
    whole, test = (inputs.two_columns(CORPUS, part, "iobes") for part in ("train", "test"))
    assert whole and test
    large = inputs.large()
    cost, scores = train(inputs.config_of("crfsuite-features"), "classical")
    ours = [cost.seconds, typical(TAGGER, "predict", "--model", "classical", large).seconds]
    theirs = [
        run(*peer("CRFsuite"), "train", whole, "CRFsuite", 0).seconds,
        typical(*peer("CRFsuite"), "tag", large, "CRFsuite").seconds,
    ]
    rows = [
        ["tagger", f"{scores['test']:.2f}", *(f"{seconds:.2f}" for seconds in ours)],
        ["CRFsuite", f"{peer_score('CRFsuite', test):.2f}", *(f"{s:.2f}" for s in theirs)],
        [
            "tagger is faster by",
            "",
            *(f"**{b / a:.1f}×**" for a, b in zip(ours, theirs, strict=True)),
        ],
    ]
    return table(["", "test F1", "training, s", "tagging the large input, s"], rows)


def _hmmlearn() -> str:
    settings = ["model.type=hmm", f"model.states={_STATES}", f"train.epochs={_ITERATIONS}"]
    _, scores = train(inputs.config_of("ewt"), "classical", *settings, "train.tolerance=0")
    epochs = json.loads((WORK / "classical" / "history.json").read_text())["epochs"]
    ours = mean(epoch["seconds"] for epoch in epochs[1:])
    theirs = probe("hmmlearn_steps", inputs.two_columns("ewt", "train"), _STATES, _PEER_ITERATIONS)
    rows = [["tagger", f"{ours:.3f}", ""]]
    rows += [[f"hmmlearn, `{n}`", f"{s:.3f}", f"**{s / ours:.1f}×**"] for n, s in theirs.items()]
    remark = (
        f"After {_ITERATIONS} iterations the many-to-one accuracy on test is {scores['test']:.1f}."
    )
    return f"{table(['', 'seconds an iteration', 'tagger is faster by'], rows)}\n\n{remark}"
