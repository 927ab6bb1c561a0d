"""The files in cases/, each of which stands for a kind that people bring."""

import gzip
import json
from pathlib import Path

import pytest

from tagger.formats import source

FOLDER = Path(__file__).parent / "cases"
CASES = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_bytes().splitlines()]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
readable = pytest.mark.parametrize(
    "case", [case for case in CASES if "error" not in case], ids=lambda case: case["file"]
)


def assert_right(run, path, case):
    result = run("convert", path, "--to", "jsonl", *case.get("args", []))
    if "error" in case:
        assert result.status == 1
        assert all(words in result.err.replace(".gz", "") for words in case["error"])
        return
    assert result.status == 0, result.err
    rows = [json.loads(line) for line in result.out.split("\n") if line]
    assert [{"tokens": row["tokens"], "tags": row["tags"]} for row in rows] == case["sentences"]


def content(case):
    return (FOLDER / "inputs" / case["file"]).read_bytes()


@each_case
def test_case(run, case):
    assert_right(run, FOLDER / "inputs" / case["file"], case)


@each_case
def test_gzip(run, save, case):
    assert_right(run, save(case["file"] + ".gz", gzip.compress(content(case))), case)


@readable
def test_the_content_is_enough_without_a_suffix(run, save, case):
    assert_right(run, save("data", content(case)), case)


@each_case
@pytest.mark.parametrize("newline", [b"\r\n", b"\r"])
def test_other_line_ends(run, save, case, newline):
    data = content(case).replace(b"\r\n", b"\n").replace(b"\n", newline)
    assert_right(run, save(case["file"], data), case)


@each_case
def test_chunk_borders_change_nothing(run, monkeypatch, ner_model, case):
    path = FOLDER / "inputs" / case["file"]
    commands = [("check", path, "--json"), ("predict", path, "-m", ner_model)]
    whole = [run(*command) for command in commands]
    for size in (1, 23):
        monkeypatch.setattr(source, "CHUNK_BYTES", size)
        assert_right(run, path, case)
        for command, expected in zip(commands, whole, strict=True):
            result = run(*command)
            assert (result.status, result.err) == (expected.status, expected.err)
            assert result.status or result.out == expected.out
