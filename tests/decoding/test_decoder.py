"""Every answer of the decoder against the enumeration of all paths, in every scheme."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from tagger.arrays import offsets_of
from tagger.chain import Chain, Constraints, Transitions
from tagger.decoding import Decoder, Decoding
from tagger.decoding.assembly import assemble
from tagger.decoding.restriction import Restriction
from tagger.errors import TaggerError
from tagger.schemes import UNKNOWN, Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet

SCHEMES = ["iob1", "iob2", "iobes", "bilou", "bmes", "io", "none"]
LENGTHS = [1, 4, 2, 3]


class Case:
    def __init__(self, scheme, seed, spread=1.5):
        self.tagset = TagSet(Scheme(scheme), ("A", "Z"), has_outside=scheme != "none")
        random, size = np.random.default_rng(seed), len(self.tagset)
        transitions = Transitions(*(random.normal(size=s) for s in ((size, size), size, size)))
        self.chain = Chain(
            spread * random.normal(size=(sum(LENGTHS), size)),
            offsets_of(LENGTHS),
            transitions.within(Constraints(*self.tagset.allowed())),
        )
        self.sentences = [Sentence(["w"] * n, None, "file", range(1, 9)) for n in LENGTHS]

    def predict(self, temperature=1.0, keeps_tags=False, wholes=None, **options):
        kept = self.tagset.scheme.name if keeps_tags else None
        decoder = Decoder(self.tagset, Decoding(**options, kept_scheme=kept), temperature)
        decoded = decoder.decode(self.chain, self.sentences)
        return assemble(wholes or self.sentences, decoded, decoder, " ")

    def enumerate(self, index, temperature=1.0, scheme=None, bias=0):
        """The probability of each legal sequence of printed tags, the likeliest first."""
        low, high = self.chain.offsets[index : index + 2]
        pairs, start, end = self.chain.transitions
        scheme, names, scores = Scheme(scheme or self.tagset.scheme.name), self.tagset.names, {}
        for path in product(range(len(names)), repeat=high - low):
            score = start[path[0]] + end[path[-1]] + pairs[path[:-1], path[1:]].sum()
            if score > -np.inf:
                tags = [names[tag] for tag in path]
                score += self.chain.emissions[range(low, high), path].sum() + bias * tags.count("O")
                if scheme.has_spans:
                    tags = scheme.tags(Scheme("iobes").spans(tags), len(tags))
                assert tuple(tags) not in scores
                scores[tuple(tags)] = score / temperature
        total = np.logaddexp.reduce(list(scores.values()))
        return {tags: np.exp(scores[tags] - total) for tags in sorted(scores, key=scores.get)[::-1]}


def marginals(paths):
    sums = Counter()
    for tags, chance in paths.items():
        sums.update(dict.fromkeys(enumerate(tags), chance))
    return sums


def check_confidence(prediction, paths):
    sums = marginals(paths)
    assert prediction.confidence == pytest.approx([sums[x] for x in enumerate(prediction.tags)])
    for entity in prediction.entities:
        span = (entity.label, entity.start, entity.end)
        chance = sum(p for tags, p in paths.items() if span in prediction.scheme.spans(tags))
        assert entity.confidence == pytest.approx(chance)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("seed", "spread", "temperature"), [(0, 1, 1), (1, 2, 1.7), (2, 300, 1)])
def test_probabilities_and_n_best(scheme, seed, spread, temperature):
    case = Case(scheme, seed, spread)
    for index, prediction in enumerate(case.predict(temperature, confidence=True, n_best=30)):
        paths = case.enumerate(index, temperature)
        assert tuple(prediction.tags) == next(iter(paths))
        check_confidence(prediction, paths)
        assert [tuple(tags) for tags, _ in prediction.n_best] == list(paths)[:30]
        assert [p for _, p in prediction.n_best] == pytest.approx(list(paths.values())[:30])


@pytest.mark.parametrize(("own", "printed"), [("iob2", "iob1"), ("iob1", "bilou"), ("io", "iob2")])
def test_probabilities_are_those_of_the_printed_scheme(own, printed):
    case = Case(own, 3)
    for index, prediction in enumerate(case.predict(confidence=True, scheme=printed)):
        check_confidence(prediction, case.enumerate(index, scheme=printed))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_posterior_decoding_has_the_highest_sum_of_marginals_at_any_temperature(scheme):
    differs = False
    for seed in range(6):
        case = Case(scheme, seed, spread=0.3)
        for index, prediction in enumerate(case.predict(2.0, decode="posterior")):
            sums = marginals(paths := case.enumerate(index))
            best = max(paths, key=lambda tags: sum(sums[x] for x in enumerate(tags)))
            assert tuple(prediction.tags) == best
            differs |= best != next(iter(paths))
    assert differs


@pytest.mark.parametrize("scheme", ["iob1", "iobes"])
@pytest.mark.parametrize("seed", range(4))
def test_doubtful_entities_are_dropped(scheme, seed):
    case = Case(scheme, seed)
    pairs = zip(*(case.predict(confidence=True, min_confidence=p) for p in (0, 0.4)), strict=True)
    for index, (everything, sure) in enumerate(pairs):
        assert sure.entities == [e for e in everything.entities if e.confidence >= 0.4]
        paths = case.enumerate(index)
        assert tuple(sure.tags) in paths
        check_confidence(sure, paths)


def test_a_bias_moves_the_path_and_not_the_probabilities():
    case = Case("iob2", 0)
    for index, prediction in enumerate(case.predict(confidence=True, outside_bias=2.5)):
        assert tuple(prediction.tags) == next(iter(case.enumerate(index, bias=2.5)))
        check_confidence(prediction, case.enumerate(index))


def hide_tags(case, seed):
    """Give each sentence half of a random legal path. Return the paths that agree with that."""
    random, agreeing = np.random.default_rng(seed), []
    for index, sentence in enumerate(case.sentences):
        paths = case.enumerate(index)
        tags = list(paths)[random.integers(len(paths))]
        sentence.tags = [tag if random.random() < 0.5 else UNKNOWN for tag in tags]
        known = {x for x in enumerate(sentence.tags) if x[1] != UNKNOWN}
        agreeing.append({tags: p for tags, p in paths.items() if known <= set(enumerate(tags))})
    return agreeing


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(3))
def test_kept_tags_stay_and_the_rest_is_the_best(scheme, seed):
    case = Case(scheme, seed)
    agreeing = hide_tags(case, seed)
    for paths, found in zip(agreeing, case.predict(keeps_tags=True, confidence=True), strict=True):
        assert tuple(found.tags) == next(iter(paths))
        check_confidence(found, {tags: p / sum(paths.values()) for tags, p in paths.items()})


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_partial_loss_sums_over_what_is_allowed_and_has_its_gradient(scheme):
    case = Case(scheme, 5)
    agreeing = hide_tags(case, 5)
    restriction = Restriction(case.tagset)
    codes = restriction.encode(case.sentences)
    losses, gradient = restriction.loss(case.chain, codes)
    assert losses == pytest.approx([-np.log(sum(paths.values())) for paths in agreeing])
    scores = (case.chain.emissions, *case.chain.transitions)
    steps = [np.random.default_rng(0).normal(size=part.shape) * 1e-7 for part in scores]
    emissions, *transitions = (part + step for part, step in zip(scores, steps, strict=True))
    moved, _ = restriction.loss(Chain(emissions, case.chain.offsets, transitions), codes)
    change = sum((part * step).sum() for part, step in zip(gradient, steps, strict=True))
    assert moved.sum() - losses.sum() == pytest.approx(change, rel=1e-4)


@pytest.mark.parametrize(("own", "printed"), [("iob1", "iobes"), ("bilou", "iob1")])
def test_kept_tags_and_printed_tags_may_differ_in_scheme(own, printed):
    case, source, target = Case(own, 1), Scheme(own), Scheme(printed)
    agreeing = hide_tags(case, 1)
    found = case.predict(keeps_tags=True, scheme=printed, confidence=True)
    for paths, prediction in zip(agreeing, found, strict=True):
        total = sum(paths.values())
        respelt = {tuple(target.tags(source.spans(t), len(t))): p / total for t, p in paths.items()}
        assert tuple(prediction.tags) == next(iter(respelt))
        check_confidence(prediction, respelt)


def test_kept_tags_that_no_path_has_are_refused_by_line():
    case = Case("iob2", 0)
    case.sentences[1].tags = [UNKNOWN, "O", "I-A", UNKNOWN]
    with pytest.raises(TaggerError, match=r'file:3: no legal IOB2 sequence has "I-A"'):
        case.predict(keeps_tags=True)


def test_n_best_of_a_line_with_several_sentences():
    case = Case("iob2", 0)
    wholes = [Sentence([]), Sentence(["w"] * 7, ends=[1, 5, 7]), case.sentences[3]]
    empty, line, _ = case.predict(wholes=wholes, n_best=12)
    combined = {
        sum((tags for tags, _ in parts), ()): np.prod([p for _, p in parts])
        for parts in product(*(case.enumerate(index).items() for index in range(3)))
    }
    best = sorted(combined, key=combined.get, reverse=True)[:12]
    assert [(tuple(t), p) for t, p in line.n_best] == [
        (t, pytest.approx(combined[t])) for t in best
    ]
    assert empty.n_best == [([], 1)]
