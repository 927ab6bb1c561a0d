"""A run that is stopped at any moment loses nothing."""

import errno
import json
import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tagger import Tagger
from tagger.training import checkpoint, linear, neural, saving


@pytest.fixture
def train(run, sample):
    Path("t.conll").write_bytes((sample / "dev.conll").read_bytes())
    Path("c.yaml").write_text("data: {train: t.conll}\ntrain: {epochs: 4}\nmodel: {units: 8}")
    return lambda *flags: run("train", "c.yaml", *flags)


def weights(folder):
    return Path(folder, "weights.safetensors").read_bytes()


def fail_at(patch, owner, name, number, error):
    calls, original = count(1), getattr(owner, name)

    def failing(*arguments, **options):
        if next(calls) == number:
            raise error
        return original(*arguments, **options)

    patch.setattr(owner, name, failing)


@pytest.mark.parametrize("epoch", [1, 3])
def test_ctrl_c_keeps_the_best_model_and_resume_ends_as_an_unbroken_run(train, monkeypatch, epoch):
    unbroken = train("--set", "output=whole")
    with monkeypatch.context() as patch:
        fail_at(patch, neural.NeuralTrainer, "run_epoch", epoch, KeyboardInterrupt)
        assert train().status == 130
    if epoch > 1:
        assert Tagger.load("runs/c").tag([["Ada"]])[0].tags
        assert "--resume goes on" in train("--set", "output=runs/c").err
    resumed = train("--resume")
    assert ("going on after epoch 2" in resumed.err) == (epoch > 1)
    assert (resumed.out, weights("runs/c")) == (unbroken.out, weights("whole"))
    assert sorted(os.listdir("runs/c")) == sorted(os.listdir("whole"))
    again = train("--resume")
    assert (again.status, again.out) == (0, unbroken.out) and "is finished" in again.err


def test_a_crash_at_every_rename_can_be_resumed(train):
    """A forked run dies without any clean-up, as under kill -9."""
    train("--set", "output=whole", "--set", "train.epochs=2")
    code = """
import itertools, os
from tagger.cli import app
import tagger.training.neural
def train(name):
    flags = ["--set=train.epochs=2", f"--set=output={name}"]
    app(["train", "c.yaml", *flags], standalone_mode=False)
train("warm")
for number in itertools.count(1):
    if not os.fork():
        calls, replace = itertools.count(1), os.replace
        os.replace = lambda *paths: os._exit(9) if next(calls) == number else replace(*paths)
        train(f"crash{number}")
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, timeout=250)
    folders = list(Path().glob("crash*"))
    assert len(folders) > 20
    for folder in folders:
        assert train("--resume", "--set=train.epochs=2", f"--set=output={folder}").status == 0
        assert weights(folder) == weights("whole") and not (folder / ".training").exists()


def test_sigterm_keeps_a_usable_model(command, train):
    arguments = [
        *command,
        "train",
        "c.yaml",
        "--set=train.epochs=9999",
        "--set=train.patience=9999",
    ]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("epoch"))
        process.send_signal(signal.SIGTERM)
        assert "saved it in runs/c" in process.stderr.read()
    assert process.returncode == 143 and Tagger.load("runs/c").tag([["Ada"]])[0].tags


def test_resume_refuses_other_data_and_other_settings(train, monkeypatch):
    with monkeypatch.context() as patch:
        fail_at(patch, neural.NeuralTrainer, "run_epoch", 2, KeyboardInterrupt)
        train()
    assert "the config has changed" in train("--resume", "--set", "train.seed=2").err
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tagger.training.provenance._RECIPE", 0)
        assert "another version of tagger" in train("--resume").err
    text = Path("t.conll").read_bytes()
    Path("t.conll").write_bytes(text + b"\nx\tO\n")
    assert "t.conll has changed" in train("--resume").err
    Path("t.conll").write_bytes(text)
    assert "going on after epoch 1" in train("--resume").err


def test_a_finished_run_of_another_recipe_is_finished_but_no_sweep_counts_it(train):
    sweep = "--set=sweep.train.seed=[1, 2]", "--set=train.epochs=1", "--set=output=s"
    first, _ = train("--set=output=m"), train(*sweep)
    for path in Path().glob("[ms]/**/provenance.json"):
        fields = json.loads(path.read_text())
        del fields["recipe"]
        path.write_text(json.dumps(fields))
    assert train("--resume", "--set=output=m").out == first.out
    assert "by an earlier tagger" in train(*sweep).err


def test_a_stop_while_saving_waits_for_the_model(train, monkeypatch):
    fit = saving.calibrate
    monkeypatch.setattr(
        saving, "calibrate", lambda *given: signal.raise_signal(signal.SIGINT) or fit(*given)
    )
    assert train("--set=model.type=hmm").status == 130
    assert "is finished" in train("--set=model.type=hmm", "--resume").err


def test_a_checkpoint_outlives_a_bad_forced_run_and_is_checked(train, monkeypatch):
    Path("runs/c").mkdir(parents=True)
    with monkeypatch.context() as patch:
        fail_at(patch, neural.NeuralTrainer, "run_epoch", 2, KeyboardInterrupt)
        train()
    Path("runs/c").rmdir()
    Path("v.txt").write_text("broken")
    assert train("--force", "--set=output=runs/c-2", "--set=model.vectors=v.txt").status == 1
    path = Path("runs/c-2/.training/checkpoint.npz")
    data = path.read_bytes()
    path.write_bytes(data[:2000] + bytes(1000) + data[3000:])
    assert "damaged" in train("--resume").err
    path.write_bytes(data)
    assert "going on after epoch 1" in train("--resume").err


def test_a_full_disk_leaves_the_last_good_model(train, monkeypatch):
    train("--set", "output=whole")
    with monkeypatch.context() as patch:
        fail_at(patch, checkpoint.np, "savez", 3, OSError(errno.ENOSPC, "No space left"))
        result = train()
    assert result.status == 1 and "No space left. Make room" in result.err
    assert json.loads(Path("runs/c/history.json").read_text())["interrupted"]
    assert train("--resume").status == 0 and weights("runs/c") == weights("whole")


def test_an_unfinished_model_never_replaces_a_finished_one(train, monkeypatch):
    train("--set=output=m")
    before, changed = weights("m"), ("--set=output=m", "--set=model.type=linear")
    with monkeypatch.context() as patch:
        fail_at(patch, linear.LinearProblem, "objective", 4, KeyboardInterrupt)
        assert train("--force", *changed).status == 130
    assert weights("m") == before and Tagger.load("m/interrupted").card.type == "linear"
    assert train("--resume", *changed).status == 0
    assert Tagger.load("m").card.type == "linear" and not Path("m/interrupted").exists()


# A thread of the process group that outlives the command can abort the process as it exits.
TAGGER_AND_ITS_THREADS = """
import runpy
from pathlib import Path
try:
    runpy.run_module("tagger", run_name="__main__")  # as `-m tagger` does
finally:
    assert not any("gloo" in name.read_text() for name in Path("/proc/self/task").glob("*/comm"))
"""


def test_two_processes_under_torchrun_train_the_same_model(train):
    train("--set", "output=one")
    Path("checked.py").write_text(TAGGER_AND_ITS_THREADS)
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    done = subprocess.run(
        [sys.executable, *launcher, "checked.py", "train", "c.yaml"],
        capture_output=True,
        text=True,
        timeout=200,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"},
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("overall") == done.stderr.count("epoch 4/4") == 1
    assert os.listdir("runs") == ["c"] and weights("runs/c") == weights("one")
