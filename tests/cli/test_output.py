"""No command destroys what it did not make, and what it writes is valid."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import conllu
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagger import Tagger, TaggerError, tag_file

GOLD = "Ida\tB-PER\nleft\tO\n\n"
ROW = "1\tIda\tida\tPROPN\tNNP\t_\t0\troot\t_\tNote=x|NER=B-PER\n"
INPUTS = {
    "plain.conll": GOLD,
    "wide.conll": "-DOCSTART- -X- O\n\n# remark\nIda NNP B-PER\nleft VBD O\n\n",
    "late.conll": GOLD * 9000 + "# remark\n" + GOLD,
    "a.conllu": f"# sent_id = s7\n{ROW}\n",
    "again.conllu": "# predicted = NER\n" + ROW.replace("B-PER", "B-OLD|ConfidenceNER=0.1234"),
    "a.csv": "Title,,,\nsentence,token,tag,note\n71,Ida,B-PER,sure\n71,left,O,\n",
    "tokens.jsonl": '{"id": 0.12345678901234567890, "tokens": ["Ida"], "tags": ["B-PER"]}\n',
    "spans.jsonl": '{"text": "Ida left. Per came.", "label": [[0, 3, "PER"]], "where": "home"}\n',
    "prodigy.jsonl": '{"text": "Ida", "spans": [{"start": 0, "end": 3, "label": "X", "kb": 1}]}\n'
    '{"text": "Refused", "spans": [], "answer": "reject"}\n',
    "keys.jsonl": '{"text": "Ida", "tokens": "many", "entities": "mine", "gold_entities": "also", '
    '"predicted": ["spam", "ham"], "confidence": "high"}\n',
    "again.jsonl": '{"tokens": ["Ida"], "predicted": ["B-OLD"], "confidence": [0.1234]}\n',
    "objects.jsonl": '{"tokens": [{"text": "Ida", "lemma": "mine"}]}\n',
    "uneven.jsonl": '{"tokens": ["Ida", "left"], "tags": ["B-PER"]}\n',
    "a.txt": "Ida left Oslo, alas.\n\nPer came.\n",
    "a.tok": "Ida left Oslo\n",
}
TARGETS = [None, "conll", "conllu", "jsonl", "csv", "text", "tokens", "html"]
COMMANDS = [
    *("convert", "convert --scheme iobes", "predict", "predict --confidence"),
    *("predict --least-certain 1", "predict --keep-tags", "eval", "check", "init", "score"),
]
OUR_NAMES = ("tokens", "tags", "0", "3")  # keys that a format does without; offsets become tags


def information(text):
    """Every word and number, with the prefixes of tags left out."""
    words = re.findall(r"[^\W_]+", re.sub(r"\b[BIES]-", "", text))
    return Counter(word for word in words if word not in OUR_NAMES)


@pytest.fixture(autouse=True)
def model(own_directory, monkeypatch, ner_model):
    monkeypatch.setenv("TAGGER_MODEL", str(ner_model))


@settings(max_examples=600, suppress_health_check=list(HealthCheck))
@given(
    name=st.sampled_from(list(INPUTS)),
    command=st.sampled_from(COMMANDS),
    to=st.sampled_from(TARGETS),
    link=st.sampled_from([None, os.symlink]),
)
def test_no_command_leaves_its_input_with_less(run, name, command, to, link):
    Path(name).write_text(INPUTS[name])
    Path("link").unlink(missing_ok=True)
    if link:
        link(name, "link")
    options = ["--to", to] if to and command.startswith(("convert", "predict")) else []
    result = run(*command.split(), name, *options, "-o", "link" if link else name)
    after = Path(name).read_text()
    if result.status:
        assert after == INPUTS[name]
    else:
        assert information(INPUTS[name]) - information(after) == {}
    assert not list(Path().glob(".*.part"))


@pytest.mark.parametrize(
    "name", [name for name in INPUTS if not name.startswith(("again", "a.tok"))]
)
def test_a_prediction_may_be_added_in_place(run, name):
    Path(name).write_text(INPUTS[name])
    expected = run("predict", name).out
    assert run("predict", name, "-o", name).status == 0
    assert Path(name).read_text() == expected


def test_an_input_under_any_name(run, shell, command, ner_model):
    Path("a.conll").write_text(GOLD)
    os.link("a.conll", "hard")
    assert "lose its tags" in run("convert", "a.conll", "--to", "text", "-o", "hard").err
    for line in ("convert --to text -o a.conll < a.conll", "predict a.conll >> a.conll"):
        assert (
            subprocess.run(f"{command[0]} {line}", shell=True, capture_output=True).returncode == 1
        )
    with pytest.raises(TaggerError, match="would replace this input"):
        tag_file(Tagger.load(ner_model), "a.conll", "a.conll", to="html")
    Path("names").write_text("O\nB-PER\n")
    assert run("check", "a.conll", "--labels", "names", "-o", "names").status == 1
    Path("base.yaml").write_text("data: {train: a.conll}")
    Path("c.yaml").write_text("extends: base.yaml")
    assert "would replace" in run("audit", "c.yaml", "-o", "base.yaml").err
    assert (Path("a.conll").read_text(), Path("names").read_text()) == (GOLD, "O\nB-PER\n")


@pytest.mark.parametrize(
    "arguments",
    [
        "convert a.conll --to jsonl -o m/weights.safetensors",
        "check a.conll -o m/vectors.bin",
        "inspect -m m -o link",
        "eval a.conll -m m --html m/metrics.json",
        "export m/words.onnx -m m",
        "export m/model -m m",
    ],
)
def test_no_models_file_is_touched(run, ner_model, arguments):
    shutil.copytree(ner_model, "m")
    Path("a.conll").write_text(GOLD)
    Path("link").symlink_to("m/config.yaml")
    result = run(*arguments.split())
    assert result.status == 1 and "part of a model" in result.err
    files = [{p.name: p.read_bytes() for p in Path(own).iterdir()} for own in ("m", ner_model)]
    assert files[0] == files[1]


def test_export_replaces_only_an_export(run):
    assert [run("export", "ner.onnx").status for _ in range(2)] == [0, 0]
    Path("notes.json").write_text('{"type": "mine"}')
    assert "not an export" in run("export", "notes").err
    assert not Path("notes").exists()


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("b.csv", "sentence,token"),
        ("b.CONLLU", "# sent_id"),
        ("b.html", "<!"),
        ("b.txt", "Ida\t"),
        ("b.out", "Ida\t"),
    ],
)
def test_the_suffix_chooses_the_format(run, name, start):
    Path("a.conll").write_text(GOLD)
    assert run("predict", "a.conll", "-o", name).status == 0
    assert Path(name).read_text().startswith(start)
    assert run("predict", "a.conll", "-o", name, "--to", "jsonl").status == 0
    assert Path(name).read_text().startswith("{")


@pytest.mark.skipif(sys.platform != "linux", reason="needs named pipes and /dev/full")
def test_pipes_loops_and_full_streams(run, command):
    Path("a.conll").write_text(GOLD)
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert run("convert", "a.conll", "--to", "tokens", "-o", "pipe").status == 0
    assert os.read(reader, 99) == b"Ida left\n" and Path("pipe").is_fifo()
    os.close(reader)
    Path("loop").symlink_to("loop")
    Path("c.yaml").write_text("data: {train: a.conll}\nmodel: {type: hmm}")
    for line in (
        *("predict a.conll -o loop", "predict loop", "predict a.conll -m loop", "export loop"),
        *("eval a.conll --html loop", "init a.conll a.conll -o loop", "train loop"),
        *("train c.yaml --set output=loop/run", "--help >/dev/full", "--version >/dev/full"),
    ):
        done = subprocess.run(f"{command[0]} {line}", shell=True, capture_output=True, text=True)
        assert done.returncode == 1 and done.stderr.split("\n")[-2].startswith("error: "), line


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        ("csv", "Word,Tag\nIda,B-PER\n", "\ufeffWord,Tag\nOslo,B-LOC\n"),
        ("csv", "sent,word,tag\n1,Ida,B-PER\n", "sent,word,tag\n2,Oslo,B-LOC\n"),
        ("tsv", "word\ttag\nIda\tB-PER", "word\ttag\nOslo\tB-LOC\n"),
    ],
)
def test_like_tables_become_one(run, suffix, first, second):
    for name, text in (("a", first), ("b", second)):
        Path(f"{name}.{suffix}").write_text(text)
    assert run("predict", f"a.{suffix}", f"b.{suffix}", "-o", f"c.{suffix}").status == 0
    assert Path(f"c.{suffix}").read_text().count("predicted") == 1
    assert run("convert", f"c.{suffix}", "--to", "tokens").out == "Ida\nOslo\n"


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        ("csv", "sent,word,tag\n1,Ida,B-PER\n", "sent,word,tag\n1,Oslo,B-LOC\n"),
        ("csv", "word,tag\nIda,B-PER\n", "word;tag\nOslo;B-LOC\n"),
        ("conll", "Ida B-PER\n", "Oslo NNP B-LOC\n"),
        ("conll", "Ida B-PER NNP\n", "Oslo NNP B-LOC\n"),
    ],
)
def test_other_tables_are_refused(run, suffix, first, second):
    for name, text in (("a", first), ("b", second)):
        Path(f"{name}.{suffix}").write_text(text)
    result = run("predict", f"a.{suffix}", f"b.{suffix}")
    assert result.status == 1 and "cannot be one table" in result.err


def test_sentence_numbers_that_overlap_start_again_after_an_empty_row(run):
    for name, numbers in (("a.csv", "123"), ("b.csv", "23")):
        Path(name).write_text("sent,word,tag\n" + "".join(f"{n},Ida,B-PER\n" for n in numbers))
    assert run("predict", "a.csv", "b.csv", "-o", "c.csv").status == 0
    assert json.loads(run("score", "c.csv", "--json").out)["sentences"] == 5


@pytest.mark.parametrize("name", ["predict", "convert"])
def test_a_csv_file_keeps_its_columns_in_a_tsv_file(run, name):
    Path("a.csv").write_text('sent,word,tag,note\n1,Ida,B-PER,"yes, sure"\n1,left,O,\n')
    assert run(name, "a.csv", "-o", "b.tsv").status == 0
    assert Path("b.tsv").read_text().split("\n")[1].split("\t")[:4] == [
        "1",
        "Ida",
        "B-PER",
        "yes, sure",
    ]
    assert "and not its other columns" in run(name, "a.csv", "-o", "b.jsonl").err


def test_keeping_tags_keeps_rejected_records(run):
    Path("a.jsonl").write_text(INPUTS["prodigy.jsonl"].replace('"X"', '"PER"'))
    assert run("predict", "a.jsonl", "--keep-tags", "-o", "a.jsonl").status == 0
    assert Path("a.jsonl").read_text().count('"predicted"') == 2


def test_a_new_column_hides_none_of_the_users(run):
    Path("a.csv").write_text("token,confidence,predicted\nIda,sure,spam\n")
    (row,) = csv.DictReader(io.StringIO(run("predict", "a.csv", "--confidence").out))
    assert list(row) == ["token", "confidence", "predicted", "confidence_2", "predicted_2"]


def test_conllu_gives_back_the_text(run):
    text = "“Ida left,” he said.Per came  (late)\tto Oslo!"
    Path("a.txt").write_text(text + "\n", "utf-8")
    sentences = conllu.parse(run("predict", "a.txt", "--to", "conllu").out)
    rebuilt = ""
    for sentence in sentences:
        own = ""
        for word in sentence:
            gap = "" if word["misc"].get("SpaceAfter") else word["misc"].get("SpacesAfter", " ")
            own += word["form"] + gap.replace(r"\s", " ").replace(r"\t", "\t")
        assert sentence.metadata["text"] == " ".join(own.split())
        rebuilt += own
    assert rebuilt == text + " " and len(sentences) == 2


def test_conllu_has_only_what_its_fields_allow(run):
    Path("a.tsv").write_text("token\tupos\nIda\tproper noun\n")
    ((word,),) = conllu.parse(run("convert", "a.tsv", "--to", "conllu").out)
    assert (word["upos"], word["misc"]) == ("_", {"Tag": "proper noun"})
    Path("b.conllu").write_text(ROW)
    assert run("predict", "b.conllu").out.endswith("\n\n")


def test_conllu_plus_names_its_columns_and_fills_its_ranges(run):
    head = "# global.columns = ID FORM MY:NE\n"
    Path("a.conllup").write_text(head + "1-2\tIda's\t_\n1\tIda\tB-PER\n2\t's\tO\n\n")
    assert run("predict", "a.conllup", "--confidence", "-o", "b.conllup").status == 0
    (sentence,) = conllu.parse(Path("b.conllup").read_text())
    names = ["id", "form", "my:ne", "tagger:confidence", "tagger:predicted"]
    assert [list(word) for word in sentence] == [names] * 3
    assert run("score", "b.conllup", "--json").out == run("eval", "a.conllup", "--json").out


@pytest.mark.parametrize("line", ["predict", "convert --to jsonl", "predict --least-certain 1"])
def test_json_has_no_constants_of_pythons(run, line):
    Path("a.jsonl").write_text('{"text": "NaN", "a": NaN, "b": -Infinity}\n')
    record = json.loads(run(*line.split(), "a.jsonl").out, parse_constant=pytest.fail)
    assert (record["text"], record["a"], record["b"]) == ("NaN", None, float("-inf"))


def test_each_converted_sentence_has_its_own_text_and_spans(run):
    text = "😀 Ida left.  Per came. "
    Path("a.jsonl").write_text(json.dumps({"text": text, "label": [[3, 6, "X"], [14, 17, "X"]]}))
    records = list(map(json.loads, run("convert", "a.jsonl", "--to", "jsonl").out.splitlines()))
    assert "".join(record["text"] for record in records) == text
    assert [record["label"] for record in records] == [[[3, 6, "X"]], [[0, 3, "X"]]]
