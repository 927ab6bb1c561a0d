"""One `Tagger` in many threads, in other processes, and on Ray."""

import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tagger import Tagger
from tagger.features import vector_cache

ROOT = Path(__file__).parent.parent
KEPT = sorted((ROOT / "tests" / "models" / "kept").glob("*/*/"))


@pytest.fixture
def sentences(sample):
    blocks = (sample / "train.conll").read_text("utf-8").strip().split("\n\n")
    return [[row.split("\t")[0] for row in block.split("\n")] for block in blocks]


@pytest.mark.parametrize("folder", KEPT, ids=lambda folder: folder.name)
def test_threads_share_a_tagger_and_a_pickle_needs_no_folder(folder, sentences, monkeypatch):
    expected = Tagger.load(folder).tag(sentences, confidence=True)
    monkeypatch.setattr(vector_cache, "_MOST_FORMS", 64)
    pickled = pickle.dumps(Tagger.load(shutil.copytree(folder, "copy")))
    shutil.rmtree("copy")
    tagger = pickle.loads(pickled)
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda tokens: tagger.tag([tokens], confidence=True)[0], sentences * 3)
    for ours, theirs in zip(found, expected * 3, strict=True):
        assert (ours.tags, ours.confidence) == (theirs.tags, pytest.approx(theirs.confidence))


def test_the_ray_script_writes_what_predict_does(run, ner_model, sample):
    Path("in/sub").mkdir(parents=True)
    shutil.copy(sample / "dev.conll", "in")
    Path("in/sub/a.txt").write_text("Ada Moen left Oslo. She lives in Lima.\n")
    Path("in/b.csv").write_text(run("convert", sample / "test.conll", "--to", "csv").out)
    Path("in/bad.jsonl").write_text('{"tokens": 1}\n')
    arguments = [ROOT / "scripts" / "tag_with_ray.py", ner_model, "in", "out", "--workers=2"]
    environment = {key: value for key, value in os.environ.items() if key != "RAY_ADDRESS"}
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=280, env=environment
    )
    assert done.returncode == 1 and "tagged 3 of 4" in done.stderr, done.stderr
    assert "bad.jsonl:1" in done.stderr and not Path("out/bad.jsonl").exists()
    for name in ("dev.conll", "sub/a.txt", "b.csv"):
        assert (
            Path("out", name).read_text("utf-8")
            == run("predict", f"in/{name}", "-m", ner_model).out
        )
