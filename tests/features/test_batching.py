from itertools import pairwise

import numpy as np
import pytest

from tagger.decoding.restriction import Restriction
from tagger.features.batching import TrainingSet
from tagger.features.vocabulary import Vocabulary
from tagger.schemes import UNKNOWN, Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet


@pytest.mark.parametrize("seed", range(5))
def test_swapping_changes_the_entities_but_not_their_labels_or_what_is_around_them(seed):
    random, tagset = np.random.default_rng(seed), TagSet(Scheme("iob2"), ("X", "Y"), True)
    tags = [random.choice(["O", "B-X", "I-X", "B-Y", "I-Y"], 12).tolist() for _ in range(20)]
    text = [Sentence(["a"] * 12, own) for own in [*tags, ["B-X", UNKNOWN, *["O"] * 10]]]
    data = TrainingSet(
        text, Restriction(tagset).encode(text), Vocabulary({}, [], False).extended(text)
    )

    def sentences(data):
        batch = data.batch(np.arange(len(text)), random)
        return [batch.codes[low:high].tolist() for low, high in pairwise(batch.offsets)]

    def outline(codes):
        """Each entity's label, and each O."""
        names = (tagset.names[code] for code in codes)
        return [name[-1] for name in names if name[0] in "BSO"]

    *before, partial = sentences(data)
    *after, partial_after = sentences(data.with_swapped_mentions(0.5, tagset, random))
    assert after != before and partial_after == partial
    assert list(map(outline, after)) == list(map(outline, before))
    pairs, start, end = tagset.allowed()
    assert all(start[c[0]] and end[c[-1]] and pairs[c[:-1], c[1:]].all() for c in after)
