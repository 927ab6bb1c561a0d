"""Cut what was decoded into predictions. One line of raw text can hold several sentences."""

import heapq
from collections.abc import Sequence
from itertools import product

from tagger.conversion import respell
from tagger.decoding.decoder import Decoded, Decoder
from tagger.sentence import Alternative, Prediction, Sentence


def assemble(
    wholes: Sequence[Sentence], decoded: Decoded, decoder: Decoder, joiner: str
) -> list[Prediction]:
    scheme, options = decoder.scheme, decoder.options
    has_extras = options.confidence or options.n_best or options.log_probability
    predictions = []
    high = parts = 0
    for whole in wholes:
        low, high = high, high + len(whole.tokens)
        tags = _joined(whole, decoded.tags[low:high], decoder)
        predictions.append(prediction := Prediction(whole.tokens, tags, scheme, whole.text, joiner))
        if not has_extras:
            continue
        own = slice(parts, parts := parts + (len(whole.ends) if whole.ends else low < high))
        if options.confidence:
            prediction.confidence = decoded.confidence[low:high]
            prediction.span_confidence = decoded.span_confidence[low:high]
        if options.n_best:
            best = _best_combinations(decoded.n_best[own], options.n_best)
            prediction.n_best = [Alternative(_joined(whole, t, decoder), p) for t, p in best]
        if options.log_probability:
            totals = decoded.log_probabilities[own]
            prediction.log_probability = sum((words for words, _ in totals), 0.0)
            prediction.joint_log_probability = sum((joint for _, joint in totals), 0.0)
    return predictions


def _joined(whole: Sentence, tags: list[str], decoder: Decoder) -> list[str]:
    if decoder.spelling != decoder.scheme:
        return respell(whole, tags, decoder.spelling, decoder.scheme)
    return decoder.scheme.rejoined(tags, whole.ends) if whole.ends else tags


def _best_combinations(lists: list[list[Alternative]], count: int) -> list[Alternative]:
    """The likeliest ways to choose a path for each sentence."""
    best = lists[0] if lists else [Alternative([], 1.0)]
    for more in lists[1:]:
        # The pair of ranks (a, b) has (a + 1) * (b + 1) - 1 pairs that are at least as likely.
        pairs = [p for a in range(len(best)) for p in product([best[a]], more[: count // (a + 1)])]
        chosen = heapq.nlargest(count, pairs, lambda pair: pair[0][1] * pair[1][1])
        best = [Alternative(a.tags + b.tags, a.probability * b.probability) for a, b in chosen]
    return best
