import json
from pathlib import Path

import pytest

CLEAN = "Ida B-PER\nleft O\n\nOslo B-LOC\ngrew O\nfast O\n\n"


@pytest.fixture
def check(run):
    def check(*texts):
        for name, text in zip("ab", texts, strict=False):
            Path(name).write_text(text, "utf-8")
        result = run("check", *"ab"[: len(texts)], "--json")
        report = json.loads(result.out)
        assert result.status == bool(report["errors"])
        return report

    return check


def places(problems):
    return [(problem["kind"], problem["where"]) for problem in problems]


def test_description(check):
    file = {
        "file": "a",
        "format": "conll",
        "layout": "tokens in column 1, tags in column 2",
        "scheme": "iob2",
        "sentences": 2,
        "tokens": 5,
        "lengths": {"min": 2, "median": 2.5, "max": 3},
        "unknown_tags": 0,
        "spans_inside_tokens": 0,
        "labels": {"PER": 1, "LOC": 1},
    }
    assert check(CLEAN) == {"files": [file], "errors": [], "warnings": []}


@pytest.mark.parametrize(
    ("texts", "kind", "where"),
    [
        ([CLEAN + "so O\nPer I-PER\n"], "illegal_sequence", "a:9"),
        ([CLEAN + "Per B-per\n"], "case_variant", "a:8"),
        ([CLEAN * 50 + "Per B-PRE\n"], "rare_label", "a:351"),
        ([CLEAN + "Ida B-LOC\nleft O\n"], "conflicting_tags", "a:8"),
        ([CLEAN, "so O\n\nIda B-PER\nleft O\n"], "shared_sentence", "b:3"),
        ([CLEAN + "so O\n" * 2001], "long_sentence", "a:8"),
        (["Ida\nleft\n"], "no_tags", "a"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_warnings(check, texts, kind, where):
    report = check(*texts)
    assert (places(report["warnings"]), report["errors"]) == ([(kind, where)], [])


def test_it_goes_on_past_errors(check):
    report = check(CLEAN + "x\ny O O\n", CLEAN + "x 0\ny 0\n")
    assert places(report["errors"]) == [
        ("unreadable", "a:8"),
        ("unreadable", "a:9"),
        ("foreign_tag", "b:8"),
        ("foreign_tag", "b:9"),
    ]


def test_a_missing_file_is_an_error(run):
    result = run("check", "nothing")
    assert result.status == 1
    assert "error: nothing: cannot be read" in result.out
