"""Every type of model through the same commands."""

import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tagger import Tagger

DEMO = Path(__file__).parents[2] / "configs" / "demo.yaml"


@pytest.fixture(scope="module", params=["hmm", "linear", "neural"])
def model(request, tmp_path_factory, shell):
    if request.param == "neural":
        return request.getfixturevalue("ner_model")
    folder = tmp_path_factory.mktemp("run")
    result = shell("train", DEMO, f"--set=model.type={request.param}", "--set=output=m", cwd=folder)
    assert result.status == 0, result.err
    return folder / "m"


@pytest.mark.parametrize("flags", [[], ["--decode", "posterior"], ["--min-confidence", "0.4"]])
@pytest.mark.parametrize("to", ["conll", "conllu", "csv", "jsonl"])
def test_predict_with_confidence_scores_as_eval_does(run, model, sample, flags, to):
    Path(f"gold.{to}").write_text(run("convert", sample / "test.conll", "--to", to).out)
    expected = json.loads(run("eval", "-m", model, "--json", *flags).out)
    assert expected["f1"] > 0.1
    for source in (f"gold.{to}", sample / "test.conll"):
        run("predict", source, "-m", model, "--confidence", "--to", to, "-o", f"out.{to}", *flags)
        assert json.loads(run("score", f"out.{to}", "--json").out) == expected


def test_confidence_stands_before_the_tag_in_each_format(run, ner_model):
    (found,) = Tagger.load(ner_model).tag([["Ada", "Zork"]], confidence=True)
    first = [f"{found.confidence[0]:.4f}", found.tags[0]]
    Path("a.conll").write_text("-DOCSTART- x\n\nAda x\nZork x\n")
    Path("a.csv").write_text("sentence,token\n1,Ada\n1,Zork\n")
    columns, sheet, treebank = (
        run("predict", "-m", ner_model, "--confidence", *arguments).out
        for arguments in (["a.conll"], ["a.csv"], ["a.csv", "--to", "conllu"])
    )
    assert columns.split("\n")[:3] == ["-DOCSTART- x _ O", "", " ".join(["Ada", "x", *first])]
    assert list(csv.reader(io.StringIO(sheet)))[:2] == [
        ["sentence", "token", "confidence", "predicted"],
        ["1", "Ada", *first],
    ]
    assert f"ConfidenceNER={first[0]}" in treebank


@pytest.mark.parametrize("to", ["conllu", "jsonl"])
def test_a_new_prediction_drops_the_figures_of_the_old(run, ner_model, sample, to):
    arguments = ("-m", ner_model, "--to", to)
    run("predict", sample / "dev.conll", *arguments, "--confidence", "-o", f"out.{to}")
    assert "onfidence" in Path(f"out.{to}").read_text()
    assert "onfidence" not in (again := run("predict", f"out.{to}", *arguments)).out and again.out


def test_a_users_own_confidence_key_stays(run, ner_model):
    Path("a.jsonl").write_text('{"tokens": ["Ada"], "confidence": "high"}\n')
    for flags in ([], [], ["--confidence"]):
        run("predict", "a.jsonl", "-m", ner_model, "-o", "a.jsonl", *flags)
        assert '"high"' in Path("a.jsonl").read_text()


def test_n_best_needs_json_lines(run, ner_model, sample):
    arguments = ("predict", sample / "dev.conll", "-m", ner_model, "--n-best", "3")
    assert "Add --to jsonl" in run(*arguments).err
    record = json.loads(run(*arguments, "--to", "jsonl").out.split("\n")[0])
    assert len(record["n_best"]) == 3 and record["n_best"][0]["predicted"] == record["predicted"]


def test_inspect(run, model):
    facts, text = (
        json.loads(run("inspect", "-m", model, "--json").out),
        run("inspect", "-m", model).out,
    )
    assert facts["metrics"] == json.loads((model / "metrics.json").read_text())
    assert facts["labels"] == ["LOC", "ORG", "PER"] and "I-PER" in facts["tags"]
    table = facts["transitions"]
    assert table["pairs"][table["tags"].index("O")][table["tags"].index("I-PER")] in (None, 0)
    assert f"F1 {100 * facts['metrics']['test']['f1']:.2f}" in text
    assert ("likeliest words" in text, "strongest features" in text) == (
        facts["type"] == "hmm",
        facts["type"] == "linear",
    )


@pytest.mark.parametrize("kind", ["hmm", "linear"])
def test_the_classical_models_never_import_torch(kind):
    code = (
        "import sys; from tagger.cli import app\n"
        "app(sys.argv[1:], standalone_mode=False); assert 'torch' not in sys.modules"
    )
    arguments = ["train", DEMO, f"--set=model.type={kind}", "--set=model.units=9"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert f"model.units has no effect on a model of type {kind}" in done.stderr


def test_force_leaves_no_file_of_another_type(run, ner_model):
    shutil.copytree(ner_model, "m")
    assert run("train", DEMO, "--set=model.type=hmm", "--set=output=m", "--force").status == 0
    assert not Path("m/words.onnx").exists()
