"""Opening models of the `transformers` library. All are tiny, and none comes from the network."""

import errno
import json
import os
import shutil
import string
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import huggingface_hub
import pytest
import sentencepiece
import torch
import transformers

from tagger import Tagger, TaggerError, hub
from tagger.models.transformer import open_encoder
from tagger.training import transformer as training
from tagger.vectors.hub import read_pieces

COMMIT = "0" * 40
SIZES = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
}


@pytest.fixture
def cached_model(monkeypatch):
    """The folder of "hf:some/model" in the cache of a hub client that is offline."""
    repository = Path("cache/models--some--model").absolute()
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text(COMMIT)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    return repository / "snapshots" / COMMIT


@pytest.mark.parametrize(
    "load",
    [
        read_pieces,
        lambda source: open_encoder(source, context=0),
        lambda source: open_encoder(source, context=0, with_head=True),
    ],
    ids=["vectors", "encoder", "teacher"],
)
def test_no_service_is_asked_to_convert_bin_weights(load, cached_model, save_bert, monkeypatch):
    model = save_bert(cached_model, kind="BertForTokenClassification")
    (cached_model / "model.safetensors").unlink()
    torch.save(model.state_dict(), cached_model / "pytorch_model.bin")
    known_absent = cached_model.parent.parent / ".no_exist" / COMMIT
    known_absent.mkdir(parents=True)
    for name in ("model.safetensors", "model.safetensors.index.json"):
        (known_absent / name).touch()
    # Only the code that would start the conversion believes that it is online.
    monkeypatch.setattr(transformers.modeling_utils, "is_offline_mode", lambda: False)
    monkeypatch.setattr(transformers.modeling_utils, "auto_conversion", convert := Mock())
    monkeypatch.setenv("DISABLE_SAFETENSORS_CONVERSION", "0")
    load("hf:some/model")
    for thread in threading.enumerate():
        if "conversion" in thread.name:
            thread.join()
    convert.assert_not_called()


def test_the_hubs_client_sends_no_telemetry(save_bert):
    save_bert("bert")
    code = "from tagger.hub import open_model; open_model('bert')\n"
    code += "from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    switches = ("HF_HUB_DISABLE_TELEMETRY", "DISABLE_TELEMETRY", "DO_NOT_TRACK")
    environment = os.environ | dict.fromkeys(switches, "0")
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert done.stdout.strip() == b"True", done.stderr


def save_weights(folder, kind, **settings):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=200, **settings)
    transformers.AutoModel.from_config(config).save_pretrained(folder)


def save_with_sentencepiece(folder, kind, file, text, **settings):
    """As on the hub: the tokenizer is only a file of SentencePiece's."""
    save_weights(folder, kind, **settings)
    with Path(folder, file).open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(text.split()), model_writer=model, vocab_size=120, minloglevel=2
        )


def change(path, **fields):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | fields))


def refusal(source):
    with pytest.raises(TaggerError) as caught:
        open_encoder(source, context=0)
    return str(caught.value)


@pytest.fixture
def text(sample):
    return (sample / "train.conll").read_text("utf-8")


@pytest.mark.parametrize("kind", ["xlnet", "deberta", "deberta-v2"])
def test_other_architectures_learn_from_the_words(run, sample, text, save_bert, monkeypatch, kind):
    monkeypatch.setattr(training, "has_bf16", lambda: kind == "deberta")
    if kind == "xlnet":
        save_with_sentencepiece("e", kind, "spiece.model", text, d_model=16, n_head=2, n_layer=1)
    elif kind == "deberta-v2":
        save_with_sentencepiece("e", kind, "spm.model", text, **SIZES)
    else:
        save_bert("e")
        save_weights("e", kind, **SIZES)
    Path("c.yaml").write_text(
        f"data: {{train: {sample}/dev.conll}}\nmodel: {{pretrained: e}}\ntrain: {{epochs: 1}}"
    )
    result = run("train", "c.yaml")
    assert result.status == 0, result.err
    assert json.loads(Path("runs/c/vocabulary.json").read_text("utf-8"))["pieces"]["width"] == 256
    tagger = Tagger.load("runs/c")
    one, other = tagger.tag([["Ingrid", "left"], ["the", "bank"]], confidence=True)
    assert one.confidence != pytest.approx(other.confidence)
    assert len(tagger.tag([["Lisbon"] * 300])[0].tags) == 300


