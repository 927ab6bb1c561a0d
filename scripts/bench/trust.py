"""Calibration, partial labels, the audit, and the significance test."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from scripts.bench import inputs
from scripts.bench.harness import TAGGER, WORK, answer, peer, run, table, train
from scripts.bench.peers.protocol import Rows, read
from scripts.bench.speed import CORPUS
from tagger.schemes import Scheme

_CALIBRATED = (CORPUS, "ncbi-disease", "resume")
_CHANGED = 0.03


def measure() -> dict[str, str]:
    rows, scores = [], {}
    for corpus in _CALIBRATED:
        scores[corpus] = train(inputs.config_of(corpus), corpus)[1]["test"]
        rows.append([f"calibration error, {corpus}", f"{_calibration(corpus)[0]:.3f}"])
    if (WORK / f"{CORPUS}-vectors").exists():
        error, surer = _calibration(f"{CORPUS}-vectors")
        rows.append([f"calibration error, {CORPUS} with vectors", f"{error:.3f}"])
        rows.append(["precision of its more confident half of the entities", f"{100 * surer:.2f}"])
    whole, test = (inputs.two_columns(CORPUS, part) for part in ("train", "test"))
    assert whole and test
    config, draw = inputs.config_of(CORPUS), random.Random(1).random
    half = ([[w, "?" if draw() < 0.5 else tag] for w, tag in rows] for rows in read(str(whole)))
    _, partial = train(config, "partial", f"data.train={inputs.write('half.conll', half)}")
    rows.append(
        [f"{CORPUS} F1: all tags, half of them", f"{scores[CORPUS]:.2f}, {partial['test']:.2f}"]
    )
    rows += [*_audit(whole), *_compare(test)]
    return {"trust": table(["measure", "figure"], rows)}


def _calibration(model: str) -> tuple[float, float]:
    found = answer(TAGGER, "eval", "--model", model, "--confidence", "--json")["calibration"]
    return found["expected_calibration_error"], found["precision_of_surer_half"]


def _audit(whole: Path) -> Iterator[list[str]]:
    generator, scheme, changed = random.Random(1), Scheme("iob2"), set()
    sentences = list(read(str(whole)))
    labels = sorted({tag[2:] for rows in sentences for _, tag in rows} - {""})

    def noisy() -> Iterator[Rows]:
        line = 1
        for rows in sentences:
            spans = scheme.spans([tag for _, tag in rows])
            for index, span in enumerate(spans):
                if generator.random() < _CHANGED:
                    other = generator.choice([label for label in labels if label != span.label])
                    spans[index] = span._replace(label=other)
                    changed.add(line + span.start)
            yield [[r[0], t] for r, t in zip(rows, scheme.tags(spans, len(rows)), strict=True)]
            line += len(rows) + 1

    (WORK / "noisy.yaml").write_text(f"data: {{train: {inputs.write('noisy.conll', noisy())}}}")
    for kind in ("neural", "linear"):
        run(
            TAGGER,
            "audit",
            "noisy.yaml",
            "--json",
            f"--set=model.type={kind}",
            out=WORK / f"audit.{kind}.json",
        )
        suspects = json.loads((WORK / f"audit.{kind}.json").read_text("utf-8"))["suspects"]
        starts = [(int(s["where"].rpartition(":")[2]), len(s["tokens"])) for s in suspects]
        hits = sum(not changed.isdisjoint(range(a, a + n)) for a, n in starts[: len(changed)])
        name = f"audit with a {kind} model: changed labels among the first {len(changed)}"
        yield [name, f"{hits / len(changed):.1%}"]


def _compare(test: Path) -> Iterator[list[str]]:
    for kind in ("hmm", "linear"):
        train(inputs.config_of(CORPUS), kind, f"model.type={kind}")
        run(TAGGER, "predict", test, "--model", kind, out=WORK / f"{kind}.conll")
    command = (TAGGER, "compare", "hmm.conll", "linear.conll", "--gold", test, "--json")
    found = answer(*command)["systems"][1]["difference"]
    yield [
        "the feature CRF against the HMM",
        f"{100 * found['value']:+.2f}, p = {found['p_value']:.4f}",
    ]
    if (WORK / "Flair").exists():
        ours, theirs = (run(*c).seconds for c in (command, (*peer("Flair"), "tag", test, "Flair")))
        yield ["that `compare`, and Flair tagging the same file", f"{ours:.1f} s, {theirs:.1f} s"]
