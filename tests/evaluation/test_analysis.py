"""Kinds of errors, the bootstrap and calibration."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tagger.evaluation import bootstrap
from tagger.evaluation.reliability import reliability
from tagger.evaluation.scores import Comparison
from tagger.schemes import UNKNOWN, Scheme
from tagger.sentence import Sentence

ROWS = """Ada B-PER B-PER
Moen I-PER O
left O B-ORG
Oslo B-LOC B-ORG

for O O
Lima B-LOC O
with O O
Bo B-PER B-PER
"""


def test_each_kind_of_error_is_listed_by_line(run):
    Path("a.conll").write_text(ROWS)
    Path("train.conll").write_text("Bo B-PER\nin O\nLima B-LOC\n")
    report = json.loads(run("score", "a.conll", "--errors", "--json", "--train", "train.conll").out)
    assert [(error["where"], error["kind"]) for error in report["error_list"]] == [
        ("a.conll:1", "wrong_boundary"),
        ("a.conll:3", "spurious"),
        ("a.conll:4", "wrong_label"),
        ("a.conll:7", "missed"),
    ]
    assert report["confusion"] == {
        "(none)": {"ORG": 1, "PER": 1},
        "LOC": {"(none)": 1, "ORG": 1},
        "PER": {"(none)": 1, "PER": 1},
    }
    assert (report["seen"]["recall"], report["seen"]["precision"]) == (0.5, 1)
    assert (report["unseen"]["f1"], report["unseen"]["support"]) == (0, 2)
    text = run("score", "a.conll", "--errors").out
    assert 'a.conll:1: wrong boundary: gold PER "Ada Moen", predicted PER "Ada"' in text


@given(st.lists(st.tuples(*[st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"])] * 2), min_size=1))
def test_the_kinds_add_up_to_the_totals(rows):
    gold, predicted = map(list, zip(*rows, strict=True))
    comparison = Comparison([Sentence(gold, gold)], [predicted], Scheme("iob2"))
    kinds = Counter(mistake.kind for _, found in comparison.mistakes() for mistake in found)
    right, found, wanted = comparison.tallies[0]
    paired = right + kinds["wrong_label"] + kinds["wrong_boundary"]
    assert (paired + kinds["spurious"], paired + kinds["missed"]) == (found, wanted)


def test_nothing_at_an_unknown_tag_is_scored():
    gold = ["B-X", "O", "B-X", UNKNOWN, UNKNOWN, "O", "O"]
    predicted = ["B-X", "O", "B-X", "I-X", "B-X", "O", "B-X"]
    comparison = Comparison([Sentence(gold, gold)], [predicted], Scheme("iob2"))
    report = comparison.report()
    assert (report["tokens"], report["precision"], report["recall"]) == (5, 0.5, 1)
    assert comparison.verdicts() == [True, None, None, False]


def simulated(random, wanted, skill):
    right = random.binomial(wanted, skill)
    return np.column_stack([right, right + random.poisson(0.2, len(wanted)), wanted])


def test_the_interval_agrees_with_scipys():
    random = np.random.default_rng(0)
    tallies = simulated(random, random.poisson(1.6, 400), 0.85)
    theirs = stats.bootstrap(
        (np.arange(400),),
        lambda rows: bootstrap.score_of(tallies[rows].sum(axis=0)),
        method="percentile",
        n_resamples=3000,
        vectorized=False,
        rng=1,
    )
    assert bootstrap.interval(tallies) == pytest.approx(list(theirs.confidence_interval), abs=0.003)


def test_equal_systems_are_called_different_one_time_in_twenty():
    random, rejections = np.random.default_rng(0), 0
    for seed in range(600):
        wanted, skill = random.poisson(1.6, 300), random.beta(6, 1, 300)  # some are hard for both
        one, other = (simulated(random, wanted, skill) for _ in range(2))
        rejections += bootstrap.paired_test([one], [other], 400, seed).p_value < 0.05
    assert 0.03 < rejections / 600 < 0.07


def test_a_real_difference_is_found_and_none_with_itself():
    random = np.random.default_rng(0)
    wanted = random.poisson(1.6, 2000)
    worse, better = (simulated(random, wanted, skill) for skill in (0.8, 0.85))
    test = bootstrap.paired_test([worse], [better], 2000)
    assert test.p_value < 0.01 and 0 < test.low < test.value < test.high
    assert bootstrap.paired_test([worse], [worse], 2000) == (0, 0, 0, 1)


def test_the_spread_between_seeds_counts():
    random = np.random.default_rng(0)
    wanted = random.poisson(1.6, 20_000)
    one, other = ([simulated(random, wanted, s) for s in g] for g in ((0.7, 0.9), (0.72, 0.92)))
    assert bootstrap.paired_test(one[:1], other[:1], 2000).p_value < 0.01
    assert bootstrap.paired_test(one, other, 1000).p_value > 0.2


def test_the_calibration_error():
    found = reliability([1.0, 0.9, 0.25, 0.25, 0.5], [True, False, True, False, None])
    assert found["expected_calibration_error"] == pytest.approx((0.9 + 0.5) / 4)
    assert [(b["low"], b["count"], b["precision"]) for b in found["bins"]] == [
        (0.2, 2, 0.5),
        (0.9, 2, 0.5),
    ]
