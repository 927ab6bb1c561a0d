"""`train.init_from`."""

import json
from pathlib import Path

import numpy as np
import pytest

from tagger import Tagger
from tagger.sentence import Sentence

NEW = "Ada B-PER\nleft O\non O\nMonday B-DATE\n\nIt O\nrains O\non O\nÞriðjudagur B-DATE\n\n" * 8


@pytest.fixture(params=["neural", "linear"])
def base(request, run, ner_model, sample):
    Path("new.conll").write_text(NEW, "utf-8")
    Path("c.yaml").write_text("data: {train: new.conll}\noutput: new\ntrain: {init_from: old}")
    if request.param == "neural":
        Path("old").symlink_to(ner_model)
    else:
        files = f"data.train={sample / 'train.conll'}"
        run(
            "train",
            "c.yaml",
            *(f"--set={s}" for s in (files, "output=old", "model.type=linear", "train.init_from=")),
        )
    return Tagger.load("old")


def test_it_starts_with_the_scores_of_the_old_model(run, base):
    still = ("train.lr=1e-12", "train.l2=1000000", "train.epochs=1")
    result = run("train", "c.yaml", *(f"--set={setting}" for setting in still))
    assert 'new to old: "DATE"' in result.err and 'never has "LOC", "ORG"' in result.err, result.err
    new, sentence = Tagger.load("new"), Sentence("Ingrid left Lisbon on Monday ☃".split(" "))  # noqa: SIM905
    old_chain, new_chain = (tagger.model.chain([sentence]) for tagger in (base, new))
    tags = new.card.tagset.numbers_of(base.card.tagset)
    np.testing.assert_allclose(new_chain.emissions[:, tags], old_chain.emissions, atol=1e-3)
    np.testing.assert_allclose(
        new_chain.transitions.pairs[np.ix_(tags, tags)], old_chain.transitions.pairs, atol=1e-3
    )


def test_it_learns_new_labels_and_words_and_keeps_the_old(run, base, sample):
    both = f"--set=data.train=[new.conll, {sample / 'dev.conll'}]"
    assert run("train", "c.yaml", both, "--set=data.dev=new.conll").status == 0
    assert Tagger.load("new").tag([["on", "Þriðjudagur"]])[0].tags == ["O", "B-DATE"]
    old, new = (
        json.loads(run("eval", sample / "test.conll", "-m", m, "--json").out)
        for m in ("old", "new")
    )
    assert new["f1"] > old["f1"] - 0.1


def test_the_shape_and_the_kind_of_tags_cannot_change(run, base):
    assert "train.init_from cannot change" in run("train", "c.yaml", "--set=model.head=softmax").err
    Path("new.conll").write_text("a DT\ndog NN\n\nit PRP\nran VBD\n")
    assert "this model tags spans" in run("train", "c.yaml").err
    assert "not a model" in run("train", "c.yaml", "--set=train.init_from=nowhere").err
