"""Score states that a model found itself: each stands for the gold tag that it meets most."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from tagger import limits
from tagger.evaluation.scores import Assessment, Comparison
from tagger.schemes import UNKNOWN, Scheme
from tagger.sentence import Sentence


def many_to_one(gold: Sequence[Sentence], states: Sequence[list[str]]) -> Assessment:
    tags = chain.from_iterable(sentence.tags or () for sentence in gold)
    meetings = Counter(zip(chain.from_iterable(states), tags, strict=True))
    limits.check_tags(gold[0].source, len({tag for _, tag in meetings}))
    mapping = dict(pair for pair, _ in reversed(meetings.most_common()) if pair[1] != UNKNOWN)
    mapped = [[mapping.get(state, state) for state in sentence] for sentence in states]
    comparison = Comparison(gold, mapped, Scheme("none"))
    report = comparison.report() | {"many_to_one": dict(sorted(mapping.items()))}
    return Assessment(comparison, report)
