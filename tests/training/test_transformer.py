"""Fine-tuning a transformer, and the model that comes of it."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

from tagger import Tagger, hub
from tagger.features.pieces import Window
from tagger.nn import transformer as layers
from tagger.sentence import Sentence
from tagger.training import transformer

NAMES = ["Ada", "Bo", "Cy", "Di"]
WORDS = [*NAMES, "people", "places", "saw", "the"]


def write_corpus(path, documents, seed):
    """Only a document's first sentence tells whether its names are people or places."""
    random, lines = np.random.default_rng(seed), []
    for _ in range(documents):
        topic, label = [("people", "PER"), ("places", "LOC")][random.integers(2)]
        lines += ["-DOCSTART- O\n", f"{topic} O\n"]
        lines += [f"saw O\n{name} B-{label}\n" for name in random.choice(NAMES, 2)]
    Path(path).write_text("\n".join(lines))


@pytest.fixture
def train(run, save_bert):
    save_bert("bert", WORDS)
    write_corpus("train.conll", 60, 0)
    write_corpus("dev.conll", 10, 1)
    Path("c.yaml").write_text(
        "data: {train: train.conll, dev: dev.conll}\noutput: m\n"
        "model: {encoder: transformer, pretrained: bert}\ntrain: {epochs: 2, lr: 2e-3}"
    )
    return lambda *settings, flags=(): run(
        "train", "c.yaml", *flags, *(f"--set={s}" for s in settings)
    )


def weights(folder):
    return safetensors.numpy.load_file(Path(folder, "weights.safetensors"))


@pytest.mark.parametrize(("head", "bf16"), [("crf", False), ("softmax", False), ("crf", True)])
def test_it_learns_from_the_context_and_tags_from_its_folder_alone(
    train, run, monkeypatch, head, bf16
):
    monkeypatch.setattr(transformer, "has_bf16", lambda: bf16)
    result = train("model.context=4", "train.epochs=8", f"model.head={head}")
    assert result.status == 0 and "Loading" not in result.err, result.err
    shutil.rmtree("bert")
    assert json.loads(run("eval", "--json").out)["f1"] == 1
    tagger = pickle.loads(pickle.dumps(Tagger.load("m")))
    for topic, tag in (("people", "B-PER"), ("places", "B-LOC")):
        assert tagger.tag([["saw", "Bo"]], context=[[topic]])[0].tags == ["O", tag]
    facts = json.loads(run("inspect", "--json").out)
    assert (facts["type"], facts["model"]["encoder"]) == ("neural", "transformer")
    assert "cannot be exported" in run("export", "m.onnx").err


def test_scores_are_the_librarys_own_at_each_first_piece(train):
    from transformers import AutoTokenizer, BertModel

    train()
    saved, encoder = weights("m"), BertModel.from_pretrained("bert")
    encoder.load_state_dict(
        {n[8:]: torch.tensor(w) for n, w in saved.items() if n.startswith("encoder.")}
    )
    lists = [["Ada", "unheard", "of"], ["saw"], ["the", "U.S.", "places", "Bo", "x"]]
    found = Tagger.load("m").model.chain(list(map(Sentence, lists))).emissions
    expected = []
    for tokens in lists:
        cut = AutoTokenizer.from_pretrained("bert")(
            tokens, is_split_into_words=True, return_tensors="pt"
        )
        firsts = [cut.word_ids().index(word) for word in range(len(tokens))]
        expected.append(encoder(**cut).last_hidden_state[0, firsts].detach().numpy())
    scores = np.concatenate(expected) @ saved["output.weight"].T + saved["output.bias"]
    np.testing.assert_allclose(found, scores, atol=1e-4)


@pytest.mark.parametrize("kind", ["BertModel", "RobertaForMaskedLM", "DistilBertModel"])
def test_a_sentence_is_scored_alike_alone_and_in_its_window(train, save_bert, kind):
    save_bert("bert", WORDS, kind)
    train("model.context=3")
    tagger, random = Tagger.load("m"), np.random.default_rng(0)
    lists = [random.choice(WORDS, n).tolist() for n in (3, 1, 9, 2, 300, 4, 30, 12, 5, 5)]
    together = tagger.tag(lists, context=[], confidence=True)
    for index, whole in enumerate(together):
        (alone,) = tagger.tag([lists[index]], context=lists[:index], confidence=True)
        assert alone.tags == whole.tags and len(alone.tags) == len(lists[index])
        assert alone.confidence == pytest.approx(whole.confidence, abs=1e-4)
    assert tagger.tag([]) == [] and tagger.tag([[]])[0].tags == []


def test_recomputing_a_large_step_gives_the_same_gradient(save_bert, monkeypatch):
    encoder, head = save_bert("bert"), torch.nn.Linear(32, 2)
    windows = [Window(list(range(5, 5 + n)), [n], [0, n - 1]) for n in (3, 40, 7)]
    found = []
    for kept in (1000, 10):
        monkeypatch.setattr(layers, "_KEPT", kept)
        loss = layers.outputs(encoder, head, windows).square().sum()
        found.append(torch.autograd.grad(loss, encoder.get_input_embeddings().weight)[0])
    assert found[0].any() and torch.allclose(*found)


