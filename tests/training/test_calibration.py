"""The bias of O, which training chooses on dev."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from tagger import Tagger
from tagger.arrays import offsets_of
from tagger.chain import Chain
from tagger.models.base import Card
from tagger.models.neural import transitions_of
from tagger.schemes import Scheme
from tagger.sentence import Sentence
from tagger.splitting import Splitter
from tagger.tagset import TagSet
from tagger.training.calibration import calibrate

TAGSET = TagSet(Scheme("iob2"), ("X",), has_outside=True)


class Shifted:
    """A token is the log-odds of its being an entity, and the model adds `shift` to O."""

    def __init__(self, shift):
        self.shift, self.transitions = shift, transitions_of(TAGSET, {})

    def chain(self, sentences):
        rows = [[-99, -99, -99, float(t), self.shift] for s in sentences for t in s.tokens]
        return Chain(np.array(rows), offsets_of(len(s.tokens) for s in sentences), self.transitions)


@pytest.mark.parametrize(
    ("shift", "sentences", "low", "high"),
    [(1.5, 3000, -2, -1.5), (-1.5, 3000, 1, 1), (-0.3, 3000, 0, 0), (1.5, 10, 0, 0)],
)
def test_only_a_clear_gain_shifts_the_model(shift, sentences, low, high):
    random = np.random.default_rng(0)
    odds = random.normal(-1, 3, sentences)
    is_entity = random.random(sentences) < 1 / (1 + np.exp(-odds))
    dev = [Sentence([str(x)], ["B-X" if e else "O"]) for x, e in zip(odds, is_entity, strict=True)]
    tagger = Tagger(Card("neural", TAGSET, Splitter()), Shifted(shift))
    assert low <= calibrate(tagger, dev, None).outside_bias <= high


def test_the_bias_is_in_the_saved_scores_and_the_saved_config(run, sample):
    Path("c.yaml").write_text(f"data: {{train: {sample}/dev.conll}}\ntrain: {{epochs: 1}}")
    scores = []
    for bias in (0, -1.25):
        settings = f"--set=train.outside_bias={bias}", "--set=output=m", "--force"
        assert (f"added {bias} to the score" in run("train", "c.yaml", *settings).err) == bool(bias)
        scores.append(Tagger.load("m").model.chain([Sentence(["Ada"])]).emissions[0])
    assert yaml.safe_load(Path("m/config.yaml").read_text())["train"]["outside_bias"] == -1.25
    assert scores[1] - scores[0] == pytest.approx([0] * 12 + [-1.25], abs=1e-5)


def test_settings_for_spans_get_a_note_on_plain_labels(run):
    Path("t.conll").write_text("\n".join(f"the DET\nword{n} NOUN\n" for n in range(20)))
    Path("c.yaml").write_text("data: {train: t.conll}\ntrain: {epochs: 1}")
    assert "no effect" not in run("train", "c.yaml").err
    notes = run(
        "train", "c.yaml", "--set=train.outside_bias=-1", "--set=train.swap_mentions=0.5"
    ).err
    assert "outside_bias has no effect" in notes and "swap_mentions has no effect" in notes
