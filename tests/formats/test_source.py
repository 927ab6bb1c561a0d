"""Bytes, limits, and where output goes."""

import gzip
import json
from pathlib import Path

import pytest

from tagger import limits
from tagger.errors import TaggerError

TEXT = "Tromsø\tB-LOC\ngrew\tO\n"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252", "utf-32"])
def test_another_encoding_needs_the_flag(read, encoding):
    with pytest.raises(TaggerError, match=r"a\.conll:1: .*--encoding"):
        read("a.conll", TEXT.encode(encoding))
    assert read("a.conll", TEXT.encode(encoding), encoding=encoding) == [["Tromsø/B-LOC", "grew/O"]]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.conll", b"a O\r\nb O\r\n\xf8 O\r\n", "a.conll:3: this is not UTF-8"),
        ("a.conll", b"a O\nb\0 O\n", "a.conll:2: a NUL"),
        ("a.conll", gzip.compress(b"a O\n"), "ends in .gz"),
        ("a.xlsx", b"PK\x03\x04\x14\0", "XLSX workbook. Save the sheet as CSV"),
        ("a.gz", b"a O\n", "a.gz: cannot be read"),
        ("a.gz", gzip.compress(b"a O\n" * 99)[:-9], "a.gz: cannot be read"),
    ],
    ids=["latin-1", "nul", "unnamed gzip", "workbook", "not gzip", "cut gzip"],
)
def test_what_is_not_text(read, name, data, message):
    with pytest.raises(TaggerError, match=message):
        read(name, data)


def test_a_long_line_is_refused_before_its_end(read):
    endless = gzip.compress(b"a" * 2**20) * 4096
    with pytest.raises(TaggerError, match=r"a\.gz:2: .*16 MiB\. Is this a text file"):
        read("a.gz", gzip.compress(b"a O\n") + endless)


def test_a_line_at_the_limit_is_kept(read):
    token = "a" * (limits.LINE_BYTES - 2)
    assert read("a.conll", f"{token}\tO\n") == [[f"{token}/O"]]


def test_missing_breaks_are_refused_before_the_end(read):
    endless = gzip.compress(b"a O\n" * 2**18) * 4096
    with pytest.raises(TaggerError, match=r"a\.conll\.gz:1: .*200,000 tokens.*blank lines"):
        read("a.conll.gz", endless)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conll", lambda n: "a O\n" * n),
        ("a.conllu", lambda n: "".join(f"{i + 1}\ta" + "\tX" * 8 + "\n" for i in range(n))),
        ("a.csv", lambda n: "sentence,token,tag\n" + "1,a,O\n" * n),
        ("a.jsonl", lambda n: json.dumps({"tokens": ["a"] * n})),
        ("a.tok", lambda n: "a " * n),
    ],
)
def test_the_sentence_limit_is_exact(read, monkeypatch, name, text):
    monkeypatch.setattr(limits, "SENTENCE_TOKENS", 50)
    assert len(read(name, text(50))[0]) == 50
    with pytest.raises(TaggerError, match="limit of 50 tokens"):
        read(name, text(51))


@pytest.mark.parametrize("command", ["check", "init", "score"])
def test_too_many_tags(run, save, command):
    text = "".join(f"w{n} B-T{n} B-T{n}\n\n" for n in range(limits.TAGS // 4 + 1))
    result = run(command, save("a.conll", text))
    assert result.status == 1
    assert "limit of 4,096. Is this the wrong tag column" in result.out + result.err


@pytest.mark.parametrize("name", ["a.conll", "a.conllu", "a.csv", "a.jsonl", "a.txt", "a.tok"])
def test_empty_input(run, save, name):
    assert run("convert", save(name, ""), "--to", "conll") == (0, "", "")
    assert "holds no sentences" in run("score", name).err


def test_output_may_name_the_input(run, save):
    assert run("convert", save("a.conll", TEXT), "--scheme", "bilou", "-o", "a.conll").status == 0
    assert Path("a.conll").read_text("utf-8") == TEXT.replace("B-", "U-")


def test_failed_output_leaves_the_old_file(run, save):
    save("out", "old")
    assert run("convert", save("a.conll", TEXT + "x\n"), "--to", "csv", "-o", "out").status == 1
    assert Path("out").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.conll", "out"]


def test_gzip_output(run, save):
    run("convert", save("a.conll", TEXT), "--to", "conll", "-o", "b.gz")
    assert gzip.decompress(Path("b.gz").read_bytes()).decode() == TEXT
