"""Columns, gazetteers and context."""

import json
import random
from pathlib import Path

import pytest

from tagger import Tagger
from tagger.features.marks import Marker
from tagger.formats import Request, Want, read_labelled, source
from tagger.sentence import Sentence

_ROW = "{}\t{}\t_\tX\t_\t_\t_\t_\t_\t_\n"


def test_the_longest_entry_wins():
    entries = {"new york": "", "new york city hall": "", "york": "", "oslo": "LOC", "a b c": ""}
    tokens = ["New", "York", "City", "OSLO", "a", "b", "c", "a", "b"]
    ((marks,),) = Marker(gazetteers=[entries]).marks([Sentence(tokens)])
    assert marks == ["B ", "E ", "", "S LOC", "B ", "I ", "E ", "", ""]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conll", "-DOCSTART- O\n\na O\n\nb O\n\nc O\n\nd O\n\n-DOCSTART- O\n\ne O\n\nf O\n"),
        (
            "a.conllu",
            "\n".join("# newdoc id = 1\n" * (w in "ae") + _ROW.format(1, w) for w in "abcdef"),
        ),
        (
            "a.csv",
            "doc_id,sentence,token,tag\n1,1,a,O\n,2,b,O\n1,3,c,O\n1,4,d,O\n2,1,e,O\n2,2,f,O\n",
        ),
        (
            "a.jsonl",
            "\n".join(json.dumps({"doc": w > "d", "tokens": [w], "tags": ["O"]}) for w in "abcdef"),
        ),
    ],
)
@pytest.mark.parametrize("chunk", [7, 2**17])
def test_context_is_bounded_and_ends_with_the_document(name, text, chunk, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", chunk)
    Path(name).write_text(text)
    _, sentences = read_labelled(name, Request(Want.GOLD, context=2))
    assert ["".join(w for (w,) in s.context) for s in sentences] == ["", "a", "ab", "bc", "", "e"]


@pytest.fixture
def names():
    """Two kinds of names that their spelling does not tell apart. The last 40 are for testing."""
    draw = random.Random(0)
    return [("".join(draw.choices("abcdefg", k=7)).title(), draw.choice("XY")) for _ in range(240)]


def train(run, blocks, model):
    for part, own in (("train", blocks[:200]), ("test", blocks[200:])):
        Path(f"{part}.conll").write_text("".join(own))
    Path("c.yaml").write_text(
        f"data: {{train: train.conll, test: test.conll}}\nmodel: {{units: 8, {model}}}\n"
        "train: {epochs: 20, patience: 20, lr: 0.01, dropout: 0.1}\noutput: m"
    )
    result = run("train", "c.yaml")
    assert result.status == 0, result.err
    assert json.loads(run("eval", "--json").out)["f1"] > 0.9
    return Tagger.load("m")


def test_a_column_is_learned_from_and_then_needed(run, names):
    tagger = train(run, [f"by IN O\n{n} N{kind} B-{kind}\n\n" for n, kind in names], "columns: 2")
    assert tagger.tag([["by", "Zed"]], columns={2: [["IN", "NY"]]})[0].tags == ["O", "B-Y"]
    Path("two.conll").write_text("by O\nZed B-X\n")
    assert 'the model reads the column "2"' in run("predict", "two.conll").err


def test_a_gazetteer_is_learned_from_and_kept_in_the_model(run, names):
    Path("g.txt").write_text("".join(f"{n.upper()}\t{kind}\r\n" for n, kind in names))
    train(run, [f"by O\n{name} B-{kind}\n\n" for name, kind in names], "gazetteers: g.txt")
    Path("g.txt").unlink()
    assert json.loads(run("eval", "--json").out)["f1"] > 0.9


@pytest.mark.parametrize(
    ("name", "text", "matches"),
    [
        ("g.tsv", '"New York"\t"LOC"\n', "2 matches"),
        ("g.csv", "New York;LOC\r\n;\r\nBy;X\r\n", "4 matches"),
        ("g.txt", "New York,LOC\n", "no entry occurs"),
        ("g.txt", "LOC\tNew York\n", "no entry occurs"),
    ],
)
def test_a_gazetteer_is_read_or_refused(run, name, text, matches):
    Path("t.conll").write_text("by O\nNew B-LOC\nYork I-LOC\n\n" * 2)
    Path(name).write_text(text)
    Path("c.yaml").write_text(
        f"data: {{train: t.conll, dev: t.conll}}\nmodel: {{gazetteers: {name}}}\n"
        "train: {epochs: 1}"
    )
    assert matches in run("train", "c.yaml").err


def test_context_is_learned_from_in_files_text_and_python(run, names):
    cues = {"X": "dear", "Y": "near"}
    blocks = [
        f"-DOCSTART- O\n\n{cues[kind]} O\n{name} B-{kind}\n. O\n\n{name} B-{kind}\nwon O\n\n"
        for name, kind in names
    ]
    tagger = train(run, blocks, "context: 4")
    for kind, cue in cues.items():
        assert tagger.tag([["Abc", "won"]], context=[[cue, "Abc", "."]])[0].tags[0] == f"B-{kind}"
        assert tagger.tag_text([f"{cue} Abc. Abc won"])[0].tags[3] == f"B-{kind}"
    Path("train.conll").write_text("".join(blocks).replace("-DOCSTART- O\n\n", ""))
    assert "marks no documents" in run("train", "c.yaml", "--force").err
