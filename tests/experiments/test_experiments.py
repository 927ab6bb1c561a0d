"""Sweeps, `compare`, `audit` and the least certain sentences, through the commands."""

import hashlib
import json
import shutil
import statistics
from pathlib import Path

import pytest

from tagger import Tagger


@pytest.fixture
def config(sample):
    shutil.copytree(sample, "d")
    Path("c.yaml").write_text(
        "data: {train: d/train.conll, test: d/test.conll}\nmodel: {type: hmm}\n"
        "train: {seeds: 2}\nsweep:\n  model.smoothing: [500, 0.1]\n"
    )
    return "c.yaml"


def read(path):
    return json.loads(Path(path).read_text())


def test_a_sweep_is_ranked_on_dev_and_skips_what_is_finished(run, config):
    first = run("train", config)
    runs = [f"runs/c/smoothing=0.1_seed={seed}" for seed in (1, 2)]
    dev = [100 * read(f"{folder}/metrics.json")["dev"]["f1"] for folder in runs]
    best_row = first.out.split("\n")[1]
    assert best_row.startswith("0.1 ")
    assert f"{statistics.mean(dev):.2f} ± {statistics.stdev(dev):.2f}" in best_row
    assert runs[dev.index(max(dev))] in run("inspect").err
    shutil.rmtree(runs[1])
    again = run("train", config)
    assert (again.out, again.err.count("is finished")) == (first.out, 3)
    assert "this is a sweep" in run("eval", "-m", "runs/c").err


def test_changed_data_is_never_taken_for_finished(run, config):
    assert run("train", config, "--set", "output=s").status == run("train", config).status == 0
    origin = read("s/smoothing=500_seed=1/provenance.json")
    path = Path("d/train.conll").absolute()
    assert origin["sha256"][str(path)] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert {"python", "numpy", "tagger"} <= origin["versions"].keys()
    path.write_text(path.read_text("utf-8") + "\nZork\tB-PER\n", "utf-8")
    assert "other settings or data" in run("train", config, "--set", "output=s").err
    assert "runs/c-2" in run("train", config).err
    assert "is finished" not in run("train", config, "--set", "output=s", "--force").err


def test_another_grid_finds_the_runs_that_it_shares(run, config):
    run("train", config)
    narrower = run("train", config, "--set", "model.smoothing=0.1")
    wider = run("train", config, "--set", "sweep.train.restarts=[1, 2]")
    assert (narrower.err.count("is finished"), wider.err.count("is finished")) == (2, 4)
    group = ",".join(f"runs/c/smoothing=500_seed={seed}" for seed in (1, 2))
    assert "2 runs" in run("compare", group, "runs/c/smoothing=0.1_seed=1").out


def test_no_report_replaces_the_models_own_data(run, config):
    run("train", config)
    before = Path("d/test.conll").read_bytes()
    for command in (["eval", "-o"], ["eval", "--html"], ["compare", "runs/c", "-o"]):
        assert "would replace" in run(*command, "d/test.conll").err
    assert "would replace" in run("eval", "--html", "d/dev.conll").err
    Path("d/test.conll").write_bytes(before + b"\nx\tO\n")
    assert "d/test.conll has changed since" in run("eval").err


def test_one_value_takes_a_key_out_of_the_sweep(run, config):
    run("train", config, "--set", "train.seed=7", "--set", "model.smoothing=1")
    assert Path("runs/c/model.json").exists()
    assert "not by a sweep" in run("train", config, "--set", "output=runs/c", "--force").err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("  model.unit: [1, 2]", 'c.yaml:3: unknown key "model.unit". Did you mean "model.units"?'),
        ("  model:\n    units: [8, x]", 'c.yaml:4: model.units cannot be "x"'),
        ("  model.units: 8", "c.yaml:3: sweep.model.units takes a list"),
        ("  train.seed: [1, 1]", "has a value twice"),
        ("  train.seed: [1, 01]", "a seed is there twice"),
        ("  - model.units", "a sweep has indented lines"),
    ],
)
def test_a_faulty_sweep_stops_before_any_run(run, sample, lines, message):
    Path("c.yaml").write_text(f"data: {{train: {sample / 'train.conll'}}}\nsweep:\n{lines}\n")
    assert message in run("train", "c.yaml").err and not Path("runs").exists()


