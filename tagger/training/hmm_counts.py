"""An HMM's parameters from counts, which may be observed, expected or imagined.

Shapes: V words, C classes of unknown words, K tags.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagger.arrays import Bools, Floats
from tagger.chain import Constraints, Counts, Transitions
from tagger.features.word_classes import ANY_WORD, lineages, narrowest
from tagger.models.hmm import Symbols

_RARE = 10  # words seen at most so often are like unknown ones
_PARENT_WEIGHT = 3.0  # a class is taken to hold so many more words, which are like the wider class
_SPARE_WORDS = 0.1  # for each class, beside the words seen once
# No allowed probability falls further. Smaller ones would take the engine into log space.
_FLOOR = 1e-40


class Parameters(NamedTuple):
    """Log-probabilities."""

    emissions: Floats  # (V + C, K)
    transitions: Transitions

    def weighted_by(self, counts: Counts) -> float:
        """The log-probability of these counts."""
        pairs = zip((self.emissions, *self.transitions), counts, strict=True)
        return sum(float(scores[n > 0] @ n[n > 0]) for scores, n in pairs)


@dataclass(frozen=True)
class Structure:
    """Which probabilities may be above 0."""

    emissions: Bools  # (V, K)
    transitions: Constraints
    has_end: bool  # sentences end with a probability that depends on the tag

    def parameters(self, counts: Counts) -> Parameters:
        """The relative frequencies, which maximise the probability of the counts."""
        allowed = (self._emissions(len(counts.emissions)), *self.transitions)
        emissions, pairs, start, end = (
            np.maximum(n, _FLOOR) * ok for n, ok in zip(counts, allowed, strict=True)
        )
        leaving = pairs.sum(axis=1) + end * self.has_end
        end = _shares(end, leaving) if self.has_end else np.zeros(len(end))
        transitions = Transitions(
            _shares(pairs, leaving[:, None]), _shares(start, start.sum()), end
        )
        return Parameters(_shares(emissions, emissions.sum(axis=0)), transitions)

    def smoothed(
        self, words: Sequence[str], counts: Counts, smoothing: float
    ) -> tuple[Symbols, Counts]:
        """Add imagined counts: to each transition, to each word, and for the unknown words."""
        seen = counts.emissions.sum(axis=1)
        usual_tags = np.where(seen > 0.5, counts.emissions.argmax(axis=1), -1)
        ancestry = lineages(words, Symbols(words, (), usual_tags).usual_tag)
        classes, tags_by_class = _classes(ancestry, counts.emissions)
        own = np.array([classes[narrowest(lineage, classes)] for lineage in ancestry])
        likely = tags_by_class[own] * self.emissions
        known = counts.emissions + smoothing * likely / likely.sum(axis=1, keepdims=True)
        # As in Good-Turing: there will be about as many new words as there were words seen once.
        new = np.bincount(own, abs(seen - 1) < 0.5, len(classes)) + _SPARE_WORDS
        emissions = np.vstack([known, new[:, None] * tags_by_class])
        allowed = zip(counts[1:], self.transitions, strict=True)
        smooth = Counts(emissions, *(n + smoothing * ok for n, ok in allowed))
        return Symbols(words, list(classes), usual_tags), smooth

    def _emissions(self, rows: int) -> Bools:
        """With the classes, which any tag may emit."""
        return np.pad(self.emissions, ((0, rows - len(self.emissions)), (0, 0)), constant_values=1)


def _classes(ancestry: list[list[str]], counts: Floats) -> tuple[dict[str, int], Floats]:
    """The classes that rare words share, numbered, and (C, K) P(tag | class), as in TnT."""
    seen = counts.sum(axis=1)
    rare = ((seen > 0.5) & (seen < _RARE + 0.5)).nonzero()[0].tolist()
    sizes = Counter(name for word in rare for name in ancestry[word])
    classes = {ANY_WORD: 0}
    parents, depths, members = [0], [0], []
    for word in rare:
        parent = 0
        members.append((0, word))
        for name in (name for name in ancestry[word][1:] if sizes[name] > 1):
            if name not in classes:
                classes[name] = len(classes)
                parents.append(parent)
                depths.append(depths[parent] + 1)
            parent = classes[name]
            members.append((parent, word))
    owners, words = np.array(members, np.int64).reshape(-1, 2).T
    tags = np.zeros((len(classes), counts.shape[1]))
    np.add.at(tags, owners, counts[words] / seen[words, None])  # each word counts once
    tags[0] += (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1])
    for depth in range(max(depths) + 1):
        level = np.equal(depths, depth)
        mixed = tags[level] + _PARENT_WEIGHT * bool(depth) * tags[np.array(parents)[level]]
        tags[level] = mixed / mixed.sum(axis=1, keepdims=True)
    return classes, tags


def _shares(counts: Floats, totals: Floats | float) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(counts > 0, np.log(counts / totals), -np.inf)
