"""Distillation: its loss, what a student learns, and which teachers are refused."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from tagger import CRF, Tagger
from tagger.arrays import offsets_of
from tagger.chain import Chain, Transitions
from tagger.decoding.restriction import Restriction
from tagger.features.batching import TrainingSet
from tagger.features.vocabulary import Vocabulary
from tagger.models.hub_tagger import open_hub_tagger
from tagger.models.linear import LinearModel
from tagger.models.neural import transitions_of
from tagger.nn import loss
from tagger.schemes import Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet

RANDOM = np.random.default_rng(0)
NAMES = ["".join(letters) for letters in RANDOM.choice(list("abcdefgh"), (40, 5))]
LABELS = dict(zip(NAMES, itertools.cycle(["PER", "LOC"])))


def rows(names, labels=LABELS):
    return "".join(f"saw O\n{name} B-{labels[name]}\n. O\n\n" for name in names)


@pytest.fixture
def train(run):
    """The teacher knows all names, and the student's own data only a few."""
    Path("all.conll").write_text(rows(NAMES * 3) + "a O\nparty B-EVENT\n\n" * 3)
    Path("few.conll").write_text(rows(NAMES[:6] * 3))
    Path("dev.conll").write_text(rows(NAMES).replace(". O", "! O"))
    Path("text.txt").write_text("".join(f"saw {name} .\n" for name in NAMES * 3))
    Path("t.yaml").write_text("data: {train: all.conll, dev: all.conll}\nmodel: {type: linear}")
    assert run("train", "t.yaml").status == 0
    Path("c.yaml").write_text(
        "data: {train: few.conll, dev: dev.conll, unlabelled: text.txt}\n"
        "model: {units: 8}\ntrain: {teacher: runs/t, epochs: 2}"
    )
    return lambda *settings: run("train", "c.yaml", *(f"--set={s}" for s in settings))


@pytest.mark.parametrize("has_crf", [True, False])
def test_the_loss_and_its_gradient_agree_with_enumeration(has_crf):
    torch.manual_seed(0)
    tagset, offsets, gold = TagSet(Scheme("none"), tuple("abc")), np.array([0, 3]), (0, 2, 1)
    scores, crf = torch.randn(3, 3, requires_grad=True), CRF(3)
    theirs = [torch.randn(shape) for shape in ((3, 3), (3, 3), 3, 3)]
    theirs[1][0, 1] = -torch.inf
    teaching = Chain(theirs[0].numpy(), offsets, Transitions(*(t.numpy() for t in theirs[1:])))
    ours = [scores, crf.transitions, crf.start_transitions, crf.end_transitions]
    paths = list(itertools.product(range(3), repeat=3))

    def totals(emissions, pairs, start, end):
        return torch.stack(
            [
                emissions[range(3), p].sum() + pairs[p[:-1], p[1:]].sum() + start[p[0]] + end[p[2]]
                for p in paths
            ]
        )

    own = totals(*ours) if has_crf else totals(scores, *(0 * part for part in ours[1:]))
    heat, share = loss._TEMPERATURE, loss._TAUGHT
    soft = -(totals(*theirs) / heat).softmax(0) @ (own / heat).log_softmax(0)
    expected = share * heat**2 * soft - (1 - share) * own.log_softmax(0)[paths.index(gold)]
    found = loss.summed_loss(
        scores, crf if has_crf else None, Restriction(tagset), np.array(gold), offsets, teaching
    )
    assert found.item() == pytest.approx(expected.item(), rel=1e-5)
    inputs = ours if has_crf else ours[:1]
    for a, b in zip(*(torch.autograd.grad(x, inputs) for x in (found, expected)), strict=True):
        torch.testing.assert_close(a, b, atol=1e-5, rtol=0)


@pytest.mark.parametrize("setting", ["train.swap_mentions=0.5", "model.head=softmax"])
def test_a_student_learns_the_names_that_only_its_teacher_knows(train, run, setting):
    def f1(*settings):
        result = train("train.epochs=30", setting, *settings)
        assert result.status == 0, result.err
        return json.loads(run("eval", "--json").out)["f1"], result.err

    alone, notes = f1("train.teacher=")
    assert alone < 0.8 and "no effect without a train.teacher" in notes
    taught, notes = f1()
    assert taught > 0.9 and "F1 100.00 on data.train" in notes
    assert 'never has "EVENT", so from runs/t it counts as "O"' in notes


def test_scores_are_computed_once_for_each_teacher_and_file(train, run, monkeypatch):
    scored, chain = [], LinearModel.chain
    monkeypatch.setattr(LinearModel, "chain", lambda m, s: scored.append(len(s)) or chain(m, s))
    Path("more.txt").write_text("saw it .\nsaw that .\n")

    def sentences_scored(*settings):
        scored.clear()
        assert train(*settings).status == 0
        return sum(scored)

    assert sentences_scored("output=a") == 138 and sentences_scored("output=b") == 0
    assert len({Path(name, "weights.safetensors").read_bytes() for name in "ab"}) == 1
    for path in Path(".tagger/teachers").iterdir():
        path.write_bytes(path.read_bytes()[:-4] + b"junk")
    assert sentences_scored() == 138
    assert sentences_scored("data.unlabelled=[more.txt, text.txt]") == 2
    run("train", "t.yaml", "--set=train.l2=1", "--set=output=runs/t", "--force")
    assert sentences_scored() == 138


