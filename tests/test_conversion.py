import json
from itertools import product
from pathlib import Path

import pytest

from tagger.schemes import PREFIXES

IOB2 = "Ida\tB-PER\nMoen\tI-PER\nPer\tB-PER\nleft\tO\n\nOslo\tB-LOC\n,\tO\n\n"
FORMATS = ["conll", "conllu", "jsonl", "csv"]


@pytest.fixture
def convert(run):
    def convert(text, *arguments):
        Path("data").write_bytes(text.encode())
        return run("convert", "data", *arguments)

    return convert


@pytest.mark.parametrize(("name", "scheme"), list(product(FORMATS, PREFIXES)))
def test_there_and_back(convert, name, scheme):
    there = convert(IOB2, "--to", name, "--scheme", scheme).out
    assert convert(there, "--to", "conll", "--scheme", "iob2").out == IOB2
    within = convert(convert(IOB2, "--to", name).out, "--scheme", scheme).out
    assert within == there


@pytest.mark.parametrize("name", FORMATS)
def test_io_there_and_back(convert, name):
    text = "Ida\tB-PER\nMoen\tI-PER\nis\tO\nnot\tO\nhere\tO\n\n"
    there = convert(text, "--to", name, "--scheme", "io").out
    assert convert(there, "--to", "conll", "--scheme", "iob2").out == text


def test_formats_without_tags(convert):
    assert convert(IOB2, "--to", "tokens").out == "Ida Moen Per left\nOslo ,\n"
    assert convert("Ida left. Per came.\n", "--to", "tokens").out == "Ida left .\nPer came .\n"


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (IOB2, "--scheme io", 'data:3: in the scheme io, "Per" would join'),
        ("a B\nb O\n", "--scheme io", "data:1: in the scheme io"),
        (IOB2, "--scheme none", "cannot be written in the scheme none"),
        ("a NN\nb VB\n", "--scheme iob2", "plain labels cannot be written"),
        (json.dumps({"tokens": ["a\tb"], "tags": ["O"]}), "--to conll", "data:1: a column file"),
        (json.dumps({"tokens": ["a b"]}), "--to tokens", "data:1: the tokens format"),
        (json.dumps({"tokens": ["\ud800"]}), "--to csv", "data:1: CSV cannot hold"),
    ],
)
def test_it_stops_before_losing_something(convert, text, arguments, message):
    result = convert(text, *arguments.split())
    assert result.status == 1
    assert message in result.err


def test_repairs_and_dropped_columns_are_announced(convert):
    text = "a DT B-X\nb NN O\nc NN I-X\nd NN O\ne NN B-X\n"
    result = convert(text, "--scheme", "iob2", "--to", "jsonl")
    assert json.loads(result.out)["tags"] == ["B-X", "O", "B-X", "O", "B-X"]
    assert "1 illegal IOB2 sequence" in result.err
    assert "data:3" in result.err
    assert "only its tokens and tags" in result.err


def test_it_needs_something_to_change(convert):
    assert convert(IOB2).status == 2