def test_a_missing_sentencepiece_is_named(text):
    save_with_sentencepiece("e", "deberta-v2", "spm.model", text, **SIZES)
    code = "import sys; sys.modules['sentencepiece'] = None\n"
    code += "from tagger.hub import open_model; open_model('e')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    message = done.stderr.splitlines()[-1]
    assert "sentencepiece is missing" in message and message.endswith("pip install '.[hub]'")


def test_a_damaged_sentencepiece_file_is_not_blamed_on_a_package(text):
    save_with_sentencepiece("e", "deberta-v2", "spm.model", text, **SIZES)
    Path("e/spm.model").write_bytes(b"cut short")
    assert ".model file is damaged" in refusal("e") and "install" not in refusal("e")


def test_another_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sacremoses", None)
    save_weights("e", "xlm", emb_dim=16, n_layers=1, n_heads=2)
    Path("e/vocab.json").write_text("{}")
    Path("e/merges.txt").touch()
    assert refusal("e").endswith("pip install sacremoses")


def test_a_model_without_a_fast_tokenizer_is_refused_for_that():
    save_weights("e", "roberta", tokenizer_class="BertweetTokenizer", **SIZES)
    Path("e/vocab.txt").write_text("".join(f"{letter} 1\n" for letter in string.ascii_letters))
    Path("e/bpe.codes").write_text("a b 1\n")
    assert "its BertweetTokenizer is no fast tokenizer" in refusal("e")


@pytest.mark.parametrize(
    ("file", "fields", "reason"),
    [
        ("config.json", {"model_type": "later"}, "pip install --upgrade transformers"),
        ("config.json", {"model_type": "own", "auto_map": {}}, "code of its own"),
        ("config.json", {"intermediate_size": 64}, "should have another size"),
        ("config.json", {"num_attention_heads": 5}, "attention heads"),
        ("tokenizer_config.json", {"model_max_length": 2}, "under 8 word pieces"),
    ],
)
def test_a_whole_folder_is_not_to_be_copied_again(save_bert, file, fields, reason):
    save_bert("e")
    change(f"e/{file}", **fields)
    assert reason in refusal("e") and "Copy" not in refusal("e")


def test_a_tokenizer_of_a_larger_model_is_refused(save_bert):
    save_bert("e")
    save_bert("larger", ["one", "more"])
    shutil.copy("larger/tokenizer.json", "e")
    assert "more pieces than the model has embeddings" in refusal("e")


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_is_not_blamed_on_the_network(save_bert, cached_model, file):
    save_bert(cached_model)
    (cached_model / file).write_bytes((cached_model / file).read_bytes()[:100])
    assert "Copy the whole folder again" in refusal(str(cached_model))
    assert refusal("hf:some/model").endswith("`hf cache rm model/some/model`.")


def test_weights_that_git_lfs_has_not_fetched(save_bert):
    save_bert("e")
    Path("e/model.safetensors").unlink()
    Path("e/pytorch_model.bin").write_text("version 1\noid sha256:0\nsize 1000\n")
    assert "git lfs pull" in refusal("e")


@pytest.mark.parametrize(
    ("cause", "advice"),
    [
        (huggingface_hub.errors.GatedRepoError("403", response=Mock()), "hf auth login"),
        (huggingface_hub.errors.RepositoryNotFoundError("404", response=Mock()), "Check the name"),
        (OSError(errno.ENOSPC, "No space left on device"), "Make room"),
        (PermissionError(errno.EACCES, "Permission denied"), "Check the permissions"),
    ],
)
def test_a_failed_download_gets_the_advice_for_its_cause(cached_model, monkeypatch, cause, advice):
    monkeypatch.setattr(transformers.utils.hub, "hf_hub_download", Mock(side_effect=cause))
    assert advice in refusal("hf:some/model")


def test_a_saved_encoder_that_the_library_lacks_is_not_called_damaged():
    with pytest.raises(TaggerError, match="pip install --upgrade transformers"):
        hub.rebuilt({"model_type": "later"}, {})