def test_the_text_of_dev_and_test_is_never_learned_from(train):
    long = "the committee postponed its extraordinary meeting"
    test = "unseen O\nWord B-PER\n. O\n\n" + "".join(f"{word} O\n" for word in long.split())
    Path("test.conll").write_text(test)
    lines = ["unseen Word. Word was nothing.", f"saw {NAMES[9]} !", f"A headline {long} again."]
    Path("text.txt").write_text("\n".join(lines))
    Path("few.conll").write_text("-DOCSTART- O\n\n" + Path("few.conll").read_text())
    result = train("data.test=test.conll", "output=m", "model.context=2")
    known = Path("m/vocabulary.json").read_text()
    assert "leaving out 3 sentences" in result.err and "nothing" in known
    assert not any(word in known for word in ("unseen", NAMES[9], "committee"))


def test_a_teacher_that_knows_dev_or_test(train):
    assert "was trained on data.test" in train("data.test=all.conll").err
    for refused in (train("data.dev=all.conll"), train("data.train=all.conll", "data.dev=")):
        assert refused.status == 1 and "trained on dev sentences" in refused.err
    assert "trained on dev sentences" not in train().err


def test_a_swapped_mention_takes_its_scores_along():
    tagset = TagSet(Scheme("iob2"), ("X",), has_outside=True)
    text = [Sentence(["a"] * n, ["O", "B-X", *["I-X"] * (n - 2)]) for n in range(2, 9)]
    codes, offsets = Restriction(tagset).encode(text), offsets_of(range(2, 9))
    teaching = Chain(np.eye(5)[codes], offsets, transitions_of(tagset, {}))
    data = TrainingSet(text, codes, Vocabulary({}, [], False).extended(text), teaching)
    random = np.random.default_rng(0)
    batch = data.with_swapped_mentions(1, tagset, random).batch(np.arange(7), random)
    assert batch.offsets.tolist() != offsets.tolist()
    assert batch.teaching.viterbi().tags.tolist() == batch.codes.tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(NAMES).replace("PER", "person"), 'has no label "person"'),
        (rows(NAMES, dict(zip(NAMES, itertools.cycle(["LOC", "PER"])))), "has F1 0.00 on"),
        (rows(NAMES).replace("B-", "").replace(" O", " X"), "tags spans, but data.train has plain"),
    ],
)
def test_a_teacher_for_another_task_is_refused(train, text, message):
    Path("few.conll").write_text(text)
    result = train("data.dev=few.conll")
    assert result.status == 1 and message in result.err and not Path("runs/c").exists()


def test_a_mistyped_run_is_not_looked_for_on_the_hub(train, save_bert):
    assert "there is no folder" in train("train.teacher=runs/typo").err
    save_bert("bert")
    assert "no token-classification model" in train("train.teacher=bert").err


@pytest.mark.parametrize(
    "tags",
    [
        ["O", "B-PER", "I-PER", "O", "B-PER"],
        ["O", "I-PER", "I-PER", "O", "I-PER"],
        ["O", "B-PER", "L-PER", "O", "U-PER"],
    ],
    ids=["iob2", "iob1", "bilou"],
)
def test_a_hub_tagger_is_read_in_its_own_scheme(save_bert, tags):
    words, names = ["saw", "Ada", "Lee", "and", "Bo"], sorted({*tags, "B-PER", "I-PER"})
    model = save_bert("bert", words, "BertForTokenClassification", id2label=dict(enumerate(names)))
    optimiser, pieces = torch.optim.Adam(model.parameters(), 0.01), [[2, 5, 6, 7, 8, 9, 3]]
    for _ in range(20):
        optimiser.zero_grad()
        labels = torch.tensor([[-100, *map(names.index, tags), -100]])
        model(torch.tensor(pieces), labels=labels).loss.backward()
        optimiser.step()
    model.save_pretrained("bert")
    tagset, tagger, _ = open_hub_tagger("bert", text := [Sentence(words)])
    found = [tagset.names[tag] for tag in tagger.chain(text).viterbi().tags]
    assert found == ["O", "B-PER", "E-PER", "O", "S-PER"]


def test_a_hub_teachers_labels_are_read_afresh_and_count_once(train, save_bert):
    def teach(*names):
        model = save_bert("bert", (), "BertForTokenClassification", id2label=dict(enumerate(names)))
        model.classifier.weight.data *= 1e-3
        model.classifier.bias.data[:] = torch.tensor([0.6, 0.399, 0.001]).log()
        model.save_pretrained("bert")
        return train("train.teacher=bert", "data.unlabelled=", "data.dev=few.conll").err

    Path("few.conll").write_text("Ada B-PER\nBo B-PER\n\n" * 9 + "saw O\n")
    assert "has F1 0.00" in teach("B-MISC", "B-PER", "O")
    assert "F1 97.30" in teach("B-PER", "B-MISC", "O")


def test_a_teacher_from_the_hub_teaches_new_names(run, sample, hub_model):
    Path("text.txt").write_text("They said that unheard Kyrgyzstan was far.\n" * 20)
    Path("c.yaml").write_text(
        f"data: {{train: {sample}/dev.conll, unlabelled: text.txt}}\n"
        f"train: {{teacher: {hub_model('dslim/bert-base-NER')}}}"
    )
    assert 'never has "MISC"' in run("train", "c.yaml").err
    (found,) = Tagger.load("runs/c").tag_text(["They said that unheard Kyrgyzstan was far."])
    assert [entity[:2] for entity in found.entities] == [("LOC", "Kyrgyzstan")]
