import json
import shutil
from pathlib import Path

import pytest
import safetensors.numpy

from tagger import Tagger, TaggerError
from tagger.features.vocabulary import Vocabulary
from tagger.models.folder import read_json, write_json
from tagger.sentence import Sentence

NEEDED = ["model.json", "vocabulary.json", "weights.safetensors", "words.onnx"]


@pytest.fixture
def copy(ner_model):
    return Path(shutil.copytree(ner_model, "copy"))


def test_a_copy_predicts_alone(copy, ner_model):
    texts = ["Ada Lovelace left Oslo."]
    assert Tagger.load(copy).tag_text(texts) == Tagger.load(ner_model).tag_text(texts)
    assert {path.suffix for path in copy.iterdir()} == {".json", ".yaml", ".safetensors", ".onnx"}


@pytest.mark.parametrize("name", NEEDED)
@pytest.mark.parametrize("damage", ["missing", "truncated"])
def test_a_damaged_file_is_named(copy, name, damage):
    data = (copy / name).read_bytes()
    (copy / name).unlink()
    if damage == "truncated":
        (copy / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(TaggerError, match=name):
        Tagger.load(copy)


@pytest.mark.parametrize("name", NEEDED)
def test_a_file_of_another_run_is_refused(copy, pos_model, name):
    shutil.copy(pos_model / name, copy / name)
    with pytest.raises(TaggerError, match="damaged"):
        Tagger.load(copy)


def test_a_newer_format_is_refused(copy):
    card = json.loads((copy / "model.json").read_text())
    (copy / "model.json").write_text(json.dumps(card | {"format_version": 99}))
    with pytest.raises(TaggerError, match=r"version 99.*Upgrade"):
        Tagger.load(copy)


def test_a_changed_label_is_noticed(copy):
    (copy / "model.json").write_text((copy / "model.json").read_text().replace("LOC", "ZOC"))
    with pytest.raises(TaggerError, match=r"model.json.*damaged"):
        Tagger.load(copy)


def test_a_changed_weight_is_noticed(copy):
    weights = safetensors.numpy.load_file(copy / "weights.safetensors")
    weights["output.bias"][1] += 1
    safetensors.numpy.save_file(weights, copy / "weights.safetensors")
    with pytest.raises(TaggerError, match=r"weights.safetensors.*damaged"):
        Tagger.load(copy)


def test_halves_of_surrogate_pairs_keep_their_numbers():
    vocabulary = Vocabulary({}, [], False).extended([Sentence(["\ud83d", "\ude00", "a"])] * 2)
    write_json(Path("v.json"), vocabulary.to_json())
    again = Vocabulary(**read_json(Path("v.json")))
    for saved, read in zip(
        vocabulary.encode(["a", "\ude00"]), again.encode(["a", "\ude00"]), strict=True
    ):
        assert saved.tolist() == read.tolist()
