"""Fixtures that all tests share."""

import io
import os
import string
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from tagger.cli import app
from tagger.errors import TaggerError

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TAGGER_MODEL", raising=False)


@pytest.fixture(scope="session")
def corpora():
    """The public corpora, laid out as scripts/get_corpora.py leaves them."""
    folder = Path(os.environ.get("TAGGER_CORPORA", ROOT / "data" / "corpora"))
    if not (folder / "conll2003").is_dir():
        pytest.skip("needs all the corpora, in data/corpora or $TAGGER_CORPORA")
    return folder


@pytest.fixture(scope="session")
def sample():
    return ROOT / "data" / "sample"


@pytest.fixture
def run(monkeypatch):
    """Run a command in this process, which is quick. It has no standard input."""

    def run(*arguments):
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            try:
                app([str(argument) for argument in arguments], prog_name="tagger")
            except TaggerError as error:
                status = 1
                print(f"error: {error}", file=err)
            except SystemExit as stop:
                status = stop.code
        out.flush()
        err.flush()
        return Result(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    return run


@pytest.fixture(scope="session")
def command():
    """The installed command, as the start of an argument list."""
    return [str(Path(sys.executable).with_name("tagger"))]


@pytest.fixture(scope="session")
def shell(command):
    """Run the installed command in a process of its own."""

    def shell(*arguments, stdin=b"", **options):
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        arguments = [*command, *map(str, arguments)]
        done = subprocess.run(arguments, input=stdin, capture_output=True, timeout=300, **options)
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())

    return shell


def _train(tmp_path_factory, shell, data):
    folder = tmp_path_factory.mktemp("run")
    (folder / "config.yaml").write_text(f"data: {data}\ntrain: {{epochs: 12}}\noutput: model\n")
    result = shell("train", "config.yaml", cwd=folder)
    assert result.status == 0, result.err
    return folder / "model"


@pytest.fixture(scope="session")
def ner_model(tmp_path_factory, shell, sample):
    """Trained on the sample: PER, ORG and LOC in IOB2."""
    data = {part: str(sample / f"{part}.conll") for part in ("train", "dev", "test")}
    return _train(tmp_path_factory, shell, data)


@pytest.fixture(scope="session")
def pos_model(tmp_path_factory, shell, sample):
    """Trained on the UPOS column of a CoNLL-U file whose tags follow from spelling alone."""
    lines = []
    for sentence in (sample / "train.conll").read_text("utf-8").strip().split("\n\n"):
        for number, row in enumerate(sentence.split("\n"), 1):
            word = row.split("\t")[0]
            tag = "PROPN" if word[0].isupper() else "X" if word[0].isalnum() else "PUNCT"
            lines.append(f"{number}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_")
        lines.append("")
    path = tmp_path_factory.mktemp("data") / "train.conllu"
    path.write_text("\n".join([*lines, ""]), "utf-8")
    return _train(tmp_path_factory, shell, {"train": str(path)})


@pytest.fixture(scope="session")
def save_bert():
    """Write a tiny BERT with random weights. It spells other words letter by letter."""

    def save_bert(folder, words=(), kind="BertModel", **settings):
        import torch
        import transformers

        letters = [*string.ascii_letters, *string.digits, *string.punctuation]
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters]
        pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)])
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
        sizes |= {"num_hidden_layers": 3, "max_position_embeddings": 42, "initializer_range": 0.1}
        kind = getattr(transformers, kind)
        torch.manual_seed(0)
        model = kind(kind.config_class(vocab_size=len(pieces), **sizes | settings))
        model.save_pretrained(folder)
        return model.eval()

    return save_bert


@pytest.fixture(scope="session")
def hub_model():
    """The name of a model on the hub; the test is skipped where it cannot be had."""

    def hub_model(name):
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(name, "config.json")
        except Exception as error:
            pytest.skip(f"needs the Hugging Face hub ({type(error).__name__})")
        return name

    return hub_model
