"""Held-out data is of whole documents, and a run can be found and trained again."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tagger.config import load_config
from tagger.formats import read_labelled
from tagger.training import loading
from tagger.training.holding_out import folds_of, hold_out
from tagger.training.loading import load_corpus

DOCUMENTS = [[(f"Name{d}", f"did{s}") for s in range(2 + d % 5)] for d in range(40)]


def as_columns(mark):
    return "".join(
        mark * bool(d) + "".join(f"{name}\tB-PER\n{verb}\tO\n\n" for name, verb in document)
        for d, document in enumerate(DOCUMENTS)
    )


FILES = {
    "a.conll": as_columns("-DOCSTART-\tO\n\n"),
    "b.conll": as_columns("# newdoc\n"),
    "a.csv": "review,sentence,token,tag\n"
    + "".join(
        f"r{d},{s},{name},B-PER\nr{d},{s},{verb},O\n"
        for d, document in enumerate(DOCUMENTS)
        for s, (name, verb) in enumerate(document)
    ),
    "shuffled.jsonl": "\n".join(
        json.dumps({"doc_id": name, "tokens": [name, verb], "tags": ["B-PER", "O"]})
        for name, verb in sorted((s for d in DOCUMENTS for s in d), key=lambda s: s[1])
    ),
    "texts.jsonl": "\n".join(
        json.dumps({"text": f"{d[0][0]} left. " * len(d), "label": [[0, len(d[0][0]), "PER"]]})
        for d in DOCUMENTS
    ),
}


def config_for(name, text):
    Path(name).write_text(text)
    Path("c.yaml").write_text(f"data: {{train: {name}}}\nmodel: {{type: linear}}\noutput: run")
    return load_config(Path("c.yaml"))


@pytest.mark.parametrize("name", FILES)
def test_no_document_is_on_both_sides(run, name):
    corpus = load_corpus(config_for(name, FILES[name]))
    train, dev = ({s.tokens[0] for s in part} for part in (corpus.train, corpus.dev))
    assert train.isdisjoint(dev) and 16 <= len(corpus.dev) <= 22
    everything = corpus.train + corpus.dev
    folds = folds_of(everything, 5, seed=1)
    assert len({(s.tokens[0], fold) for s, fold in zip(everything, folds, strict=True)}) == 40
    assert set(folds) == set(range(5))
    assert run("train", "c.yaml").status == 0
    assert json.loads(run("eval", "--json").out)["sentences"] == len(corpus.dev)


def test_one_document_is_cut_by_the_sentence():
    notes = []
    corpus = load_corpus(config_for("a.conll", "-DOCSTART-\tO\n\n" + as_columns("")), notes.append)
    assert len(corpus.dev) == 16 and "share their documents" in notes[-1]


def test_a_dev_set_that_was_drawn_by_the_sentence_is_found_again(run, monkeypatch):
    config_for("a.conll", FILES["a.conll"])
    with monkeypatch.context() as patch:
        patch.setattr(loading, "hold_out", lambda *given: hold_out(*given, by_document=False))
        assert run("train", "c.yaml").status == 0
    metrics = json.loads(Path("run/metrics.json").read_text())
    assert json.loads(run("eval", "--json").out) == metrics["dev"]
    assert metrics["dev"]["sentences"] == 16
    assert run("train", "c.yaml", "--set=train.init_from=run", "--set=output=next").status == 0
    then, now = (json.loads(Path(name, "history.json").read_text()) for name in ("run", "next"))
    assert now["dev_sha256"] == then["dev_sha256"]


def test_the_dev_set_of_a_run_that_misread_its_spans_is_found_and_read_rightly(run, monkeypatch):
    spans = [{"start": 3, "end": 6, "label": "PER"}, {"start": 12, "end": 16, "label": "LOC"}]
    spans[1]["answer"] = "reject"
    records = (
        {"text": f"😀 Ida left Oslo at {n}", "spans": spans, "_view_id": "ner_manual"}
        for n in range(40)
    )
    config_for("a.jsonl", "\n".join(map(json.dumps, records)))

    def as_the_first_release(path, request):
        options = replace(request.options, offsets="characters")
        return read_labelled(path, replace(request, options=options, ignores_span_answers=True))

    with monkeypatch.context() as patch:
        patch.setattr(loading, "read_labelled", as_the_first_release)
        assert run("train", "c.yaml").status == 0
    report = json.loads(run("eval", "--json").out)
    assert report["sentences"] == 4 and report["per_label"]["PER"]["support"] == 4
    assert report["per_label"].get("LOC", {}).get("support", 0) == 0


def test_a_run_remembers_which_of_two_gold_columns_it_took(run):
    config_for("a.conll", "Oslo\tB-LOC\tO\nof\tI-LOC\tO\nNorway\tI-LOC\tB-LOC\n\n" * 20)
    assert run("train", "c.yaml", "--set=data.tag_column=3").status == 0
    saved = Path("run/config.yaml")
    saved.write_text(saved.read_text().replace("  tag_column: 3\n", ""))  # as the first release did
    assert "tags in column 3" in run("train", saved).err
    assert "tags in column 3" in run("train", "c.yaml", "--set=train.init_from=run", "--force").err


def test_files_with_different_labels(run):
    Path("b.conll").write_text("A\tO\nlynx\tB-ANIMAL\n\n" * 20)
    config_for("a.conll", FILES["a.conll"])
    assert (
        run(
            "train", "c.yaml", "--set=data.train=[b.conll, a.conll]", "--set=data.dev=a.conll"
        ).status
        == 0
    )
    assert json.loads(run("inspect", "--json").out)["labels"] == ["ANIMAL", "PER"]
    Path("pos.conll").write_text("A\tDET\nlynx\tNOUN\n")
    assert (
        "unrelated"
        in run("train", "c.yaml", "--force", "--set=data.train=[a.conll, pos.conll]").err
    )


def test_a_saved_config_trains_the_same_model_into_a_new_folder(run, ner_model):
    shutil.copytree(ner_model, "copy")
    with Path("copy/config.yaml").open("a") as config:
        config.write("output: other\n")  # as the first release saved it
    result = run("train", "copy/config.yaml")
    assert result.status == 0 and "no effect" not in result.err and not Path("other").exists()
    for name in ("weights.safetensors", "config.yaml", "training_hashes.safetensors"):
        assert Path("runs/copy", name).read_bytes() == (ner_model / name).read_bytes()


@pytest.mark.parametrize(
    "line", ["eval --errors --json", "inspect --json", "inspect", "eval --html /dev/stdout"]
)
def test_a_report_holds_no_absolute_path(shell, ner_model, sample, line):
    shutil.copytree(ner_model, "m")
    result = shell(*line.split(), "-m", "m")
    assert result.status == 0 and "test.conll" in result.out
    assert str(sample) not in result.out.replace(f"..{sample}", "")
