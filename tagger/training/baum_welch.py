"""Baum-Welch: count what the model expects of the text, and make a new model of those counts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tagger.arrays import Floats, Ints, offsets_of
from tagger.chain import Chain, Counts
from tagger.compiled import kernel
from tagger.decoding.dead_ends import impossible_words
from tagger.decoding.restriction import Restriction
from tagger.models.hmm import Symbols
from tagger.parallel import available_cores, map_in_order
from tagger.sentence import Sentence
from tagger.tagset import TagSet
from tagger.training.fitting import stretches
from tagger.training.hmm_counts import Parameters, Structure


class Step(NamedTuple):
    parameters: Parameters
    log_likelihood: float  # of the text, and of the prior counts, under these parameters
    expected: Counts


class Text:
    """Sentences as symbols, with whatever is known of their tags."""

    def __init__(self, sentences: Sequence[Sentence], symbols: Symbols, tagset: TagSet) -> None:
        self._restriction, self._shape = Restriction(tagset), (len(symbols), len(tagset))
        self._runs = list(stretches(sentences, len(tagset)))
        self._rows = list(map(symbols.rows, self._runs))
        self._offsets = [offsets_of(len(s.tokens) for s in run) for run in self._runs]
        self._codes = list(map(self._restriction.encode, self._runs))
        self._has_tags = any(sentence.tags for sentence in sentences)

    @property
    def is_tagged(self) -> bool:
        """Whether every tag is known."""
        return all(map(self._restriction.is_path, self._codes))

    def no_counts(self) -> Counts:
        size = self._shape[1]
        return Counts(np.zeros(self._shape), np.zeros((size, size)), np.zeros(size), np.zeros(size))

    def expect(self, parameters: Parameters) -> tuple[float, Counts]:
        """The log-likelihood, and the expected counts. Where tags are known, those are counted."""
        # The last row is for words that the model cannot emit.
        table = np.vstack([parameters.emissions, np.full(self._shape[1], -np.inf)])
        expect = partial(self._expect, parameters._replace(emissions=table))
        threads = max(1, min(available_cores(), len(self._runs)))
        log_likelihood, total = 0.0, self.no_counts()
        found = map_in_order(expect, range(len(self._runs)), threads)
        for rows, (log_z, counts) in zip(self._rows, found, strict=True):
            log_likelihood += log_z
            _add_rows(counts.emissions, rows, total.emissions)
            for ours, theirs in zip(total[1:], counts[1:], strict=True):
                ours += theirs
        return log_likelihood, total

    def _expect(self, parameters: Parameters, index: int) -> tuple[float, Counts]:
        emissions = parameters.emissions.take(self._rows[index], axis=0)
        chain = Chain(emissions, self._offsets[index], parameters.transitions)
        is_known = self._restriction.is_known(self._codes[index])
        if self._has_tags:
            chain = self._restriction.chain(chain, self._codes[index])
        if (log_z := chain.log_partition().sum()) == -np.inf:
            raise impossible_words(chain, self._runs[index])
        counts = chain.expected_counts()
        if self._has_tags:
            counts = self._restriction.states.counts(counts)
            # Guesses would hand each rare word to a rare tag, as that makes the text likeliest.
            counts.emissions[~is_known] = 0
        return log_z, counts


def baum_welch(
    text: Text, parameters: Parameters, structure: Structure, prior: Counts, weight: float = 1.0
) -> Iterator[Step]:
    """The starting point, then ever likelier ones. The text counts `weight` times."""
    has_prior = prior.start.any()
    while True:
        log_likelihood, expected = text.expect(parameters)
        if has_prior:
            log_likelihood = weight * log_likelihood + parameters.weighted_by(prior)
        yield Step(parameters, float(log_likelihood), expected)
        counts = (a + weight * b for a, b in zip(prior, expected, strict=True))
        parameters = structure.parameters(Counts(*counts))


@kernel
def _add_rows(values: Floats, rows: Ints, out: Floats) -> None:
    for index in range(len(rows)):
        for column in range(values.shape[1]):
            out[rows[index], column] += values[index, column]
