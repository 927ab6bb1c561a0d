"""Folders that earlier releases wrote. They are never made again: each must open as it is."""

import json
import shutil
import zlib
from pathlib import Path

import onnx
import pytest

from tagger import Tagger, TaggerError
from tagger.models.folder import FORMAT_VERSION

KEPT = Path(__file__).parent / "kept"


@pytest.mark.parametrize(
    "folder", sorted(KEPT.glob("*/*/")), ids=lambda f: f"{f.parent.name}/{f.name}"
)
def test_it_predicts_as_it_did_and_can_be_inspected(run, folder):
    then = [
        json.loads(line) for line in folder.with_suffix(".jsonl").read_text("utf-8").splitlines()
    ]
    result = run("predict", KEPT / "input.txt", "-m", folder, "--confidence")
    for old, new in zip(then, map(json.loads, result.out.splitlines()), strict=True):
        assert (new["tokens"], new["predicted"]) == (old["tokens"], old["predicted"])
        assert new["confidence"] == pytest.approx(old["confidence"], abs=1e-4)
    facts = json.loads(run("inspect", "-m", folder, "--json").out)
    assert facts["metrics"] == json.loads((folder / "metrics.json").read_text())


@pytest.mark.parametrize(
    "folder", sorted(KEPT.glob("*/*/")), ids=lambda f: f"{f.parent.name}/{f.name}"
)
def test_it_opens_with_windows_line_ends(run, folder):
    def answers():
        facts = json.loads(run("inspect", "-m", copy, "--json").out)
        del facts["bytes"]
        return facts, run("predict", KEPT / "input.txt", "-m", copy, "--confidence").out

    copy = Path(shutil.copytree(folder, "m"))
    before = answers()
    for path in (*copy.glob("*.json"), *copy.glob("*.yaml")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert answers() == before


def test_its_list_of_entities_still_tells_seen_from_unseen(run):
    folder = KEPT / "version1" / "linear"
    seen = next(
        e for e in json.loads((folder / "training_entities.json").read_text()) if e.isalpha()
    )
    Path("a.conll").write_text(f"{seen}\tB-PER\n\nQwzx\tB-PER\n\nZxwq\tB-LOC\n", "utf-8")
    report = json.loads(run("eval", "a.conll", "-m", folder, "--errors", "--json").out)
    assert (report["seen"]["support"], report["unseen"]["support"]) == (1, 2)


def test_every_type_is_kept_in_this_format():
    cards = (KEPT / f"version{FORMAT_VERSION}").glob("*/model.json")
    kept = {json.loads(card.read_text())["type"] for card in cards}
    assert kept == {"neural", "transformer", "linear", "hmm"}


@pytest.mark.parametrize("kind", ["neural", "linear", "hmm", "vectors", "transformer"])
def test_any_file_cut_short_gives_an_error_and_no_traceback(run, kind):
    for path in sorted((KEPT / "version1" / kind).iterdir()):
        copy = Path(shutil.copytree(path.parent, f"{path.name}.copy"))
        (copy / path.name).write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        is_needed = path.suffix in (".onnx", ".safetensors", ".bin") or path.stem in (
            "model",
            "vocabulary",
        )
        assert run("predict", KEPT / "input.txt", "-m", copy).status == is_needed
        assert run("inspect", "-m", copy).status >= is_needed


def test_nothing_outside_the_folder_is_read(run):
    copy = Path(shutil.copytree(KEPT / "version1" / "neural", "m"))
    Path("outside.yaml").write_text("model: {head: softmax}")
    (copy / "config.yaml").write_text("extends: ../outside.yaml\ndata: {train: t}")
    assert json.loads(run("inspect", "-m", copy, "--json").out)["model"] == {}
    onnx.save(
        onnx.load(copy / "words.onnx"),
        "g.onnx",
        save_as_external_data=True,
        location="data",
        size_threshold=0,
    )
    graph, card = Path("g.onnx").read_bytes(), json.loads((copy / "model.json").read_text())
    card["crc32"] |= {"words.onnx": zlib.crc32(graph), "model.json": None}
    (copy / "model.json").write_text(json.dumps(card))
    (copy / "words.onnx").write_bytes(graph)
    with pytest.raises(TaggerError, match="names other files"):
        Tagger.load(copy)
    (copy / "vocabulary.json").rename("vocabulary.json")
    (copy / "vocabulary.json").symlink_to("../vocabulary.json")
    with pytest.raises(TaggerError, match="a link out of the model's folder"):
        Tagger.load(copy)
