import contextlib
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagger.conversion import convert
from tagger.errors import TaggerError, ignore
from tagger.files.output import Output
from tagger.formats import WRITERS, Request, Want, open_corpus
from tagger.formats.column import landmark_of
from tagger.reading import Format, ReadOptions
from tagger.sentence import Sentence

quick = settings(max_examples=80, suppress_health_check=list(HealthCheck))
with_tags = pytest.mark.parametrize("name", ["conll", "conllu", "jsonl", "csv"])

AWKWARD = [
    *["#", "#a", "# a = b", "_", "-", '"', '""', '""""', '"a,b"', "'", "'=", "=1", ",", ";", "|"],
    *["token", "tag", "word", "O", "I", "B-PER", "1", "2", "1-2", "-DOCSTART-", "a b", " ", " a"],
    *["\u00a0", "\u3000", "\u2028", "\ufeff", "\x85", "\t", "\n", "\r", "", "{", "\\"],
]
TAG_SETS = [
    ["O", "B-PER", "I-PER", "B-a b", "B-x=y|z%7C"],
    ["NOUN", "VERB", "X"],
    ["NN", "#", ",", "-LRB-", "''", "n"],
    ["Case=Nom|Number=Sing", "Polarity=Neg"],
]


@st.composite
def corpora(draw, tokens):
    pairs = st.tuples(tokens, st.sampled_from(draw(st.sampled_from(TAG_SETS))))
    rows = draw(st.lists(st.lists(pairs, min_size=1, max_size=5), min_size=1, max_size=3))
    return [Sentence(*map(list, zip(*row, strict=True))) for row in rows]


def written(name, sentences):
    return "".join(map(WRITERS[name](landmark_of(sentences)).write, sentences))


def assert_read_back(save, name, text, sentences):
    reader = open_corpus(save(f"a.{name}", text), Request(Want.GOLD))
    assert [(s.tokens, s.tags) for s in reader.sentences()] == [
        (s.tokens, s.tags) for s in sentences
    ]


@with_tags
@quick
@given(corpora(st.text("#@abæ王", min_size=2, max_size=5)))
def test_ordinary_sentences_are_written_and_read_back(save, name, sentences):
    assert_read_back(save, name, written(name, sentences), sentences)


@with_tags
@quick
@given(corpora(st.sampled_from(AWKWARD) | st.text(max_size=3)))
def test_any_sentence_is_read_back_or_refused(save, name, sentences):
    try:
        text = written(name, sentences)
    except TaggerError as error:
        assert name != "jsonl"
        assert "--to jsonl" in str(error)
    else:
        assert_read_back(save, name, text, sentences)


@st.composite
def damaged_files(draw):
    paths = sorted((Path(__file__).parent / "cases" / "inputs").iterdir())
    data = draw(st.sampled_from(paths)).read_bytes()
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.sampled_from(AWKWARD)).encode()
        data = data[:start] + patch + data[start + draw(st.integers(0, 9)) :]
    return data


@pytest.mark.parametrize("name", [None, *get_args(Format)])
@quick
@given(st.binary(max_size=40) | damaged_files(), st.sampled_from(list(Want)))
def test_any_bytes_give_a_result_or_a_clean_error(save, name, data, want):
    with contextlib.suppress(TaggerError):
        reader = open_corpus(save("data", data), Request(want, ReadOptions(name)))
        scheme = "iobes" if want is Want.GOLD else None
        assert all(
            isinstance(text, str) for text in convert(reader, None, scheme, Output(), ignore)
        )
