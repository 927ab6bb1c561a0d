"""Opening models of the `transformers` library. All are tiny, and none comes from the network."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import huggingface_hub
import pytest
import torch
import transformers

from tagger.models.transformer import open_encoder
from tagger.vectors.hub import read_pieces

COMMIT = "0" * 40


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
