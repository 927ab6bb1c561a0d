import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval import metrics
from seqeval import scheme as their_schemes

from tagger.evaluation.scores import Comparison
from tagger.schemes import PREFIXES, Scheme
from tagger.sentence import Sentence


def report(gold, predicted, name, strict=False):
    sentences = [Sentence(["w"] * len(tags), tags) for tags in gold]
    return Comparison(sentences, predicted, Scheme(name), strict=strict).report()


@pytest.mark.parametrize(
    ("name", "strict"),
    [("iob2", False), ("iobes", False), ("iob2", True), ("iobes", True), ("bilou", True)],
)
@settings(max_examples=40)
@given(st.data())
def test_against_seqeval(name, strict, data):
    tag = st.sampled_from(["O", *(f"{p}-{label}" for p in PREFIXES[name] for label in "XY")])
    rows = data.draw(st.lists(st.lists(st.tuples(tag, tag), min_size=1), min_size=1, max_size=4))
    gold = [["O", *(one for one, _ in row)] for row in rows]
    # Every second guess is right, so that whole spans match too.
    predicted = [["O", *(pair[i % 2] for i, pair in enumerate(row))] for row in rows]
    ours = report(gold, predicted, name, strict)
    mode = {"mode": "strict", "scheme": getattr(their_schemes, name.upper())} if strict else {}
    for rate in ("precision", "recall", "f1"):
        theirs = getattr(metrics, f"{rate}_score")(gold, predicted, zero_division=0, **mode)
        assert ours[rate] == pytest.approx(theirs)
    assert ours["accuracy"] == pytest.approx(metrics.accuracy_score(gold, predicted))


def test_per_label():
    found = report([["B-a-b", "E-a-b", "S-X", "S-X"]], [["B-a-b", "E-a-b", "S-X", "O"]], "bmes")
    assert found["per_label"] == {
        "X": {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3), "support": 2},
        "a-b": {"precision": 1, "recall": 1, "f1": 1, "support": 1},
    }


def test_plain_labels_are_scored_by_token():
    found = report([["IN", "NN", "NN", "VB"]], [["IN", "NN", "VB", "VB"]], "none")
    assert found["accuracy"] == 0.75
    assert found["per_label"]["NN"]["recall"] == found["per_label"]["VB"]["precision"] == 0.5
    assert "f1" not in found


def test_the_published_conlleval_sample(run, corpora):
    found = json.loads(run("score", corpora / "conll2000/output.txt", "--json").out)
    rates = [round(100 * found[key], 2) for key in ("accuracy", "precision", "recall", "f1")]
    assert rates == [84.08, 68.83, 80.83, 74.35]


def test_a_published_wnut_submission(run, corpora):
    files = (corpora / "wnut17" / name for name in ("emerging.test.annotated", "uh_ritual"))
    assert round(100 * json.loads(run("score", *files, "--json").out)["f1"], 2) == 41.86
