"""A batch of chains, and the questions that it answers.

Shapes: S sentences, N rows (tokens) in all, K tags. A score of -inf forbids a tag or a transition.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagger.arrays import Bools, Floats, Ints
from tagger.chain import paths, sums


class Constraints(NamedTuple):
    """True where a transition is allowed."""

    pairs: Bools  # (K, K): from, to
    start: Bools  # (K,)
    end: Bools  # (K,)


class Transitions(NamedTuple):
    pairs: Floats  # (K, K): from, to
    start: Floats  # (K,)
    end: Floats  # (K,)

    def within(self, allowed: Constraints) -> "Transitions":
        return Transitions(*(np.where(a, s, -np.inf) for a, s in zip(allowed, self, strict=True)))


class Counts(NamedTuple):
    """A number for each score of a chain."""

    emissions: Floats  # (N, K)
    pairs: Floats  # (K, K)
    start: Floats  # (K,)
    end: Floats  # (K,)

    def minus(self, other: "Counts") -> "Counts":
        return Counts(*(a - b for a, b in zip(self, other, strict=True)))


class Paths(NamedTuple):
    tags: Ints  # (N,)
    scores: Floats  # (S,); not finite where no path is allowed or a score is NaN


class Chain:
    """Sentence `s` owns the rows `offsets[s]:offsets[s + 1]` of `emissions` (N, K).

    An empty sentence has one path, of score 0. A sentence with no allowed path has log Z = -inf
    and marginals of 0. Results are float64.
    """

    def __init__(self, emissions: Floats, offsets: Ints, transitions: Transitions) -> None:
        precision = np.float32 if emissions.dtype == np.float32 else np.float64
        self.emissions: Floats = np.ascontiguousarray(emissions, precision)
        self.offsets = np.ascontiguousarray(offsets, np.int64)
        pairs, start, end = (np.ascontiguousarray(scores, np.float64) for scores in transitions)
        self.transitions = Transitions(pairs, start, end)
        # The kernels check no bounds.
        rows, size = self.emissions.shape
        if not (size and pairs.shape == (size, size) and start.shape == end.shape == (size,)):
            raise ValueError(f"the transitions do not fit emissions for {size} tags")
        if not paths.cuts_up(self.offsets, rows):
            raise ValueError(f"offsets must rise from 0 to {rows}, the number of rows")

    @classmethod
    def of_lone_tokens(cls, emissions: Floats) -> "Chain":
        """A softmax at each token: every row is a sentence."""
        rows, size = emissions.shape
        free = Transitions(np.zeros((size, size)), np.zeros(size), np.zeros(size))
        return cls(emissions, np.arange(rows + 1), free)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def score(self, tags: Ints) -> Floats:
        """(S,) the score of the given path (N,) through each sentence."""
        return paths.score(self.emissions, self.offsets, *self.transitions, self._checked(tags))

    def log_partition(self) -> Floats:
        """(S,) log Z: the logarithm of the sum of exp(score) over all paths."""
        return self._forward[0]

    def marginals(self) -> Floats:
        """(N, K) the probability of each tag at each token."""
        return self._marginals

    def pair_marginals(self) -> Floats:
        """(N, K, K) the probability of tag i here and tag j next; 0 at a sentence's last token."""
        return self._backward(np.ones(len(self)), each_row=True)[1]

    def expected_counts(self, weights: Floats | None = None) -> Counts:
        """How often each score is used on average: the gradient of sum(weights * log Z)."""
        tokens, pairs = self._backward(self._weights(weights), each_row=False)
        return Counts(tokens, pairs[0], *paths.count_edges(self.offsets, tokens))

    def gradient(self, tags: Ints, weights: Floats | None = None) -> Counts:
        """Expected minus observed counts: the gradient of sum(weights * (log Z - score))."""
        weights = self._weights(weights)
        tokens, pairs = self._backward(weights, each_row=False)
        paths.subtract_observed(self.offsets, self._checked(tags), weights, tokens, pairs[0])
        return Counts(tokens, pairs[0], *paths.count_edges(self.offsets, tokens))

    def cross_entropy(self, counts: Counts) -> tuple[float, Counts]:
        """The mean of log Z - score over paths with these expected counts, and its gradient."""
        scores = (self.emissions, *self.transitions)
        # What is never used adds nothing, even at a score of -inf.
        used = sum(np.vdot(c[c > 0], s[c > 0]) for c, s in zip(counts, scores, strict=True))
        return float(self.log_partition().sum() - used), self.expected_counts().minus(counts)

    def viterbi(self) -> Paths:
        """The best path of each sentence. Among equals, lower tags win."""
        return Paths(*paths.viterbi(self.emissions, self.offsets, *self.transitions))

    def n_best(self, count: int) -> tuple[Ints, Ints]:
        """(count, N) distinct allowed paths, best first, and (S,) how many each sentence has."""
        return paths.n_best(self.emissions, self.offsets, *self.transitions, count)

    def steps_back(self, tags: Ints, following: Ints) -> Floats:
        """(N,) P(tags[t] at row t | following[t + 1] at the next row); 1 at a last row.

        A stretch of a path is as likely as its last tag's marginal, times its steps back.
        """
        tags, following, pairs = self._checked(tags), self._checked(following), self.transitions[0]
        return sums.steps_back(*self._forward, self.offsets, pairs, tags, following)

    def with_emissions(self, emissions: Floats) -> "Chain":
        return Chain(emissions, self.offsets, self.transitions)

    def tempered(self, temperature: float) -> "Chain":
        """All scores divided alike, which leaves the order of the paths as it is."""
        if temperature == 1:
            return self
        transitions = Transitions(*(scores / temperature for scores in self.transitions))
        return Chain(self.emissions / np.float64(temperature), self.offsets, transitions)

    def rewarding(self, rewards: Floats) -> "Chain":
        """The same allowed paths, each scored by the sum of its (N, K) rewards alone."""
        free = (np.where(scores == -np.inf, scores, 0.0) for scores in self.transitions)
        emissions = np.where(self.emissions == -np.inf, -np.inf, rewards)
        return Chain(emissions, self.offsets, Transitions(*free))

    @cached_property
    def _forward(self) -> tuple[Floats, Floats, Floats, Floats, Bools]:
        return sums.forward(self.emissions, self.offsets, *self.transitions)

    @cached_property
    def _marginals(self) -> Floats:
        return self._backward(self._weights(None), each_row=False)[0]

    def _backward(self, weights: Floats, each_row: bool) -> tuple[Floats, Floats]:
        pairs = self.transitions.pairs
        return sums.backward(*self._forward, self.offsets, pairs, weights, each_row)

    def _weights(self, weights: Floats | None) -> Floats:
        filled = np.empty(len(self))
        filled[:] = 1.0 if weights is None else weights
        return filled

    def _checked(self, tags: Ints) -> Ints:
        rows, size = self.emissions.shape
        if tags.shape != (rows,):
            raise ValueError(f"expected {rows} tags, got an array of shape {tags.shape}")
        tags = np.ascontiguousarray(tags.astype(np.int64, casting="same_kind", copy=False))
        # As an unsigned number, a negative tag is huge.
        if rows and tags.view(np.uint64).max() >= size:
            raise IndexError(f"tags must be from 0 to {size - 1}")
        return tags
