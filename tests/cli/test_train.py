import json
import os
from pathlib import Path

import pytest

from tagger import Tagger
from tagger.formats import Request, Want, read_labelled
from tagger.schemes import Scheme
from tagger.training.run_folder import Mode, claim

TINY = "Ada B-PER\nMoen I-PER\nleft O\nOslo B-LOC\n\nIt O\nrains O\nin O\nLima B-LOC\n\n" * 6


@pytest.fixture
def train(run):
    Path("train.conll").write_text(TINY)
    Path("tiny.yaml").write_text("data: {train: train.conll}\ntrain: {epochs: 2}")

    def train(*settings, flags=()):
        return run("train", "tiny.yaml", *flags, *(f"--set={setting}" for setting in settings))

    return train


def read(path):
    return json.loads(Path(path).read_text())


def test_the_run_holds_what_eval_prints_and_the_best_epoch(run, ner_model, sample):
    metrics, history = read(ner_model / "metrics.json"), read(ner_model / "history.json")
    assert json.loads(run("eval", "-m", ner_model, "--json").out) == metrics["test"]
    assert (
        json.loads(run("eval", "-m", ner_model, "--json", sample / "dev.conll").out)
        == metrics["dev"]
    )
    assert metrics["dev"]["f1"] == max(epoch["dev_f1"] for epoch in history["epochs"])
    assert metrics["test"]["f1"] > 0.55


def test_plain_labels_get_accuracy_with_unseen_words_apart(run, pos_model):
    result = run("eval", "-m", pos_model, "--json")
    report = json.loads(result.out)
    assert report == read(pos_model / "metrics.json")["dev"]
    assert "f1" not in report and "held out" in result.err and report["sentences"] == 30
    assert report["seen"]["tokens"] + report["unseen"]["tokens"] == report["tokens"]
    assert report["unseen"]["tokens"] > 20 and report["unseen"]["accuracy"] > 0.95


def test_later_commands_find_the_last_run(train, run, monkeypatch):
    assert "no model" in run("eval").err
    assert train().status == train().status == 0
    assert sorted(os.listdir("runs")) == ["tiny", "tiny-2"]
    assert "runs/tiny-2 " in run("predict", "train.conll").err
    monkeypatch.setenv("TAGGER_MODEL", "runs/tiny")
    assert "runs/tiny (from $TAGGER_MODEL)" in run("eval").err
    assert run("predict", "train.conll", "-m", "runs/tiny-2").err == ""


