import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.scheme_detection import detect_scheme, illegal_sequences
from tagger.schemes import PREFIXES, Scheme, Span, scheme_name
from tagger.sentence import Sentence

SPANS = [Span("A", 0, 3), Span("A", 3, 4), Span("B", 5, 6)]
SPELT = {
    "iob1": "I-A I-A I-A B-A O I-B",
    "iob2": "B-A I-A I-A B-A O B-B",
    "iobes": "B-A I-A E-A S-A O S-B",
    "bilou": "B-A I-A L-A U-A O U-B",
    "bmes": "B-A M-A E-A S-A O S-B",
}


def corpus(*rows):
    tags = [row.split(" ") for row in rows]
    return [Sentence(["w"] * len(row), row, "f", range(1, len(row) + 1)) for row in tags]


@pytest.mark.parametrize("name", SPELT)
def test_spelling(name):
    assert Scheme(name).tags(SPANS, 6) == SPELT[name].split()
    assert detect_scheme(corpus(SPELT[name])) == Scheme(name)


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.sampled_from(["A", "B-x", "O"]))),
    st.sampled_from(list(PREFIXES)),
    st.sampled_from("-_"),
    st.booleans(),
)
def test_every_scheme_keeps_the_spans(shapes, name, separator, lower_case):
    spans, end = [], 0
    for gap, length, label in shapes:
        spans.append(Span(label, end + gap, end + gap + length))
        end += gap + length
    scheme = Scheme(name, separator, lower_case)
    tags = scheme.tags(spans, end)
    assert scheme.spans(tags) == spans
    assert not list(scheme.faults(tags))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["B-A O B-A I-A", "O I-A"], Scheme("iob2")),
        (["I-A O I-B I-B"], Scheme("iob1")),
        (["B I O"], Scheme("iob2")),
        (["B M E S"], Scheme("bmes")),
        (["b_A i_A o"], Scheme("iob2", "_", True)),
        (["PER O O LOC O"], Scheme("io")),
        (["O O"], Scheme("iob2")),
        (["NN IN -LRB- SYM"], Scheme("none")),
        (["N V O L S"], Scheme("none")),
    ],
)
def test_detection(rows, expected):
    assert detect_scheme(corpus(*rows)) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B-PER 0 O", 'f:2: "0" is not an IOB2 tag. Did you mean "O"'),
        ("O PER-B PER-I", 'f:2: .* Write it as "B-PER"'),
        ("B-PER BPER O", 'f:2: .* Did you mean "B-PER"'),
        ("B-PER B O", 'f:2: "B" is not'),
        ("PER O O O 0 O", 'f:5: "0"'),
        ("Kategorie B-PER O", "f:1: .* If this row is a header"),
        ("B-PER B-PER\u00a0", "f:2: .* invisible character"),
        ("NN NN\u200b", "f:2: .* invisible character"),
    ],
)
def test_near_misses_are_refused(row, message):
    with pytest.raises(TaggerError, match=message):
        detect_scheme(corpus(row))


def test_a_declared_scheme_wins():
    assert detect_scheme(corpus("B-PER 0"), "none") == Scheme("none")
    assert detect_scheme(corpus("I-A O"), scheme_name("BIO")) == Scheme("iob2")


def test_illegal_sequences_name_the_token():
    faults = illegal_sequences(corpus("O I-A B-A I-B"), Scheme("iob2"))
    assert [fault.where for fault in faults] == ["f:2", "f:4"]
