from itertools import pairwise, product

import numpy as np
import pytest

from tagger.arrays import offsets_of
from tagger.decoding.states import States
from tagger.errors import TaggerError
from tagger.schemes import Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet


def decode(tagset, tags, offsets):
    states = States(tagset, tagset.scheme)
    return states.spell(states.path(tags, offsets))


def legal_paths(tagset, length):
    pairs, start, end = tagset.allowed()
    return [
        path
        for path in product(range(len(tagset)), repeat=length)
        if start[path[0]] and end[path[-1]] and all(pairs[pair] for pair in pairwise(path))
    ]


@pytest.mark.parametrize(
    ("name", "alphabet"),
    [
        ("iob1", "BI"),
        ("iob2", "BI"),
        ("iobes", "BIES"),
        ("bilou", "BILU"),
        ("bmes", "BMES"),
        ("io", ""),
    ],
)
def test_allowed_paths_are_exactly_the_legal_sequences_of_the_scheme(name, alphabet):
    scheme = Scheme(name)
    tagset = TagSet(scheme, ("LOC", "PER"), has_outside=True)
    paths = legal_paths(tagset, 3)
    # All in one batch, so that a sentence's spelling cannot lean on the one before.
    flat = decode(tagset, np.array(paths).ravel(), offsets_of([3] * len(paths)))
    spelt = [tuple(flat[low : low + 3]) for low in range(0, len(flat), 3)]
    tags = [f"{prefix}-{label}" for prefix in alphabet for label in tagset.labels]
    every = product(["O", *(tags or tagset.labels)], repeat=3)
    assert sorted(spelt) == sorted(tags for tags in every if not any(scheme.faults(tags)))
    assert [tuple(tagset.encode(tags)) for tags in spelt] == paths


def fitted(scheme, *tags):
    return TagSet.fit([Sentence(list(tags), list(tags))], scheme)


def test_an_illegal_sequence_is_repaired_into_a_legal_path():
    tagset = fitted(Scheme("iob2"), "O", "I-PER", "I-LOC")
    numbers = np.array(tagset.encode(["O", "I-PER", "I-PER", "I-LOC"]))
    assert decode(tagset, numbers, offsets_of([4])) == ["O", "B-PER", "I-PER", "B-LOC"]


def test_segmentation_has_no_outside_tag():
    tagset = fitted(Scheme("bmes"), "B", "E", "S")
    assert decode(tagset, np.arange(len(tagset)), offsets_of([4])) == ["B", "M", "E", "S"]


def test_the_answer_is_spelt_as_the_training_data_was():
    tagset = fitted(Scheme("iob2", "_", lower_case=True), "b_per", "o")
    tags = ["b_per", "i_per", "o"]
    assert decode(tagset, np.array(tagset.encode(tags)), offsets_of([3])) == tags


def test_the_limit_counts_iobes_tags():
    assert len(fitted(Scheme("iob2"), *(f"B-{n}" for n in range(1024)))) == 4096
    with pytest.raises(TaggerError, match=r"4,097 distinct tags.*4,096.*wrong tag column"):
        fitted(Scheme("iob2"), "O", *(f"B-{n}" for n in range(1024)))
