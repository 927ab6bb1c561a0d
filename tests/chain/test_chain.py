"""The engine against the enumeration of all paths."""

import math
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.arrays import offsets_of
from tagger.chain import Chain, Transitions


def random_chain(seed, lengths, tags, scale=1.0, forbidden=0.0, dtype=np.float64):
    random = np.random.default_rng(seed)

    def scores(*shape):
        return np.where(
            random.random(shape) < forbidden, -np.inf, scale * random.normal(size=shape)
        )

    transitions = Transitions(scores(tags, tags), scores(tags), scores(tags))
    return Chain(scores(sum(lengths), tags).astype(dtype), offsets_of(lengths), transitions)


def all_paths(emissions, transitions):
    """The score of each path."""
    length, tags = emissions.shape
    return {
        path: math.fsum(
            [
                *(float(emissions[t, tag]) for t, tag in enumerate(path)),
                *(transitions.pairs[pair] for pair in pairwise(path)),
                *([transitions.start[path[0]], transitions.end[path[-1]]] if path else []),
            ]
        )
        for path in product(range(tags), repeat=length)
    }


def assert_equals_enumeration(chain):
    best = chain.viterbi()
    tokens, pairs = np.zeros_like(chain.marginals()), np.zeros_like(chain.pair_marginals())
    for index, (low, high) in enumerate(pairwise(chain.offsets)):
        scores = all_paths(chain.emissions[low:high], chain.transitions)
        peak = max(scores.values())
        assert best.scores[index] == pytest.approx(peak)
        assert scores[tuple(best.tags[low:high])] == pytest.approx(peak)
        if peak == -math.inf:
            assert chain.log_partition()[index] == -math.inf
            continue
        total = math.fsum(math.exp(score - peak) for score in scores.values())
        assert chain.log_partition()[index] == pytest.approx(peak + math.log(total), rel=1e-10)
        for path, score in scores.items():
            probability = math.exp(score - peak) / total
            for t, tag in enumerate(path, low):
                tokens[t, tag] += probability
            for t, pair in enumerate(pairwise(path), low):
                pairs[t][pair] += probability
    np.testing.assert_allclose(chain.marginals(), tokens, atol=1e-8)
    np.testing.assert_allclose(chain.pair_marginals(), pairs, atol=1e-8)
    np.testing.assert_allclose(chain.expected_counts().pairs, pairs.sum(0), atol=1e-8)


