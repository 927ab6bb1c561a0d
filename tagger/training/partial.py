"""Make ready the training sentences in which some tags are unknown."""

from collections.abc import Sequence

import numpy as np

from tagger.arrays import offsets_of
from tagger.chain import Chain, Constraints, Transitions
from tagger.decoding.dead_ends import contradictory_tags
from tagger.decoding.restriction import Restriction
from tagger.errors import Notify, TaggerError, counted
from tagger.schemes import UNKNOWN
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_AT_ONCE = 200  # sentences


def settle_partial(train: Sequence[Sentence], tagset: TagSet, notify: Notify) -> None:
    """A repair could reach across an unknown tag, so an illegal span becomes unknown instead."""
    partial = [sentence for sentence in train if UNKNOWN in (sentence.tags or ())]
    if not partial:
        return
    if tagset.scheme.has_spans and any(tagset.labels) and not tagset.has_outside:
        raise TaggerError(
            f'{train[0].source}: no tag is "O", so nothing shows what is not an entity, and the '
            'model would find one in every word. Tag some tokens as "O".'
        )
    for tags in (sentence.tags or [] for sentence in partial):
        for span, _ in list(tagset.scheme.faults(tags)):
            tags[span.start : span.end] = [UNKNOWN] * (span.end - span.start)
    if tagset.scheme.has_spans:
        _require_paths(partial, tagset)
    unknown = counted(sum((sentence.tags or []).count(UNKNOWN) for sentence in partial), "tag")
    notify(f"unknown in training: {unknown}, in {counted(len(partial), 'sentence')}")


def _require_paths(sentences: list[Sentence], tagset: TagSet) -> None:
    restriction, size = Restriction(tagset), len(tagset)
    allowed = Constraints(*tagset.allowed())
    transitions = Transitions(*(np.zeros(part.shape) for part in allowed)).within(allowed)
    for low in range(0, len(sentences), _AT_ONCE):
        run = sentences[low : low + _AT_ONCE]
        offsets = offsets_of(len(sentence.tokens) for sentence in run)
        flat = Chain(np.zeros((offsets[-1], size), np.float32), offsets, transitions)
        known = restriction.chain(flat, restriction.encode(run))
        if not np.isfinite(known.viterbi().scores).all():
            raise contradictory_tags(known, run, tagset.scheme)
