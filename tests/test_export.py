"""The exported graph, run by the example script, against `Tagger`."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from tagger import Tagger

SCRIPT = Path(__file__).parent.parent / "scripts" / "onnx_tagger.py"
ODD = ["“Zürich”", "ＡＢＣ１２", "x" * 200, "\u200bOslo", "東京", "e\u0301", "😀", "<edge>"]


@pytest.fixture(scope="module")
def example():
    specification = importlib.util.spec_from_file_location("onnx_tagger", SCRIPT)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module.OnnxTagger


@pytest.mark.parametrize(
    ("model", "scheme", "is_characters"),
    [
        ("{units: 12}", "iob1", False),
        ("{units: 12}", "bmes", True),
        ("{encoder: none, head: softmax}", "iob2", False),
        ("{type: linear, features: [default, lower, length, is_title@1]}", "iob1", False),
        ("{type: hmm}", "iobes", False),
    ],
)
def test_the_same_tags_at_any_length(run, sample, example, model, scheme, is_characters):
    records = [
        json.loads(x)
        for x in run(
            "convert", sample / "train.conll", "--to", "jsonl", "--scheme", scheme
        ).out.splitlines()
    ]
    for record in records if is_characters else ():
        record["tokens"] = [token[0] for token in record["tokens"]]
    Path("t.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("c.yaml").write_text(
        f"data: {{train: t.jsonl}}\nmodel: {model}\ntrain: {{epochs: 6, lr: 0.02}}"
    )
    assert run("train", "c.yaml").status == run("export", "m.onnx").status == 0
    onnx.checker.check_model("m.onnx", full_check=True)
    random, words = np.random.default_rng(0), [w for r in records for w in r["tokens"]] + ODD * 20
    sentences = [random.choice(words, size).tolist() for size in (*range(1, 40), 2000)]
    sentences += [[word + "ish" for word in ODD], *(record["tokens"] for record in records[:50])]
    expected = [prediction.tags for prediction in Tagger.load("runs/c").tag(sentences)]
    assert list(map(example("m.onnx").tag, sentences)) == expected
    for mark in "\u00ad\u061c\u200b\u200e\u200f\u202a\u202e\u2060\u2066\u2069\ufeff":
        marked = [[mark.join(word) for word in tokens] for tokens in sentences[-50:]]
        assert list(map(example("m.onnx").tag, marked)) == expected[-50:]
    assert len({tag for tags in expected for tag in tags}) > 2


def test_the_script_needs_nothing_of_this_package(run, ner_model):
    assert run("export", "m.onnx", "-m", ner_model, "--scheme", "bilou").status == 0
    code = "import runpy, sys; sys.modules['tagger'] = None\n"
    code += f"runpy.run_path({str(SCRIPT)!r}, None, '__main__')"
    text = "Ingrid Solberg left Lisbon\n\n"
    done = subprocess.run(
        [sys.executable, "-c", code, "m.onnx"], input=text, text=True, capture_output=True
    )
    (expected,) = Tagger.load(ner_model).tag([text.split()], scheme="bilou")
    assert done.stdout == " ".join(expected.tags) + "\n\n", done.stderr


def test_a_graph_is_refused_beside_another_vocabulary(run, ner_model, pos_model, example):
    run("export", "a.onnx", "-m", ner_model)
    run("export", "b/", "-m", pos_model)
    Path("b/model.onnx.json").replace("a.onnx.json")
    with pytest.raises(ValueError, match="not the vocabulary"):
        example("a.onnx")


def test_it_does_not_write_over_the_model(run, ner_model):
    for name in ("words.onnx", "model", "."):
        assert run("export", ner_model / name, "-m", ner_model).status == 1
    assert "cannot be written" in run("export", "no/such/m.onnx", "-m", ner_model).err