@settings(max_examples=400)
@given(
    seed=st.integers(0, 10**6),
    lengths=st.lists(st.integers(0, 4), max_size=3),
    tags=st.integers(1, 5),
    scale=st.sampled_from([0.0, 1e-3, 1.0, 30.0, 120.0, 1000.0, 1e6]),
    forbidden=st.sampled_from([0.0, 0.2, 0.5]),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_equals_enumeration(seed, lengths, tags, scale, forbidden, dtype):
    assert_equals_enumeration(random_chain(seed, lengths, tags, scale, forbidden, dtype))


@pytest.mark.parametrize("gap", [50, 120, 229, 231, 800, 1000, 1e5])
def test_a_constraint_forbids_the_only_well_scored_path(gap):
    stay = np.where(np.eye(2, dtype=bool), 0.0, -np.inf)
    transitions = Transitions(stay, np.zeros(2), np.array([-np.inf, 0.0]))
    chain = Chain(np.array([[gap, 0.0]] * 3), offsets_of([3]), transitions)
    assert chain.log_partition() == pytest.approx([0], abs=1e-9)
    assert_equals_enumeration(chain)


def test_a_path_that_falls_far_behind_in_small_steps_can_still_win():
    stay = np.where(np.eye(2, dtype=bool), 0.0, -np.inf)
    emissions = np.array([[100.0, 0.0]] * 10 + [[0.0, 100.0]] * 11)
    chain = Chain(emissions, offsets_of([21]), Transitions(stay, np.zeros(2), np.zeros(2)))
    assert chain.log_partition() == pytest.approx([1100])
    assert chain.marginals()[:, 1] == pytest.approx(np.ones(21))


def test_a_huge_score_does_not_hide_the_small_ones_after_it():
    emissions = np.array([[1e30, 0.0], [0.0, 1.0], [1.0, 0.0]])
    chain = Chain(emissions, offsets_of([3]), Transitions(np.zeros((2, 2)), *np.zeros((2, 2))))
    assert chain.viterbi().tags.tolist() == [0, 1, 0]
    assert chain.marginals()[1, 1] == pytest.approx(1 / (1 + math.exp(-1)))


@pytest.mark.parametrize("scale", [1.0, 500.0])
def test_a_hundred_thousand_tokens(scale):
    """With transitions that depend on the next tag alone, the tokens are independent."""
    random = np.random.default_rng(0)
    emissions, bonus = scale * random.normal(size=(100_000, 4)), random.normal(size=4)
    transitions = Transitions(np.tile(bonus, (4, 1)), bonus, np.zeros(4))
    chain = Chain(emissions, offsets_of([100_000]), transitions)
    local = np.logaddexp.reduce(emissions + bonus, axis=1)
    assert chain.log_partition()[0] == pytest.approx(local.sum(), rel=1e-11)
    expected = np.exp(emissions + bonus - local[:, None])
    np.testing.assert_allclose(chain.marginals(), expected, atol=1e-8)
    assert (chain.viterbi().tags == (emissions + bonus).argmax(1)).all()


@pytest.mark.parametrize("scale", [1.0, 300.0])
def test_gradient_equals_finite_differences(scale):
    chain = random_chain(1, [3, 0, 1, 6], 3, scale)
    tags, weights = np.random.default_rng(2).integers(3, size=10), np.array([0.5, 1, -2, 3])
    arrays = [chain.emissions, *chain.transitions]

    def loss():
        moved = Chain(arrays[0], chain.offsets, Transitions(*arrays[1:]))
        return weights @ (moved.log_partition() - moved.score(tags))

    for array, gradient in zip(arrays, chain.gradient(tags, weights), strict=True):
        for index in np.ndindex(array.shape):
            array[index] += 1e-4
            above = loss()
            array[index] -= 2e-4
            assert gradient[index] == pytest.approx((above - loss()) / 2e-4, abs=1e-5)
            array[index] += 1e-4


def test_the_three_boxes():
    """An HMM is a chain of log-probabilities. The figures are hmmlearn's."""
    moves = np.log([[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]])
    emissions = np.log([[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]]).T[[0, 1, 0]]
    chain = Chain(
        emissions, offsets_of([3]), Transitions(moves, np.log([0.2, 0.4, 0.4]), np.zeros(3))
    )
    assert np.exp(chain.log_partition()) == pytest.approx([0.130218])
    assert chain.viterbi().tags.tolist() == [2, 2, 2]
    assert np.exp(chain.viterbi().scores) == pytest.approx([0.0147])


@pytest.mark.parametrize("scale", [1.0, 1000.0])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("tag", range(3))
def test_a_score_that_is_not_a_number_spoils_its_own_sentence_only(scale, bad, tag):
    chain = random_chain(0, [3, 3], 3, scale)
    chain.emissions[1, tag] = bad
    assert np.isfinite(chain.log_partition()).tolist() == [False, True]
    assert np.isfinite(chain.viterbi().scores).tolist() == [False, True]


def test_arrays_that_do_not_fit_are_refused():
    chain = random_chain(0, [2], 3)
    for offsets in ([0, 3], [1, 2], [0, 3, 2]):
        with pytest.raises(ValueError, match="offsets"):
            Chain(chain.emissions, np.array(offsets), chain.transitions)
    with pytest.raises(ValueError, match="transitions"):
        Chain(chain.emissions[:, :2], chain.offsets, chain.transitions)
    for tags in ([0, 3], [-1, 0]):
        with pytest.raises(IndexError):
            chain.score(np.array(tags))
    with pytest.raises(ValueError, match="2 tags"):
        chain.gradient(np.array([0]))