@pytest.mark.parametrize(("settings", "frozen"), [((), 1), (["train.frozen_layers=2"], 2)])
def test_only_the_upper_layers_change(train, settings, frozen):
    train(*settings)
    before, after = safetensors.numpy.load_file("bert/model.safetensors"), weights("m")
    changed = {n for n, w in before.items() if (after[f"encoder.{n}"] != w).any()}
    assert {tuple(n.split(".")[1:3]) for n in changed} == {
        ("layer", str(n)) for n in range(frozen, 3)
    }


def test_resume_ends_as_an_unbroken_run(train, save_bert, monkeypatch):
    save_bert("bert", WORDS, "RobertaForMaskedLM")  # it has no pooler, as many on the hub
    train("train.epochs=3", "output=whole")
    run_epoch = transformer.TransformerTrainer.run_epoch

    def stopping(self, epoch, advance):
        if epoch == 3:
            raise KeyboardInterrupt
        return run_epoch(self, epoch, advance)

    with monkeypatch.context() as patch:
        patch.setattr(transformer.TransformerTrainer, "run_epoch", stopping)
        assert train("train.epochs=3").status == 130
    assert "going on after epoch 2" in train("train.epochs=3", flags=["--resume"]).err
    np.testing.assert_equal(weights("m"), weights("whole"))
    losses = [json.loads(Path(f, "history.json").read_text())["epochs"] for f in ("m", "whole")]
    assert losses[0][2]["loss"] == losses[1][2]["loss"]


def test_it_can_be_fine_tuned_with_a_new_label(train, run):
    train("model.context=4", "train.epochs=8")
    shutil.rmtree("bert")
    Path("new.conll").write_text(Path("train.conll").read_text().replace("saw O", "saw B-ACT"))
    Path("n.yaml").write_text("data: {train: new.conll}\ntrain: {init_from: m, lr: 1e-3}")
    assert run("train", "n.yaml", "--set=train.epochs=4").status == 0
    tagged = Tagger.load("runs/n").tag([["saw", "Bo"]], context=[["places"]])
    assert tagged[0].tags == ["B-ACT", "B-LOC"]
    Path("new.conll").write_text(Path("new.conll").read_text().replace("-DOCSTART- O\n", ""))
    result = run("train", "n.yaml", "--set=train.epochs=1")
    assert result.status == 0 and "read without context" in result.err


def test_it_teaches_with_its_own_context(train, run):
    train("model.context=4", "train.epochs=8")
    Path("s.yaml").write_text("data: {train: dev.conll, dev: dev.conll}\ntrain: {teacher: m}")
    assert "F1 100.00 on data.train" in run("train", "s.yaml", "--set=train.epochs=1").err


def test_an_architecture_that_would_mix_up_sentences_takes_no_context(train, save_bert):
    specials = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    save_bert("bert", WORDS, "ModernBertModel", local_attention=8, **specials)
    assert "Remove that key" in train("model.context=2").err and train().status == 0


def test_no_code_of_a_model_runs(train):
    Path("bert/own.py").write_text("open('ran', 'w')")
    config = json.loads(Path("bert/config.json").read_text())
    config["auto_map"] = {"AutoModel": "own.Model", "AutoConfig": "own.Config"}
    config["_attn_implementation_internal"] = config["attn_implementation"] = "./bert"
    Path("bert/config.json").write_text(json.dumps(config))
    assert train().status == 0 and "own.Model" not in Path("m/vocabulary.json").read_text()
    state = safetensors.numpy.load_file("bert/model.safetensors")
    encoder = hub.rebuilt(config, {name: torch.tensor(w) for name, w in state.items()})
    assert encoder.config._attn_implementation == "sdpa"
    Path("bert/config.json").write_text(json.dumps(config | {"model_type": "own"}))
    assert "cannot be loaded" in train("output=other").err and not Path("ran").exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model.pretrained=", "a transformer needs model.pretrained"),
        ("model.pretrained=bert/typo", "there is no folder"),
        ("model.pretrained=decoder", "only from left to right"),
        ("model.pretrained=bare", "it has no tokenizer"),
        ("model.pretrained=deeper", "no whole encoder"),
        ("train.frozen_layers=4", "at most 3"),
        ("data.train=other.conll", "0.0% of the distinct training words"),
    ],
)
def test_what_cannot_work_stops_before_training(train, save_bert, setting, message):
    save_bert("decoder", is_decoder=True)
    shutil.copytree("bert", "deeper")
    path = Path("deeper/config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"num_hidden_layers": 4}))
    shutil.copytree("bert", "bare", ignore=shutil.ignore_patterns("tok*", "vocab*"))
    Path("other.conll").write_text("北京 B-LOC\n好 O\n\n张 B-PER\n")
    result = train(setting)
    assert result.status == 1 and message in result.err and not Path("m").exists()


def test_an_encoder_from_the_hub_knows_names_that_training_lacks(run, sample, hub_model):
    name = hub_model("sentence-transformers/all-MiniLM-L6-v2")
    Path("c.yaml").write_text(
        f"data: {{train: {sample}/train.conll}}\nmodel: {{pretrained: {name}}}"
    )
    assert run("train", "c.yaml", "--set=train.epochs=2").status == 0
    (found,) = Tagger.load("runs/c").tag_text(["Yesterday Michael Johnson flew to Kyrgyzstan."])
    assert [e[:2] for e in found.entities] == [("PER", "Michael Johnson"), ("LOC", "Kyrgyzstan")]