def test_compare_runs_groups_and_files(run, config, ner_model):
    run("train", config)
    run("predict", "d/test.conll", "-m", ner_model, "-o", "p.conll")
    names = (ner_model, "p.conll", "runs/c")
    report = json.loads(run("compare", *names, "--gold", "d/test.conll", "--json").out)
    neural, file, smooth, flat = report["systems"]
    assert neural["mean"] == file["mean"] == read(ner_model / "metrics.json")["test"]["f1"]
    assert file["difference"] == {"value": 0, "low": 0, "high": 0, "p_value": 1}
    assert (len(smooth["members"]), smooth["config"]["train.seed"]) == (2, [1, 2])
    assert flat["difference"]["value"] == pytest.approx(flat["mean"] - neural["mean"])
    own = json.loads(run("compare", "runs/c", "--json").out)["systems"]
    assert own[0]["config"] == {"model.smoothing": 0.1} and own[1]["difference"]["p_value"] < 0.01
    assert own[0]["per_label"] == smooth["per_label"]
    assert "significant" in run("compare", "runs/c").out


def test_compare_refuses_runs_with_different_gold(run, config):
    run("train", config, "--set", "data.test=null")
    assert run("compare", "runs/c").status == 0  # the seeds of a sweep share their dev set
    run(
        "train",
        config,
        *(f"--set={s}" for s in ("data.test=", "train.seed=5", "model.smoothing=1")),
    )
    assert "cannot be compared" in run("compare", "runs/c", "runs/c-2").err
    assert "give --gold" in run("compare", "d/test.conll", "d/dev.conll").err


@pytest.mark.parametrize("has_spans", [True, False])
def test_the_audit_finds_the_planted_labels_first(run, has_spans):
    person, rest, place, out = (
        ("B-PER", "I-PER", "B-LOC", "O") if has_spans else ("N", "N", "P", "V")
    )
    sentences = [
        [("Ada", person), ("Moen", rest), ("left", out), (f"Oslo{n % 7}", place)] for n in range(90)
    ]
    sentences[10][3] = ("Oslo3", person)
    sentences[50][2] = ("left", place)
    sentences[70][0] = ("Ada", "?")
    Path("t.conll").write_text(
        "".join("".join(f"{w}\t{t}\n" for w, t in s) + "\n" for s in sentences)
    )
    Path("c.yaml").write_text("data: {train: t.conll, unknown_tag: '?'}\nmodel: {type: linear}")
    found = json.loads(run("audit", "c.yaml", "--json").out)["suspects"]
    assert sorted((s["where"], s["given"], s["proposed"]) for s in found) == [
        ("t.conll:253", [place], [out]),
        ("t.conll:54", [person], [place]),
    ]
    assert run("audit", "c.yaml", "--top", "1").out.startswith(found[0]["where"])
    assert not Path("runs").exists()


def test_the_least_certain_sentences_come_first_and_once(run, ner_model, sample):
    path = sample / "dev.conll"
    result = run("predict", path, path, "-m", ner_model, "--least-certain", "5")
    records = [json.loads(line) for line in result.out.splitlines()]
    everything = [
        json.loads(x)["tokens"] for x in run("convert", path, "--to", "jsonl").out.splitlines()
    ]
    chances = sorted(
        p.n_best[0].probability for p in Tagger.load(ner_model).tag(everything, n_best=1)
    )
    assert [record["probability"] for record in records] == pytest.approx(chances[:5])
    line = int(records[0]["where"].rpartition(":")[2])
    assert path.read_text("utf-8").split("\n")[line - 1].split("\t")[0] == records[0]["tokens"][0]
    Path("a.jsonl").write_text('{"id": 7, "text": "Zorg left. Blarg came."}\n')
    record = json.loads(run("predict", "a.jsonl", "-m", ner_model, "--least-certain", "1").out)
    assert (record["id"], record["text"]) == (7, "Zorg left. Blarg came.")
    shutil.copy(path, "in.conll")
    assert (
        run("predict", "in.conll", "-m", ner_model, "--least-certain", "5", "-o", "in.conll").status
        == 1
    )
