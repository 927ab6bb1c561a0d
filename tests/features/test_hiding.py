import numpy as np
import pytest

from tagger.features.hiding import Hiding
from tagger.features.marks import Marker
from tagger.features.vocabulary import PADDING, Vocabulary
from tagger.sentence import Sentence
from tagger.vectors import Pretrained
from tagger.vectors.rows import Rows
from tagger.vectors.tables import WordTable, digests

DRAWS = 20_000


def hidden(count, sources=(), reliance=0):
    """One form many times over: its views' names, and its encoding before and after."""
    sentences = [Sentence(["Ada", "Ada"], evidence=[["NNP", "NNP"]])]
    vocabulary = Vocabulary({}, [], True, Pretrained(sources), Marker(1)).extended(sentences)
    forms = vocabulary.encode([next(iter(vocabulary.forms(sentences)))] * DRAWS)
    hiding = Hiding(vocabulary, np.full(vocabulary.size, count), reliance)
    return list(vocabulary.views), forms, hiding.applied(forms, np.random.default_rng(0))


@pytest.fixture
def sources(tmp_path):
    rows = [Rows.append(tmp_path / "vectors", [np.ones((1, n), np.float32)]) for n in (30, 40)]
    return [WordTable(own, digests(["Ada"]), np.zeros(1, np.int64)) for own in rows]


def test_a_rare_word_is_forgotten_more_often_than_a_common_one():
    rare, common = ((hidden(count)[2].lookups[:, 0] == 0).mean() for count in (3, 297))
    assert rare == pytest.approx(1 - 0.5 * 0.95, abs=0.01)
    assert common == pytest.approx(1 - 0.99 * 0.95, abs=0.01)


def test_a_masked_word_shows_only_its_shape_and_marks(sources):
    views, before, after = hidden(1e12, sources)
    is_masked = after.lookups[:, 0] == 0
    assert is_masked.mean() == pytest.approx(0.1, abs=0.01)
    is_shown = (after.lookups == before.lookups)[is_masked].any(axis=0)
    assert np.array(views)[is_shown].tolist() == ["shape", "column 1"]
    assert (after.characters[is_masked] == PADDING).all()
    assert not after.pretrained[is_masked].any()


@pytest.mark.parametrize(
    ("reliance", "forgetting", "masked", "unspelt"),
    [(0, 6, 0.1, 0.1), (0.5, 15.5, 0.15, 0.25), (1, 25, 0.2, 0.4)],
)
def test_relying_on_vectors_hides_more_of_the_rest(sources, reliance, forgetting, masked, unspelt):
    after = hidden(forgetting, sources, reliance)[2]
    shown = after.lookups[:, 0] != 0, (after.characters != PADDING).any(axis=1)
    expected = 0.5 * (1 - masked), (1 - unspelt) * (1 - masked)
    assert np.mean(shown, axis=1) == pytest.approx(expected, abs=0.01)


def test_vectors_keep_their_mean_while_a_whole_source_is_sometimes_gone(sources):
    _, before, after = hidden(1e12, sources)
    shown = after.pretrained[after.lookups[:, 0] != 0]
    assert shown.mean() == pytest.approx(before.pretrained.mean(), abs=0.01)
    is_gone = [~part.any(axis=1) for part in np.split(shown, [30], axis=1)]
    assert [gone.mean() for gone in is_gone] == pytest.approx([0.1, 0.1], abs=0.01)
    assert (is_gone[0] & is_gone[1]).mean() == pytest.approx(0.01, abs=0.005)
