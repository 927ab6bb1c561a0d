"""Training and tagging where only some tags are known, and calibration."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger import Tagger
from tagger.scheme_detection import detect_scheme
from tagger.schemes import PREFIXES, UNKNOWN, Scheme
from tagger.sentence import Sentence
from tagger.training.calibration import calibrate


def hidden(text, share, mark="?"):
    draw = random.Random(0).random
    rows = (line.split("\t") for line in text.split("\n"))
    return "\n".join("\t".join([r[0], mark] if r[0] and draw() < share else r) for r in rows)


@given(
    st.sampled_from(list(PREFIXES)),
    st.lists(st.tuples(st.sampled_from(["O", "B-X", "I-X", "I-Y"]), st.booleans()), min_size=1),
)
def test_hiding_tags_never_makes_a_fault(name, rows):
    scheme, (loose, is_hidden) = Scheme(name), zip(*rows, strict=True)
    tags = scheme.tags(Scheme("iob2").spans(loose), len(loose))
    partial = [UNKNOWN if hide else tag for tag, hide in zip(tags, is_hidden, strict=True)]
    assert not list(scheme.faults(partial))
    assert not list(detect_scheme([Sentence(partial, partial)]).faults(partial))


def test_no_scheme_is_read_across_an_unknown_tag():
    sentences = [Sentence(t, t) for t in [[UNKNOWN, "I-X", "O"]] * 9 + [["O", "B-X"]]]
    assert detect_scheme(sentences).name == "iob2"


@pytest.mark.parametrize(
    "model", ["{type: hmm}", "{type: linear}", "{type: linear, head: softmax}", "{units: 24}"]
)
@pytest.mark.parametrize("scheme", ["iob1", "iobes"])
def test_every_model_learns_from_half_the_tags(run, sample, model, scheme):
    Path("t.conll").write_text(
        hidden(run("convert", sample / "train.conll", "--scheme", scheme).out, 0.5)
    )
    Path("test.conll").write_text(run("convert", sample / "test.conll", "--scheme", scheme).out)
    Path("c.yaml").write_text(
        f"data: {{train: t.conll, test: test.conll}}\nmodel: {model}\ntrain: {{epochs: 30}}"
    )
    result = run("train", "c.yaml")
    assert f"in {scheme.upper()}" in result.err and "illegal" not in result.err, result.err
    assert json.loads(run("eval", "--json").out)["f1"] > 0.25
    assert run("check", "t.conll").status == 0


def test_the_held_out_dev_set_is_found_again(run, sample):
    Path("t.conll").write_text(
        hidden((sample / "train.conll").read_text("utf-8"), 0.3) + "\nx\tO\ny\tI-PER\nz\t?\n"
    )
    Path("c.yaml").write_text("data: {train: t.conll}\nmodel: {type: hmm}\noutput: m")
    assert run("train", "c.yaml").status == 0
    assert (
        json.loads(run("eval", "--json").out)
        == json.loads(Path("m/metrics.json").read_text())["dev"]
    )


def test_among_plain_labels_the_mark_must_be_named(run):
    Path("t.conll").write_text("why\tADV\n?\t?\nnow\t-\n\nwhy\t-\nnow\tADV\n?\t?\n\n" * 6)
    Path("c.yaml").write_text("data: {train: t.conll}\nmodel: {type: linear}")
    for flags, labels in ([], ["-", "?", "ADV"]), (["--set", "data.unknown_tag=-"], ["?", "ADV"]):
        assert run("train", "c.yaml", *flags).status == 0
        assert json.loads(run("inspect", "--json").out)["labels"] == labels


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a B-X\nb ?\n\nc ?\nd B-X\n", 'no tag is "O"'),
        (
            "a B-X\nb E-X\nc O\n\nc B-X\nd ?\ne E-Y\n",
            't.conll:7: no legal IOBES sequence has "E-Y"',
        ),
    ],
)
def test_tags_that_cannot_be_learned_from_are_refused(run, rows, message):
    Path("t.conll").write_text(rows)
    Path("c.yaml").write_text("data: {train: t.conll}")
    assert message in run("train", "c.yaml").err


@pytest.mark.parametrize("to", ["conll", "conllu", "csv", "jsonl"])
def test_predict_keeps_the_tags_that_are_there(run, ner_model, to):
    Path("a.conll").write_text("Ingrid\t?\nSolberg\t?\nleft\tB-LOC\nOslo\tO\n.\t?\n")
    Path(f"b.{to}").write_text(run("convert", "a.conll", "--to", to).out)
    result = run("predict", f"b.{to}", "-m", ner_model, "--keep-tags", "--to", "jsonl")
    record = json.loads(result.out)
    known = [None, None, "B-LOC", "O", None]
    (expected,) = Tagger.load(ner_model).tag([record["tokens"]], known_tags=[known])
    assert record["predicted"] == expected.tags and expected.tags[2:4] == ["B-LOC", "O"]
    assert record["tags"][0] == "?"
    answer = run("predict", f"b.{to}", "-m", ner_model, "--keep-tags").out
    assert answer.count("B-LOC") == 2  # as gold, and as the prediction


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conll", "x\t_\n\n" * 50 + "Ada\tB-ORG\nleft\t_\n"),
        ("a.jsonl", '{"tokens": ["Ada", "left"], "tags": ["B-ORG", null]}\n'),
    ],
)
def test_other_marks_of_a_tag_to_fill_in(run, ner_model, name, text):
    Path(name).write_text(text)
    out = run("predict", name, "-m", ner_model, "--keep-tags", "--to", "jsonl").out
    assert json.loads(out.splitlines()[-1])["predicted"][0] == "B-ORG"


@pytest.mark.parametrize("text", ["Ada\tB-PRE\nleft\t?\n", "Ada\nleft\n"])
def test_tags_are_kept_or_the_command_fails(run, ner_model, text):
    Path("a.conll").write_text(text)
    assert run("predict", "a.conll", "-m", ner_model, "--keep-tags").status == 1


def test_score_and_eval_agree_on_partial_gold(run, ner_model, sample):
    Path("p.conll").write_text(hidden((sample / "test.conll").read_text("utf-8"), 0.3), "utf-8")
    run("predict", "p.conll", "-m", ner_model, "-o", "out.conll")
    assert run("score", "out.conll").out == run("eval", "p.conll", "-m", ner_model).out != ""
    Path("p.conll").write_text("Ada\t?\nleft\t?\n")
    assert "nothing to score" in run("eval", "p.conll", "-m", ner_model).err


def test_a_kept_tag_that_the_model_lacks_is_refused_by_line(run, ner_model):
    Path("a.conll").write_text("Ada\tB-PER\nleft\t?\nMonday\tB-DATE\n")
    result = run("predict", "a.conll", "-m", ner_model, "--keep-tags")
    assert 'a.conll:3: the model has no tag "B-DATE"' in result.err


def test_calibration_undoes_a_known_sharpening(run):
    run("train", Path(__file__).parents[2] / "configs" / "dice-hmm.yaml", "--set=output=m")
    truth = Tagger.load("m")
    dev = [Sentence(p.tokens, p.tags) for p in truth.sample(2000, length=15, seed=0)]

    class Overconfident:
        def chain(self, sentences):
            return truth.model.chain(sentences).tempered(0.4)

    assert calibrate(truth, dev).temperature == pytest.approx(1, abs=0.07)
    assert calibrate(Tagger(truth.card, Overconfident()), dev).temperature == pytest.approx(
        2.5, abs=0.15
    )


def test_the_temperature_changes_probabilities_and_no_path(ner_model):
    saved = Tagger.load(ner_model)
    tagger = Tagger(replace(saved.card, temperature=2.5), saved.model)
    tokens = ["Ada", "left", "Oslo"]
    best = tagger.tag([tokens], n_best=1)[0].n_best[0]
    chain = tagger.model.chain([Sentence(tokens)]).tempered(2.5)
    assert best.tags == Tagger.load(ner_model).tag([tokens])[0].tags
    assert best.probability == pytest.approx(
        np.exp(chain.viterbi().scores - chain.log_partition())[0]
    )