def test_a_held_out_set_is_not_guessed_from_changed_data(train, run):
    train()
    Path("train.conll").write_text(TINY.replace("Oslo", "Bonn").replace("Lima", "Kyiv"))
    result = run("eval")
    assert result.status == 1 and "changed since training" in result.err


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_seed_alone_decides_the_model(shell, sample):
    Path("c.yaml").write_text(f"data: {{train: {sample / 'train.conll'}}}\ntrain: {{epochs: 2}}")
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})}
    weights = []
    for name, seed, options in (("1", 1, {}), ("2", 1, one_core), ("3", 2, {})):
        environment = os.environ | {"PYTHONHASHSEED": name}
        shell(
            "train",
            "c.yaml",
            f"--set=train.seed={seed}",
            f"--set=output={name}",
            env=environment,
            **options,
        )
        weights.append(Path(name, "weights.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]


@pytest.mark.parametrize(
    "settings",
    [["model.encoder=none"], ["model.head=softmax"], ["model.encoder=none", "model.head=softmax"]],
)
def test_the_baselines_learn(train, settings):
    assert train("train.epochs=10", "data.test=train.conll", *settings).status == 0
    assert read("runs/tiny/metrics.json")["test"]["f1"] == 1


@pytest.mark.parametrize("name", ["iob1", "iobes", "bilou", "bmes", "io"])
def test_the_answer_is_in_the_scheme_of_the_training_data(train, run, name):
    long_name = "Rio B-LOC\nde I-LOC\nJaneiro I-LOC\n\n"
    Path("train.conll").write_text(TINY + long_name + "It O\nrains O\n\n" * 9)
    assert run("convert", "train.conll", "--scheme", name, "-o", "train.conll").status == 0
    assert train("train.epochs=10", "data.dev=train.conll").status == 0
    gold = read_labelled("train.conll", Request(Want.GOLD))[1][0]
    (prediction,) = Tagger.load("runs/tiny").tag([gold.tokens])
    assert (prediction.tags, prediction.scheme) == (gold.tags, Scheme(name))


def test_single_characters_get_bigrams_and_text_is_cut_into_them(train):
    rows = zip("张三在北京。", ["B-PER", "E-PER", "O", "B-LOC", "E-LOC", "O"], strict=True)
    Path("train.conll").write_text(("".join(f"{c} {t}\n" for c, t in rows) + "\n") * 10, "utf-8")
    train("train.epochs=10")
    assert "left_bigram" in read("runs/tiny/vocabulary.json")["views"]
    tagger = Tagger.load("runs/tiny")
    for prediction in (*tagger.tag_text(["张三在北京。"]), *tagger.tag([list("张三在北京。")])):
        assert [entity.text for entity in prediction.entities] == ["张三", "北京"]


def test_repairs_and_labels_that_training_lacks_are_reported(train):
    Path("train.conll").write_text(TINY + "to O\nLima I-LOC\n")
    Path("test.conll").write_text("Ada B-PER\nMoen I-PER\nleft O\nOslo B-ORG\n")
    result = train("train.epochs=10", "data.test=test.conll")
    notes = result.err[: result.err.index("epoch")]
    assert "1 illegal" in notes and "train.conll:62" in notes and 'test.conll:4 ("ORG"' in notes
    report = read("runs/tiny/metrics.json")["test"]
    assert (report["recall"], report["per_label"]["ORG"]["support"]) == (0.5, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "bad.conll: it holds no sentences"),
        (TINY + "left 0\n", 'bad.conll:61: "0" is not an IOB2 tag'),
        (TINY + "left\n", "bad.conll:61"),
        ("Ada NNP\nleft VBD\n\nIt PRP\nrains VBZ\n", "unrelated"),
    ],
)
def test_bad_test_data_stops_the_run_before_it_starts(train, text, message):
    Path("bad.conll").write_text(text)
    result = train("data.test=bad.conll")
    assert result.status == 1 and message in result.err and "epoch" not in result.err
    assert not os.listdir("runs")


def test_a_loss_that_is_not_finite_stops_the_run_and_spares_the_old_model(train):
    train("output=out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    result = train("output=out", "train.lr=1e30", flags=["--force"])
    assert result.status == 1 and "not finite" in result.err and "train.lr" in result.err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_early_stopping(train):
    result = train("train.epochs=40", "train.patience=2")
    assert "stopping early" in result.err
    assert len(read("runs/tiny/history.json")["epochs"]) < 40


def test_force_replaces_only_what_tagger_made(train):
    train("output=out")
    Path("out/notes.txt").write_text("mine")
    refused = train("output=out")
    assert refused.status == 1 and "--force" in refused.err
    assert train("output=out", "train.epochs=3", flags=["--force"]).status == 0
    assert len(read("out/history.json")["epochs"]) == 3
    assert Path("out/notes.txt").read_text() == "mine"
    Path("other").mkdir()
    Path("other/model.json").write_text("{}")
    for output in ("other", "train.conll", "."):
        assert train(f"output={output}", flags=["--force"]).status == 1
    assert os.listdir("other") == ["model.json"]


def test_force_does_not_take_over_a_run_in_progress(train):
    with (
        pytest.raises(KeyboardInterrupt),
        claim(Path("out").absolute(), "", Mode.REFUSE, {}) as folder,
    ):
        result = train("output=out", flags=["--force"])
        assert result.status == 1 and "another run" in result.err and folder.draft.is_dir()
        raise KeyboardInterrupt
    assert not Path("out").exists()


def test_files_in_different_schemes_are_pointed_out(train, run):
    run("convert", "train.conll", "--scheme", "bilou", "-o", "dev.conll")
    assert "dev.conll is BILOU" in train("data.dev=dev.conll").err


def test_wrong_usage(train, run):
    assert train("train.seed").status == run("train").status == 2
