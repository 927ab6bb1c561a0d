"""Choose a path through each chain of a window, and say how likely it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tagger import limits
from tagger.arrays import Floats, Ints
from tagger.chain import Chain
from tagger.decoding.dead_ends import contradictory_tags, impossible_words
from tagger.decoding.options import Decoding
from tagger.decoding.restriction import Restriction
from tagger.decoding.states import States
from tagger.errors import TaggerError
from tagger.schemes import SPAN_ROLES, Scheme, SchemeName
from tagger.sentence import Alternative, Sentence
from tagger.tagset import TagSet


@dataclass
class Decoded:
    """Lists that run through a whole window. Those that were not asked for are empty."""

    tags: list[str]
    confidence: list[float]  # a token
    span_confidence: list[float]  # a token
    n_best: list[list[Alternative]]  # a sentence
    log_probabilities: list[tuple[float, float]]  # a sentence: of the words, and with their tags

    def extend(self, other: "Decoded") -> None:
        for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            ours += theirs


class Decoder:
    def __init__(self, tagset: TagSet, options: Decoding, temperature: float = 1.0) -> None:
        self._tagset, self.options, self._temperature = tagset, options, temperature
        self.scheme = tagset.scheme if options.scheme is None else Scheme(options.scheme)
        kept = options.kept_scheme and Scheme(options.kept_scheme)
        self._restriction = Restriction(tagset, kept, like=self.scheme) if kept else None
        self._states = States(tagset, self.scheme, like=kept)
        # Spans that touch cannot be printed as io. They are spelt in full, to be caught later.
        is_lossy = self.scheme.name == "io" != tagset.scheme.name
        self.spelling = Scheme("iobes") if is_lossy else self.scheme
        self._names = States(tagset, self.spelling, like=kept) if is_lossy else self._states
        self._outside = len(tagset) - 1
        self._needs_states = options != Decoding(scheme=options.scheme)
        if is_lossy and options.n_best > 1:
            raise TaggerError(
                "the scheme io cannot tell all of this model's paths apart, so it cannot hold "
                "n-best lists. Use a scheme with prefixes, such as iob2."
            )
        if (options.min_confidence or options.outside_bias) and not tagset.has_outside:
            raise TaggerError(
                'the model has no "O" tag, so it cannot drop entities or favour "O". '
                "For the probability of each tag, use --confidence."
            )

    def decode(self, chain: Chain, sentences: Sequence[Sentence]) -> Decoded:
        states, options = self._states, self.options
        if not self._needs_states:
            path = states.path(self._best(chain, sentences), chain.offsets)
            return Decoded(self._names.spell(path), [], [], [], [])
        if self._restriction:
            self._best(chain, sentences)  # its faults are not those of the kept tags
            codes = self._restriction.encode(sentences, repairs=False)
            scores = self._restriction.chain(chain, codes)
        else:
            scores = states.chain(chain)
        path = self._choose(scores, sentences)
        decoded = Decoded([], [], [], [], [])
        calibrated = scores.tempered(self._temperature)
        if self._tagset.scheme.has_spans and (options.confidence or options.min_confidence):
            first, last, chances = self.entities(calibrated, path)
            is_dropped = chances < options.min_confidence
            if self._restriction:  # an entity with a kept tag is not ours to drop
                known = np.cumsum(np.r_[0, self._restriction.is_known(codes)])
                is_dropped &= known[last + 1] == known[first]
            path = self._without(path, first[is_dropped], last[is_dropped], chain.offsets)
            if options.confidence:
                decoded.span_confidence = np.bincount(first, chances, len(path)).tolist()
        decoded.tags = self._names.spell(path)
        if options.confidence:
            decoded.confidence = self.tokens(calibrated, path).tolist()
        if options.n_best:
            longest = max(sentences, key=lambda sentence: len(sentence.tokens))
            limits.check_paths(longest.where(), len(longest.tokens), options.n_best)
            decoded.n_best = self._alternatives(calibrated)
        if options.log_probability:
            totals = chain.log_partition().tolist(), chain.score(states.tags[path]).tolist()
            decoded.log_probabilities = list(zip(*totals, strict=True))
        return decoded

    def tokens(self, chain: Chain, path: Ints) -> Floats:
        """(N,) the marginal of the tag that each state of the path prints as."""
        printed = self._states.printed_marginals(chain.marginals())
        return printed[np.arange(len(path)), self._states.print_numbers[path]].clip(max=1)

    def entities(self, chain: Chain, path: Ints) -> tuple[Ints, Ints, Floats]:
        """The first and last row of each span on a path of states, and its probability."""
        tags = self._states.tags[path]
        first, last, _ = self._tagset.spans_in(tags)
        marginals, steps = chain.marginals(), chain.steps_back(tags, tags)
        endings = marginals[last, tags[last]]
        if self._states.has_twins:  # a span is the same span whichever twin opens it
            twins = self._states.twins[tags]
            steps += np.where(twins != tags, chain.steps_back(twins, tags), 0)
            endings += np.where(first == last, marginals[last, twins[last]], 0)
        steps[last] = endings
        steps[tags >= len(SPAN_ROLES) * len(self._tagset.labels)] = 1  # the Os up to the next span
        chances = np.multiply.reduceat(steps, first) if len(first) else endings
        return first, last, chances.clip(max=1)

    def _choose(self, scores: Chain, sentences: Sequence[Sentence]) -> Ints:
        states, options = self._states, self.options
        if options.outside_bias:
            bias = options.outside_bias * (states.tags == self._outside)
            scores = scores.with_emissions(scores.emissions + bias)
        path = self._best(scores, sentences, options.kept_scheme)
        if options.decode == "posterior":
            rewards = states.printed_marginals(scores.marginals())[:, states.print_numbers]
            path = scores.rewarding(rewards).viterbi().tags
        return path

    def _without(self, path: Ints, first: Ints, last: Ints, offsets: Ints) -> Ints:
        edges = np.bincount(first, None, len(path) + 1) - np.bincount(last + 1, None, len(path) + 1)
        tags = np.where(edges.cumsum()[:-1], self._outside, self._states.tags[path])
        return self._states.path(tags, offsets)

    def _alternatives(self, chain: Chain) -> list[list[Alternative]]:
        paths, found = chain.n_best(self.options.n_best)
        lists: list[list[Alternative]] = [[] for _ in found]
        for rank, path in enumerate(paths[: found.max(initial=0)]):
            tags = self._names.spell(path)
            chances = np.exp((chain.score(path) - chain.log_partition()).clip(max=0)).tolist()
            for s, (low, high) in enumerate(pairwise(chain.offsets.tolist())):
                if rank < found[s]:
                    lists[s].append(Alternative(tags[low:high], chances[s]))
        return lists

    def _best(
        self, chain: Chain, sentences: Sequence[Sentence], kept: SchemeName | None = None
    ) -> Ints:
        best = chain.viterbi()
        if np.isfinite(best.scores).all():
            return best.tags
        if np.isnan(best.scores).any():
            raise TaggerError(
                "the model's scores are not finite: its weights are damaged, or its training "
                "diverged. Train it again with a lower train.lr."
            )
        if kept:
            raise contradictory_tags(chain, sentences, Scheme(kept))
        raise impossible_words(chain, sentences)
