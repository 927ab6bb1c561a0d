"""Training under the rule of Windows: a mapped file cannot be renamed, replaced or deleted."""

import errno
import gc
import os
import tempfile
import weakref
from pathlib import Path

import numpy as np
import pytest

from tagger import Tagger
from tagger.training import neural

SENTENCE = [["Ingrid", "left", "Lisbon"]]


@pytest.fixture(autouse=True)
def windows_rule(monkeypatch):
    mappings = []  # each file's status, and its mapping for as long as that lives
    memmap = np.memmap

    def recording(path, *arguments):
        array = memmap(path, *arguments)
        mappings.append((Path(path).stat(), weakref.ref(array.base)))
        return array

    def is_mapped(path, dir_fd):
        try:
            status = os.stat(path, dir_fd=dir_fd)
        except FileNotFoundError:
            return False
        return any(os.path.samestat(status, own) and live() is not None for own, live in mappings)

    def refusing(function):
        def guarded(*paths, **options):
            if any(is_mapped(path, options.get("dir_fd")) for path in paths):
                raise PermissionError(errno.EACCES, "Access is denied")
            return function(*paths, **options)

        return guarded

    monkeypatch.setattr(np, "memmap", recording)
    for name in ("rename", "replace", "unlink", "remove"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    gc.disable()  # a lucky collection must not be what closes a file
    yield
    gc.enable()


@pytest.fixture
def train(run, sample):
    words = sorted(set((sample / "dev.conll").read_text("utf-8").split()))
    vectors = np.random.default_rng(0).normal(size=(len(words), 4))
    rows = [" ".join([word, *map(str, own)]) for word, own in zip(words, vectors, strict=True)]
    for name in ("v.txt", "w.txt"):
        Path(name).write_text("\n".join(rows), "utf-8")
    Path("c.yaml").write_text(
        f"data: {{train: {sample}/dev.conll}}\ntrain: {{epochs: 2}}\noutput: m\n"
        "model: {vectors: [v.txt, w.txt], units: 8}"
    )
    return lambda *flags: run("train", "c.yaml", *flags)


@pytest.mark.parametrize("setting", ["train.seed=2", "train.init_from=m", "train.teacher=m"])
def test_a_run_is_saved_and_replaced(train, setting):
    first = train("--set=train.epochs=12", "--set=train.lr=0.03")
    assert first.status == 0, first.err
    before = Path("m/weights.safetensors").read_bytes()
    second = train("--force", f"--set={setting}")
    assert second.status == 0, second.err
    assert Path("m/weights.safetensors").read_bytes() != before
    assert Tagger.load("m").tag(SENTENCE)[0].tags and not Path("m/.training").exists()


def test_an_interrupted_run_is_saved_and_resumed(train, monkeypatch):
    run_epoch = neural.NeuralTrainer.run_epoch

    def stopping(self, epoch, advance):
        if epoch == 2:
            raise KeyboardInterrupt
        return run_epoch(self, epoch, advance)

    with monkeypatch.context() as patch:
        patch.setattr(neural.NeuralTrainer, "run_epoch", stopping)
        assert train().status == 130
    assert train("--resume").status == 0


def test_a_run_that_fails_leaves_nothing(train):
    Path("w.txt").write_text("unheard 1 2 3 4\n")
    assert "it has only 0.0%" in train().err and not Path("m").exists()


def test_a_sweep_is_saved_and_replaced(train):
    sweep = "--set=sweep.train.seed=[1, 2]"
    assert train(sweep).status == train(sweep, "--force", "--set=train.epochs=1").status == 0
    assert len(list(Path("m").glob("*/vectors.bin"))) == 2


def test_an_audit_leaves_no_temporary_files(train, run, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("temporary").absolute()))
    assert run("audit", "c.yaml", "--folds=2").status == 0
    assert not list(Path("temporary").rglob("vectors.bin"))


def test_a_model_that_another_program_uses_stays_whole(train):
    train()
    in_use = Tagger.load("m")
    before = {path: path.read_bytes() for path in Path("m").glob("[a-z]*")}
    result = train("--force", "--set=train.seed=2")
    assert result.status == 1 and "Close any program that uses it" in result.err
    assert {path: path.read_bytes() for path in Path("m").glob("[a-z]*")} == before
    assert in_use.tag(SENTENCE)[0].tags
    del in_use
    assert train("--resume", "--set=train.seed=2").status == 0
