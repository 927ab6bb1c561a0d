"""What is known of a sentence's tags, as a restriction of its chain.

Each token has a code: a tag of the model, or a printed tag (which several of the model's tags can
stand for), or "unknown". Training, the HMM and `predict` with kept tags all use it.
"""

from collections.abc import Iterable
from itertools import chain as concatenated

import numpy as np

from tagger.arrays import Bools, Floats, Ints
from tagger.chain import Chain, Counts
from tagger.decoding.states import States
from tagger.errors import TaggerError, quote, some
from tagger.schemes import UNKNOWN, Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet


class Restriction:
    def __init__(
        self, tagset: TagSet, scheme: Scheme | None = None, like: Scheme | None = None
    ) -> None:
        """`scheme` is that of the known tags, by default the tag set's. `like` is for `States`."""
        self._tagset, self._scheme = tagset, scheme or tagset.scheme
        self.states = States(tagset, self._scheme, like)
        printed = map(self._scheme.standard, self.states.printed)
        self._codes = {name: code for code, name in enumerate(printed, len(tagset))}
        self._unknown = self._codes[UNKNOWN] = len(tagset) + len(self.states.printed)

    def encode(self, sentences: Iterable[Sentence], repairs: bool = True) -> Ints:
        """(N,) codes. `repairs`: a sentence with no unknown tag is read as conlleval would."""
        codes = (
            self._tagset.encode(sentence.tags)
            if repairs and sentence.tags is not None and UNKNOWN not in sentence.tags
            else self._as_printed(sentence)
            for sentence in sentences
        )
        return np.fromiter(concatenated.from_iterable(codes), np.int64)

    def chain(self, chain: Chain, codes: Ints) -> Chain:
        """Over states, with only the paths that agree with the codes."""
        chain = self.states.chain(chain)
        return chain.with_emissions(np.where(self._states_of(codes), chain.emissions, -np.inf))

    def completed(self, chain: Chain, codes: Ints) -> Ints:
        """(N,) the tags of the best path that agrees with the codes."""
        return self.states.tags[self.chain(chain, codes).viterbi().tags]

    def tags_of(self, codes: Ints) -> Bools:
        """(N, K) the model's tags that each code allows, whatever stands beside it."""
        allowed = self._states_of(codes)
        return allowed[:, : len(self._tagset)] | allowed[:, self.states.twins]

    def candidates(self, codes: Ints) -> tuple[Ints, Ints]:
        """The rows whose tag is known, each with every tag of the model that it may be."""
        rows, tags = (self.tags_of(codes) & self.is_known(codes)[:, None]).nonzero()
        return rows, tags

    def is_known(self, codes: Ints) -> Bools:
        return codes != self._unknown  # type: ignore[no-any-return]

    def is_path(self, codes: Ints) -> bool:
        return bool(codes.max(initial=0) < len(self._tagset))

    def loss(self, chain: Chain, codes: Ints) -> tuple[Floats, Counts]:
        """(S,) -log P(what is known), and the gradient of its sum."""
        if self.is_path(codes):
            return chain.log_partition() - chain.score(codes), chain.gradient(codes)
        known = self.chain(chain, codes)
        return _difference(chain, known, self.states.counts(known.expected_counts()))

    def token_loss(self, chain: Chain, codes: Ints) -> tuple[Floats, Counts]:
        """The same for a chain of lone tokens, which is a softmax at each. Losses are (N,)."""
        if self.is_path(codes):
            return self.loss(chain, codes)
        known = chain.with_emissions(np.where(self.tags_of(codes), chain.emissions, -np.inf))
        return _difference(chain, known, known.expected_counts())

    def _states_of(self, codes: Ints) -> Bools:
        allowed = codes[:, None] == self.states.tags
        allowed |= self.states.printing_as(codes - len(self._tagset))
        return allowed | ~self.is_known(codes)[:, None]  # type: ignore[no-any-return]

    def _as_printed(self, sentence: Sentence) -> list[int]:
        if sentence.tags is None:
            return [self._unknown] * len(sentence.tokens)
        codes = [self._codes.get(self._scheme.standard(tag), -1) for tag in sentence.tags]
        if -1 in codes:
            index = codes.index(-1)
            raise TaggerError(
                f"{sentence.where(index)}: the model has no tag {quote(sentence.tags[index])}. In "
                f"this scheme its tags are {some(list(map(quote, self.states.printed)), 6)}."
            )
        return codes


def _difference(chain: Chain, known: Chain, observed: Counts) -> tuple[Floats, Counts]:
    return chain.log_partition() - known.log_partition(), chain.expected_counts().minus(observed)
