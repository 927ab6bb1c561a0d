"""The feature CRF against finite differences, other optimisers, and the dice."""

import json
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from tagger import Tagger, TaggerError
from tagger.config import load_config
from tagger.sentence import Sentence
from tagger.training import linear_problem
from tagger.training.lbfgs import minimise
from tagger.training.loading import load_corpus

ROOT = Path(__file__).parents[2]


def problem_of(*settings):
    config = load_config(ROOT / "configs" / "demo.yaml", ["model.type=linear", *settings])
    return linear_problem.LinearProblem(config, load_corpus(config))


@pytest.mark.parametrize("head", ["crf", "softmax"])
def test_the_gradient_agrees_with_finite_differences(head):
    problem = problem_of(f"model.head={head}")
    random = np.random.default_rng(0)
    point = random.normal(0, 0.2, len(problem.start))
    _, gradient = problem.objective(point)
    places = [*random.integers(len(point), size=15), *np.argsort(-abs(gradient))[:10]]
    for place in places + list(range(len(point) - 13 * 15, len(point), 9)):  # the transitions
        step = 1e-5 * (np.arange(len(point)) == place)
        slope = (problem.objective(point + step)[0] - problem.objective(point - step)[0]) / 2e-5
        assert gradient[place] == pytest.approx(slope, rel=1e-5, abs=1e-5)


def test_the_gradient_is_the_same_on_any_number_of_cores(monkeypatch):
    problem = problem_of()
    point = np.random.default_rng(0).normal(size=len(problem.start))
    results = []
    for cores in (1, 3):
        monkeypatch.setattr(linear_problem, "available_cores", lambda cores=cores: cores)
        results.append(problem.objective(point)[1])
    assert (results[0] == results[1]).all()


@pytest.mark.parametrize("l1", [0.0, 4.0])
def test_the_optimiser_finds_scipys_minimum(l1):
    random = np.random.default_rng(0)
    inputs, target = random.normal(size=(40, 12)), random.normal(size=40)

    def objective(x):
        return ((inputs @ x - target) ** 2).sum() / 2, inputs.T @ (inputs @ x - target)

    def in_two_parts(x):
        value, gradient = objective(x[:12] - x[12:])
        return value + l1 * x.sum(), np.r_[gradient, -gradient] + l1

    theirs = minimize(in_two_parts, np.zeros(24), jac=True, bounds=[(0, None)] * 24, tol=1e-14).x
    *_, (_, ours) = islice(minimise(objective, np.zeros(12), np.full(12, l1), np.ones(12)), 200)
    np.testing.assert_allclose(ours, theirs[:12] - theirs[12:], atol=1e-5)
    assert (ours == 0).any() == bool(l1)


def test_a_softmax_head_is_logistic_regression(run):
    random = np.random.default_rng(0)
    words = random.integers(4, size=600)
    tags = (words + (random.random(600) < 0.4) * random.integers(3, size=600)) % 3
    rows = [
        f"w{w}\tT{t}\n" + "\n" * (i % 5 == 4)
        for i, (w, t) in enumerate(zip(words, tags, strict=True))
    ]
    Path("t.conll").write_text("".join(rows))
    Path("c.yaml").write_text(
        "data: {train: t.conll, dev: t.conll}\ntrain: {l1: 0, l2: 2, tolerance: 0}\n"
        "model: {type: linear, head: softmax, features: word}\noutput: model"
    )
    assert run("train", "c.yaml").status == 0
    oracle = LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-10).fit(np.eye(4)[words], tags)
    sentence = Sentence(["w0", "w1", "w2", "w3"])
    ours = Tagger.load("model").model.chain([sentence]).marginals()
    np.testing.assert_allclose(ours, oracle.predict_proba(np.eye(4)), atol=1e-5)


def test_the_dice_are_recovered_and_given_weights_stay(run):
    script = [sys.executable, ROOT / "scripts" / "dice.py"]
    subprocess.run([*script, "simulate", "."], check=True)
    files = (f"--set=data.{part}={part}.conll" for part in ("train", "dev"))
    assert run("train", ROOT / "configs" / "dice.yaml", *files).status == 0
    inspected = run("inspect", "--json").out
    table = subprocess.run([*script, "compare"], input=inspected, text=True, capture_output=True)
    learned = [float(line.split()[-2]) for line in table.stdout.splitlines()[1:]]
    assert learned == pytest.approx([0.5, 0.8, 0.35], abs=0.03)
    facts = json.loads(inspected)
    assert facts["strongest_features"]["loaded"][0] == {"feature": "word=6", "weight": -0.223144}
    assert facts["transitions"]["end"] == [0, 0]


