"""The feature CRF: a tag's score at a token is the sum of the weights of the features there.

Shapes: N tokens, T templates, F features, K tags, P weights.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagger.arrays import Floats, Ints, SmallInts
from tagger.chain import Chain, Constraints, Transitions
from tagger.compiled import inlined, kernel
from tagger.features.feature_set import FeatureSet
from tagger.models.base import Parts
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_BLOCK = 128

U: Any = np.uint64  # unsigned indices are not checked for being negative, so loops vectorise


class Support(NamedTuple):
    """Which tags each feature has a weight for. Most have one or two; common ones have all."""

    starts: Ints  # (F + 1,): feature f owns the weights starts[f]:starts[f + 1]
    tags: SmallInts  # (P,), rising within a feature

    def owners(self) -> Ints:
        """(P,) the feature of each weight."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


@kernel
def tag_scores(
    features: SmallInts, starts: Ints, tags: SmallInts, weights: Floats, size: int
) -> Floats:
    """(N, K), from the (T, N) features."""
    out = np.zeros((features.shape[1], size))
    _exchange(features, starts, tags, weights, out, True)
    return out


@kernel
def add_to_weights(
    features: SmallInts, starts: Ints, tags: SmallInts, by_token: Floats, out: Floats
) -> None:
    """The transpose of `tag_scores`: add (N, K) values to the (P,) weights behind each."""
    _exchange(features, starts, tags, out, by_token, False)


@inlined
def _exchange(
    features: SmallInts, starts: Ints, tags: SmallInts, weights: Floats, table: Floats, up: bool
) -> None:
    """Add each weight to its cells of the (N, K) table, or else those cells to the weight."""
    cells, size = table.reshape(-1), U(table.shape[1])
    # A template at a time, whose features are alike, and few enough rows to stay in the cache.
    for first in range(0, len(table), _BLOCK):
        for template in range(len(features)):
            for row in range(U(first), U(min(first + _BLOCK, len(table)))):
                feature = features[template, row]
                if feature < 0:
                    continue
                low, high, cell = U(starts[U(feature)]), U(starts[U(feature + 1)]), row * size
                if high - low == size:
                    for tag in range(size):
                        _add(weights, low + tag, cells, cell + tag, up)
                else:
                    for place in range(low, high):
                        _add(weights, place, cells, cell + U(tags[place]), up)


@inlined
def _add(weights: Floats, place: Any, cells: Floats, cell: Any, up: bool) -> None:
    if up:
        cells[cell] += weights[place]
    else:
        weights[place] += cells[cell]


class LinearModel:
    def __init__(
        self,
        tagset: TagSet,
        features: FeatureSet,
        support: Support,
        weights: Floats,
        transitions: Transitions,
    ) -> None:
        starts, tags = support
        is_cut = len(starts) == len(features) + 1 and (np.diff(starts, prepend=0) >= 0).all()
        is_tags = tags.min(initial=0) >= 0 and tags.max(initial=0) < len(tagset)
        if not (is_cut and is_tags and tags.shape == weights.shape == (starts[-1],)):
            raise ValueError("the weights do not fit the features")  # the kernels check no bounds
        self._tagset, self.features, self.support = tagset, features, support
        self.weights = weights
        self.transitions = transitions.within(Constraints(*tagset.allowed()))

    @classmethod
    def from_parts(cls, tagset: TagSet, parts: Parts) -> "LinearModel":
        arrays = parts.weights
        features = FeatureSet.from_json(parts.vocabulary, arrays["features"])
        support = Support(arrays["starts"], arrays["tags"])
        transitions = Transitions(*(arrays[name] for name in Transitions._fields))
        return cls(tagset, features, support, arrays["weights"], transitions)

    def parts(self) -> Parts:
        arrays = {"features": self.features.known, "weights": self.weights}
        arrays |= self.support._asdict() | self.transitions._asdict()
        return Parts(self.features.to_json(), arrays)

    def chain(self, sentences: Sequence[Sentence]) -> Chain:
        features, offsets = self.features.at(sentences)
        emissions = tag_scores(features, *self.support, self.weights, len(self._tagset))
        return Chain(emissions, offsets, self.transitions)

    def describe(self, top: int) -> dict[str, Any]:
        owners, weights, strongest = self.support.owners(), self.weights, {}
        for tag, name in enumerate(self._tagset.names):
            own = (self.support.tags == tag).nonzero()[0]
            strongest[name] = [
                {"feature": self.features.name(owners[p]), "weight": float(weights[p])}
                for p in own[np.argsort(-weights[own], kind="stable")[:top]]
            ]
        return {
            "parameters": len(weights) + sum(scores.size for scores in self.transitions),
            "features": len(self.features),
            "strongest_features": strongest,
        }
