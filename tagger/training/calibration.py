"""Fit a trained model to dev: how readily it finds an entity, and how sure it says it is."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from tagger.arrays import Bools, Floats
from tagger.chain import Chain
from tagger.decoding import Decoder, Decoding
from tagger.decoding.states import States
from tagger.evaluation.bootstrap import FEWEST_SENTENCES, paired_test, score_of
from tagger.evaluation.scores import Comparison
from tagger.predictor import Tagger
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_MOST_SCORES = 3_000_000  # tokens times tags; more would not move the result
_RANGE = (0.2, 20.0)
_STEPS = 14
_PRIOR = 2.0  # pulls towards 1 where dev is tiny or has no mistakes
_BIASES = (0.0, -0.25, 0.25, -0.5, 0.5, -0.75, -1.0, 1.0, -1.5, -2.0)  # the first of equals wins
_LEAST_GAIN = 0.005
_CHANCE = 0.2  # two-sided: in one resample of ten, the bias does not gain
_RESAMPLES = 1000
_GOLDEN = (math.sqrt(5) - 1) / 2


class Calibration(NamedTuple):
    outside_bias: float  # to add to the score of O
    temperature: float  # for the scores with that bias


def calibrate(
    tagger: Tagger, dev: Sequence[Sentence], outside_bias: float | None = 0
) -> Calibration:
    """The bias is chosen if it is None."""
    tagset = tagger.card.tagset
    sizes = accumulate((len(sentence.tokens) * len(tagset) for sentence in dev), initial=0)
    gold = [s for _, s in takewhile(lambda p: p[0] < _MOST_SCORES, zip(sizes, dev, strict=False))]
    chain = tagger.model.chain(gold)
    bias = _outside_bias(chain, gold, tagset) if outside_bias is None else outside_bias
    return Calibration(bias, _temperature(_biased(chain, bias), gold, tagset))


def compared(chain: Chain, gold: Sequence[Sentence], tagset: TagSet) -> Comparison:
    """The best paths beside the gold tags."""
    states = States(tagset, tagset.scheme)
    tags = states.spell(states.path(chain.viterbi().tags, chain.offsets))
    predicted = [tags[low:high] for low, high in pairwise(chain.offsets.tolist())]
    return Comparison(gold, predicted, tagset.scheme)


def _biased(chain: Chain, bias: float) -> Chain:
    emissions = chain.emissions.copy()
    emissions[:, -1] += bias
    return chain.with_emissions(emissions)


def _outside_bias(chain: Chain, gold: Sequence[Sentence], tagset: TagSet) -> float:
    """Where most entities are new, a model finds too few. Only a clear gain in F1 counts."""
    if len(gold) < FEWEST_SENTENCES:
        return 0.0
    tallies = {bias: compared(_biased(chain, bias), gold, tagset).tallies for bias in _BIASES}
    best = max(_BIASES, key=lambda bias: float(score_of(tallies[bias].sum(axis=0))))
    gain = paired_test([tallies[0]], [tallies[best]], _RESAMPLES)
    return best if gain.value >= _LEAST_GAIN and gain.p_value < _CHANCE else 0.0


def _temperature(chain: Chain, gold: Sequence[Sentence], tagset: TagSet) -> float:
    """It minimises the log loss of what is reported: the entities, or else the tokens."""
    decoder, states = Decoder(tagset, Decoding(confidence=True)), States(tagset, tagset.scheme)
    path = states.path(chain.viterbi().tags, chain.offsets)
    verdicts = compared(chain, gold, tagset).verdicts()
    is_judged = np.array([verdict is not None for verdict in verdicts], bool)
    is_right = np.array(list(map(bool, verdicts)), bool)[is_judged]
    scores = states.chain(chain)

    def confidence(chain: Chain) -> Floats:
        has_spans = tagset.scheme.has_spans
        return decoder.entities(chain, path)[2] if has_spans else decoder.tokens(chain, path)

    def cost(log_temperature: float) -> float:
        chances = confidence(scores.tempered(math.exp(log_temperature)))[is_judged]
        return _log_loss(chances, is_right) + _PRIOR * log_temperature**2

    return round(math.exp(_lowest(cost, *map(math.log, _RANGE))), 2)


def _log_loss(chances: Floats, is_right: Bools) -> float:
    return float(-np.log(np.where(is_right, chances, 1 - chances).clip(min=1e-15)).sum())


def _lowest(cost: Callable[[float], float], low: float, high: float) -> float:
    """Golden-section search."""
    inner = low + _GOLDEN * (high - low)
    value = cost(inner)
    for _ in range(_STEPS):
        other = low + high - inner
        if (found := cost(other)) < value:
            inner, value, other = other, found, inner
        low, high = (low, other) if inner < other else (other, high)
    return inner
