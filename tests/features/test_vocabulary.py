import unicodedata

import numpy as np
import pytest

from tagger.decoding.restriction import Restriction
from tagger.features.batching import TrainingSet
from tagger.features.spelling import shapes
from tagger.features.vocabulary import BEGIN, END, UNKNOWN, Vocabulary, number_forms
from tagger.schemes import Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet

WORDS = Vocabulary({}, [], bigrams=False).extended([Sentence(["Café", "isn't", "12"])] * 2)


def test_shapes():
    tokens = ["McLaren", "4.50", "ЮНЕСКО", "北京", "हिन्दी", "a-b-c-d-e", ""]
    assert shapes(tokens) == ["XxXx", "d.d", "X", "a", "a", "x-x-x", ""]


@pytest.mark.parametrize(
    ("token", "twin"),
    [
        ("Café", unicodedata.normalize("NFD", "Café")),
        ("Café", "\ufeffCafé\u200b"),
        ("isn't", "isn’t"),
        ("12", "１２"),
    ],
)
def test_tokens_that_look_the_same_are_the_same(token, twin):
    for part in WORDS.encode([token, twin]):
        assert part[0].tolist() == part[1].tolist()


def test_case_and_digits_share_a_word_but_not_its_characters():
    lookups, characters, _ = WORDS.encode(["Café", "CAFÉ", "12", "99", "new"])
    words = lookups[:, 0].tolist()
    assert words[0] == words[1] != words[2] == words[3] != words[4] == 0
    assert characters[0].tolist() != characters[1].tolist()


@pytest.mark.parametrize(
    ("token", "seen"),
    [("", 0), ("\ud800", 1), ("😀", 1), ("z" * 10**6, 12)],
    ids=["empty", "surrogate", "emoji", "huge"],
)
def test_any_token_has_characters(token, seen):
    characters = WORDS.encode([token]).characters[0]
    assert characters[: seen + 2].tolist() == [BEGIN, *[UNKNOWN] * seen, END]


def test_a_character_sees_its_neighbours_within_the_sentence():
    vocabulary = Vocabulary({}, [], bigrams=True).extended([Sentence(list("北京人"))])
    forms = list(vocabulary.forms([Sentence(list("北京")), Sentence(list("人京"))]))
    assert forms[1:3] == [("京", "北", ""), ("人", "", "京")]
    known = vocabulary.encode(forms).lookups >= len(vocabulary.views)
    left = list(vocabulary.views).index("left_bigram")
    assert known[:, left].tolist() == [True, True, False, False]


def test_number_forms():
    forms, ids = number_forms("abacb")
    assert (forms, ids.tolist()) == (["a", "b", "c"], [0, 1, 0, 2, 1])


@pytest.mark.parametrize("count", [1, 7, 500])
def test_an_epoch_holds_each_sentence_once_with_its_own_tags(count):
    random = np.random.default_rng(0)
    labels = tuple(f"{n:02}" for n in range(60))
    sentences = [Sentence(["w"] * n, [label] * n) for n, label in enumerate(labels, 1)]
    data = TrainingSet(
        sentences, Restriction(TagSet(Scheme("none"), labels)).encode(sentences), WORDS
    )
    seen = []
    for group in data.groups(count, random):
        batch = data.batch(group, random)
        seen += [tags.tolist() for tags in np.split(batch.codes, batch.offsets[1:-1])]
    assert sorted(seen) == [[n] * (n + 1) for n in range(60)]
