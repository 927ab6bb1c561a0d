from pathlib import Path

import pytest

from tagger.config import load_config
from tagger.reports.highlight import highlighted
from tagger.schemes import Scheme
from tagger.sentence import Prediction


def test_score_table(run):
    Path("a").write_text("Ida B-PER B-PER\nPer B-PER O\n")
    assert [line.split() for line in run("score", "a").out.splitlines()] == [
        ["precision", "recall", "F1", "gold"],
        ["PER", "100.00", "50.00", "66.67", "2"],
        ["overall", "100.00", "50.00", "66.67", "2"],
        [],
        ["accuracy", "50.00", "on", "2", "tokens", "in", "1", "sentence"],
        "errors: 1 missed, 0 spurious, 0 wrong label, 0 wrong boundary".split(),  # noqa: SIM905
    ]


def test_check_shortens_long_lists(run):
    Path("a").write_text("a B-X\n\n" * 20 + "b O\nc I-X\n\n" * 12)
    assert "2 more of the kind illegal_sequence" in run("check", "a").out
    assert run("check", "a", "--all").out.count("warning: a:") == 12


def test_highlight_escapes_what_a_terminal_would_obey(monkeypatch):
    prediction = Prediction(["Ida", "\x1b"], ["B-PER", "O"], Scheme("iob2"), "Ida  \x1b")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert highlighted(prediction, ["PER"]) == "\x1b[1;36m[Ida PER]\x1b[0m  \\u001b\n"
    monkeypatch.setenv("NO_COLOR", "1")
    assert highlighted(prediction, ["PER"]) == "[Ida PER]  \\u001b\n"


@pytest.mark.parametrize("name", ["train.conll", "a: b #1.conll", "010", "no"])
def test_init_writes_a_config_that_finds_the_files(run, sample, name):
    Path(name).write_bytes((sample / "train.conll").read_bytes())
    Path("configs").mkdir()
    result = run("init", name, sample / "dev.conll", "--tag-column", "2", "-o", "configs/a.yaml")
    assert result.status == 0, result.err
    data = load_config(Path("configs/a.yaml"), ()).data
    assert [path.resolve() for path in data.train] == [Path(name).resolve()]
    assert (list(data.dev), data.tag_column) == ([sample / "dev.conll"], 2)
    assert "# IOB2 spans: LOC, ORG, PER." in Path("configs/a.yaml").read_text("utf-8")


def test_init_refuses_what_train_would(run):
    Path("a").write_text("Ida B-PER\nleft 0\n")
    assert 'a:2: "0" is not an IOB2 tag' in run("init", "a").err
