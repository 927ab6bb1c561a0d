from itertools import chain

import numpy as np
import pytest

from tagger import Tagger, TaggerError, predictor
from tagger.formats import Request, Want, read_labelled


@pytest.fixture(scope="module")
def tagger(ner_model):
    return Tagger.load(ner_model)


@pytest.fixture(scope="module")
def sentences(sample):
    return [s.tokens for s in read_labelled(str(sample / "train.conll"), Request(Want.GOLD))[1]]


def test_tags_and_entities(tagger):
    (prediction,) = tagger.tag([["Ada", "Moen", "lives", "in", "Oslo", "."]])
    assert prediction.tags == ["B-PER", "I-PER", "O", "O", "B-LOC", "O"]
    assert [e[:4] for e in prediction.entities] == [
        ("PER", "Ada Moen", 0, 2),
        ("LOC", "Oslo", 4, 5),
    ]


def test_offsets_point_into_the_untouched_text(tagger):
    text = (
        "👩‍👩‍👧  Zoe\u0308  Moen\u200b lives in Oslo.\nShe flew from\u00a0Lima to Ac\u00adcra 🇬🇭."
    )
    (prediction,) = tagger.tag_text([text])
    assert len(prediction.entities) >= 3
    assert "".join(prediction.tokens) == "".join(text.split())
    for entity in prediction.entities:
        assert text[entity.start_char : entity.end_char] == entity.text
        assert "".join(entity.text.split()) == "".join(prediction.tokens[entity.start : entity.end])


def test_the_sentences_of_a_text_are_tagged_apart(tagger):
    texts = ["He lives in Oslo.", "Ada Moen left."]
    whole, *parts = tagger.tag_text([" ".join(texts), *texts])
    assert whole.tags == parts[0].tags + parts[1].tags


def test_nothing_in_gives_nothing_out(tagger):
    assert tagger.tag([]) == []
    assert [len(p.tags) for p in tagger.tag([[], ["Ada"], [], [""]])] == [0, 1, 0, 1]
    assert [p.tags for p in tagger.tag_text(["", " "])] == [[], []]


def test_tags_depend_on_no_batch_order_or_thread_count(ner_model, sentences, monkeypatch):
    alone = [Tagger.load(ner_model, threads=1)] * len(sentences)
    expected = [tagger.tag([s])[0].tags for tagger, s in zip(alone, sentences, strict=True)]
    monkeypatch.setattr(predictor, "_WINDOW_TOKENS", 100)
    found = Tagger.load(ner_model, threads=3).tag(reversed(sentences))
    assert [prediction.tags for prediction in reversed(found)] == expected


def test_nonsense_gets_legal_tags(tagger, sentences):
    words = np.random.default_rng(0).permutation(list(chain(*sentences))).tolist()
    for prediction in tagger.tag([words[low : low + 7] for low in range(0, len(words), 7)]):
        assert not any(prediction.scheme.faults(prediction.tags))


def test_scores_that_are_not_finite_give_no_tags(tagger):
    class Diverged:
        def chain(self, sentences):
            scores = tagger.model.chain(sentences)
            scores.emissions[0, 1] = np.nan
            return scores

    with pytest.raises(TaggerError, match="not finite"):
        Tagger(tagger.card, Diverged()).tag([["Ada", "left"]])


def test_the_sentence_limit(tagger):
    with pytest.raises(TaggerError, match=r"<sentences>:2: .*200,000 tokens"):
        tagger.tag([["a"], ["a"] * 200_001])


@pytest.mark.parametrize(
    ("method", "argument"),
    [
        ("tag", "Ada"),
        ("tag", ["Ada", "left"]),
        ("tag", [[1]]),
        ("tag", [{"tokens": ["Ada"]}]),
        ("tag_text", "Ada"),
        ("tag_text", [["Ada"]]),
    ],
)
def test_a_string_is_never_taken_for_a_list(tagger, method, argument):
    with pytest.raises(TypeError, match=method):
        getattr(tagger, method)(argument)
