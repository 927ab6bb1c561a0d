"""Find the one temperature at which a model's confidence best fits how often it is right."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, takewhile

import numpy as np

from tagger.arrays import Bools, Floats
from tagger.chain import Chain
from tagger.decoding import Decoder, Decoding
from tagger.decoding.states import States
from tagger.evaluation.scores import Comparison
from tagger.predictor import Tagger
from tagger.sentence import Sentence

_MOST_SCORES = 3_000_000  # tokens times tags; more would not move the result
_RANGE = (0.2, 20.0)
_STEPS = 14
_PRIOR = 2.0  # pulls towards 1 where dev is tiny or has no mistakes
_GOLDEN = (math.sqrt(5) - 1) / 2


def fit_temperature(tagger: Tagger, dev: Sequence[Sentence]) -> float:
    """It minimises the log loss of what is reported: the entities, or else the tokens."""
    tagset = tagger.card.tagset
    sizes = accumulate((len(sentence.tokens) * len(tagset) for sentence in dev), initial=0)
    gold = [s for _, s in takewhile(lambda p: p[0] < _MOST_SCORES, zip(sizes, dev, strict=False))]
    decoder, states = Decoder(tagset, Decoding(confidence=True)), States(tagset, tagset.scheme)
    chain = tagger.model.chain(gold)
    path = states.path(chain.viterbi().tags, chain.offsets)
    tags, cuts = states.spell(path), chain.offsets.tolist()
    predicted = [tags[low:high] for low, high in pairwise(cuts)]
    verdicts = Comparison(gold, predicted, tagset.scheme).verdicts()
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