@pytest.fixture
def with_column(run):
    """A model for which only the second column tells the tags."""
    rows = "x\tNN\tthing\nx\tVB\taction\n\nx\tVB\taction\nx\tVB\taction\nx\tNN\tthing\n\n" * 10
    Path("t.conll").write_text(rows)
    Path("c.yaml").write_text(
        "data: {train: t.conll, token_column: 1}\noutput: model\n"
        "model: {type: linear, features: [word, column:2]}"
    )
    result = run("train", "c.yaml")
    assert result.status == 0, result.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conll", "y VB\ny NN\n"),
        ("b.conll", "y thing VB\nz action NN\n"),
        ("c.csv", "sentence,token,pos\n1,y,VB\n1,y,NN\n"),
        ("d.jsonl", '{"tokens": ["y", "y"], "pos": ["VB", "NN"]}\n'),
        ("e.conllu", "1\ty\t_\tVERB\tVB\t_\t_\t_\t_\t_\n2\ty\t_\tNOUN\tNN\t_\t_\t_\t_\t_\n"),
    ],
)
def test_another_column_is_found_in_every_format(run, with_column, name, text):
    Path(name).write_text(text)
    result = run("predict", name, "--to", "jsonl")
    assert json.loads(result.out or "{}").get("predicted") == ["action", "thing"], result.err


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.conll", "y\ny\n"), ("b.conll", "y thing\ny action\n"), ("c.txt", "It is prose.\n")],
)
def test_input_without_the_column_is_refused(run, with_column, name, text):
    Path(name).write_text(text)
    result = run("predict", name)
    assert (result.status, result.out) == (1, "")
    assert 'the model reads the column "2" ("NN", "VB")' in result.err


def test_columns_from_python(with_column):
    tagger = Tagger.load("model")
    assert tagger.tag([["y", "y"]], columns={2: [["VB", "NN"]]})[0].tags == ["action", "thing"]
    with pytest.raises(TaggerError, match="reads the column"):
        tagger.tag([["y"]])
    with pytest.raises(ValueError, match="a string for each token"):
        tagger.tag([["y"]], columns={2: [["VB", "NN"]]})


def test_the_tag_column_cannot_be_a_feature(run, with_column):
    result = run("train", "c.yaml", "--force", "--set", "data.tag_column=2")
    assert result.status == 1 and "column 2 holds the tags" in result.err
    result = run(
        "train", "c.yaml", "--force", "--set=model.features=column:3", "--set=data.tag_column=3"
    )
    assert result.status == 1 and "column 3 holds the tags" in result.err


def test_gold_tags_never_stand_in_for_an_open_column(run):
    rows = (
        f"w{n}\tlemma{n}\t{'B-X' if n % 3 else 'O'}\n" + "\n" * (n % 4 == 0) for n in range(300)
    )
    Path("t.conll").write_text("".join(rows))
    Path("c.yaml").write_text("data: {train: t.conll}\nmodel: {type: linear, features: column:2}")
    assert run("train", "c.yaml", "--set=train.l1=0").status == 0
    Path("two.conll").write_text("w1\tB-X\nw3\tO\n")
    assert "holds the tokens or the tags" in run("predict", "two.conll").err


@pytest.mark.parametrize(("name", "fires"), [("word=don’t", True), ("lower=Don't", False)])
def test_a_given_weight_fires_or_is_refused(run, name, fires):
    Path("t.conll").write_text("a A\nb Z\n\n" * 5)
    model = f"{{type: linear, features: [word, lower], weights: {{{name}: {{Z: 50}}}}}}"
    Path("c.yaml").write_text(f"data: {{train: t.conll}}\nmodel: {model}\noutput: m", "utf-8")
    result = run("train", "c.yaml")
    assert ("no token has" not in result.err) == fires
    assert not fires or Tagger.load("m").tag([["don’t"]])[0].tags == ["Z"]
