import numpy as np
import pytest

from tagger.features.feature_set import FeatureSet
from tagger.sentence import Sentence
from tagger.templates import parse_feature, parse_templates, spell


def names(features, tokens):
    found, _ = features.at([Sentence(tokens)])
    return [[features.name(f) for f in row if f >= 0] for row in found.T]


def test_features_by_name():
    texts = ["bias", "suffix2", "lower@-1..0 & is_title@0..1", "length@2"]
    features = FeatureSet.fit(parse_templates(texts), [Sentence(["New", "York"])])
    assert names(features, ["NEW", "Work"]) == [
        ["bias", "lower=new & is_title@1=yes", "length@2=<edge>"],
        ["bias", "suffix2=rk", "lower@-1=new & is_title=yes", "length@2=<edge>"],
    ]


def test_lookup_equals_a_dictionary_of_strings():
    random = np.random.default_rng(0)
    seen, new = (
        [Sentence([f"w{n}" for n in random.integers(words, size=size)]) for size in range(1, 40)]
        for words in (9, 12)
    )

    def trigrams(sentence):
        padded = ["<edge>", *sentence.tokens, "<edge>"]
        rows = zip(padded, padded[1:], padded[2:], strict=False)
        return [f"word@-1={a} & word={b} & word@1={c}" for a, b, c in rows]

    known = [name for sentence in seen for name in trigrams(sentence)]
    features = FeatureSet.fit(parse_templates(["word@-1&word&word@+1"]), seen, min_count=2)
    (found,), _ = features.at(new)
    expected = [n if known.count(n) >= 2 else None for s in new for n in trigrams(s)]
    assert [features.name(f) if f >= 0 else None for f in found] == expected
    assert parse_feature(known[0]) == (
        features.templates[0],
        ["<edge>", seen[0].tokens[0], "<edge>"],
    )


def test_templates_are_read_as_they_are_spelt():
    templates = parse_templates(["default", "column:pos@-1..1", "column:02", "word"])
    assert parse_templates(map(spell, templates)) == templates
    assert spell(templates[-1]) == "column:2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sufix3", 'Did you mean "suffix3"'),
        ("lower[-1]", 'Did you mean "lower@-1"'),
        ("word@2..1", "comes an offset"),
        ("word@0..1 & shape@0..2", "move together"),
        ("column:0", "count from 1"),
    ],
)
def test_faulty_templates(text, message):
    with pytest.raises(ValueError, match=message):
        parse_templates([text])
