"""The HMM against published values, hmmlearn, and sums that must be 1."""

import json
from collections import Counter
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import yaml
from hmmlearn.hmm import CategoricalHMM
from safetensors.numpy import load_file

from tagger import Tagger, TaggerError
from tagger.config import load_config

CONFIGS = Path(__file__).parents[2] / "configs"
ROLLS = "3 4 5 6 6 6 2 6 4 3 6 6 6 4 6"


def given(start, transitions, emissions):
    def table(row, prefix):
        return {f"{prefix}{index}": float(value) for index, value in enumerate(row)}

    return {
        "start": table(start, "s"),
        "transitions": {f"s{i}": table(row, "s") for i, row in enumerate(transitions)},
        "emissions": {f"s{i}": table(row, "w") for i, row in enumerate(emissions)},
    }


@pytest.fixture
def train(run):
    def train(model=(), **sections):
        config = {"model": {"type": "hmm", **dict(model)}, "output": "model", **sections}
        Path("c.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        result = run("train", "c.yaml", "--force")
        assert result.status == 0, result.err
        return Tagger.load("model")

    return train


def history(key="epochs"):
    return json.loads(Path("model/history.json").read_text())[key]


def write_dice(run, count):
    """Tagged rolls, and the same as a sequence a line."""
    assert run("train", CONFIGS / "dice-hmm.yaml", "--set", "output=truth").status == 0
    drawn = Tagger.load("truth").sample(count, length=15, seed=0)
    rows = ("".join(f"{w}\t{t}\n" for w, t in zip(p.tokens, p.tags, strict=True)) for p in drawn)
    Path("rolls.conll").write_text("\n".join(rows))
    Path("rolls.txt").write_text("".join(" ".join(p.tokens) + "\n" for p in drawn))
    return drawn


def test_three_boxes(train):
    transitions = [[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]]
    tagger = train(given([0.2, 0.4, 0.4], transitions, [[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]]))
    (found,) = tagger.tag([["w0", "w1", "w0"]], log_probability=True)
    assert found.tags == ["s2"] * 3
    assert np.exp([found.log_probability, found.joint_log_probability]) == pytest.approx(
        [0.130218, 0.0147]
    )


def test_the_dice_sequence(run):
    assert run("train", CONFIGS / "dice-hmm.yaml").status == 0
    Path("rolls.txt").write_text(f"{ROLLS}\n" * 8)
    found = json.loads(
        run("predict", "rolls.txt", "--log-probability", "--confidence").out.split("\n")[0]
    )
    assert "".join(str(int(tag == "loaded")) for tag in found["predicted"]) == "000111000011101"
    assert found["log_probability"] == pytest.approx(-23.320208, abs=1e-6)
    assert found["joint_log_probability"] == pytest.approx(-27.594114, abs=1e-6)
    assert 1 - found["confidence"][7] == pytest.approx(0.5291, abs=1e-4)
    posterior = run("predict", "rolls.txt", "--decode", "posterior").out.split("\n")[0]
    assert json.loads(posterior)["predicted"][7] == "loaded"


def test_a_word_of_probability_0_is_refused_by_line(run):
    run("train", CONFIGS / "dice-hmm.yaml")
    Path("rolls.conll").write_text("1\n2\n\n3\n7\n4\n")
    assert (
        'rolls.conll:5: the model gives "7" a probability of 0' in run("predict", "rolls.conll").err
    )


def test_baum_welch_follows_hmmlearn(train):
    random = np.random.default_rng(0)
    start, transitions, emissions = (
        random.dirichlet(np.ones(n), rows) for n, rows in ((3, None), (3, 3), (7, 3))
    )
    sequences = [random.zipf(1.5, random.integers(1, 12)) % 7 for _ in range(80)]
    Path("text.tok").write_text("".join(" ".join(f"w{w}" for w in s) + "\n" for s in sequences))
    settings = {"data": {"unlabelled": "text.tok"}, "train": {"epochs": 40, "tolerance": 0}}
    train(given(start, transitions, emissions), **settings)
    oracle = CategoricalHMM(3, init_params="", n_iter=40, tol=-np.inf)
    oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = start, transitions, emissions
    oracle.fit(np.concatenate(sequences)[:, None], list(map(len, sequences)))
    ours = [epoch["log_likelihood"] for epoch in history()]
    assert ours[:40] == pytest.approx(list(oracle.monitor_.history), rel=1e-10)
    assert ours == sorted(ours)
    learned = load_file("model/weights.safetensors")
    np.testing.assert_allclose(np.exp(learned["pairs"]), oracle.transmat_, atol=1e-9)
    np.testing.assert_allclose(np.exp(learned["emissions"].T), oracle.emissionprob_, atol=1e-9)


def test_samples_follow_the_parameters(run):
    drawn = write_dice(run, 4000)
    steps = Counter(pair for p in drawn for pair in pairwise(p.tags))
    faces = Counter(pair for p in drawn for pair in zip(p.tags, p.tokens, strict=True))
    loaded = sum(n for (die, _), n in faces.items() if die == "loaded")
    assert faces["loaded", "6"] / loaded == pytest.approx(0.8, abs=0.015)
    assert steps["fair", "fair"] / steps["fair", "loaded"] == pytest.approx(4, abs=0.2)
    assert drawn == Tagger.load("truth").sample(4000, length=15, seed=0)
    with pytest.raises(TaggerError, match="needs a length"):
        Tagger.load("truth").sample(1)


def test_induced_states_are_scored_many_to_one(run, train):
    Path("text.txt").write_text("the dog runs\na cat sees the dog\nthe cat sleeps\n" * 10)
    Path("gold.conll").write_text("the DET\ndog NOUN\nsees VERB\na DET\nfox NOUN\n")
    data = {"unlabelled": "text.txt", "test": "gold.conll"}
    train({"states": 3}, data=data, train={"restarts": 4})
    report = json.loads(run("eval", "--json").out)
    assert (report["accuracy"], sorted(report["many_to_one"].values())) == (
        1,
        ["DET", "NOUN", "VERB"],
    )
    likelihoods = [epoch["log_likelihood"] for epoch in history()]
    assert likelihoods[-1] == max(history("restarts")) and len(history("restarts")) == 4
    assert all(b >= a - 1e-9 for a, b in pairwise(likelihoods))


def test_a_dictionary_names_the_states_and_binds_its_words(train):
    Path("text.txt").write_text("the can rusts\nthe dog can run\nthe dog rusts\n" * 5)
    Path("tags.txt").write_text('# my words\nthe DET\ncan AUX\n"can"\t"NOUN"\ndog NOUN\nrun VERB\n')
    tagger = train(data={"unlabelled": "text.txt", "dictionary": "tags.txt"})
    assert tagger.card.tagset.labels == ("AUX", "DET", "NOUN", "VERB")
    first, second = tagger.tag([["the", "can"], ["dog", "the", "run"]], confidence=True)
    assert (first.tags, second.tags) == (["DET", "NOUN"], ["NOUN", "DET", "VERB"])
    assert second.confidence == pytest.approx([1, 1, 1])


def test_a_dictionary_of_span_tags_gives_entities(train):
    Path("text.txt").write_text("She left New York\nShe left Oslo\n" * 5)
    Path("tags.txt").write_text("word\ttag\nShe O\nleft O\nNew B-LOC\nYork I-LOC\nOslo B-LOC\n")
    tagger = train(data={"unlabelled": "text.txt", "dictionary": "tags.txt"})
    assert [e.text for e in tagger.tag_text(["She left New York"])[0].entities] == ["New York"]


@pytest.mark.parametrize("line", ["can\tNOUN\t120", "can NOUN,VERB", "can"])
def test_a_dictionary_holds_only_tags(run, line):
    Path("text.txt").write_text("the can rusts here\n")
    Path("tags.txt").write_text(f"the DET\n{line}\n")
    Path("c.yaml").write_text(
        "data: {unlabelled: text.txt, dictionary: tags.txt}\nmodel: {type: hmm}"
    )
    assert "error: tags.txt:2:" in run("train", "c.yaml").err


def test_a_supervised_model_is_a_distribution_and_knows_endings(train):
    stems = ["walk", "talk", "jump", "play", "look", "kick"]
    rows = (
        f"they PRON\n{s}ed VERB\n\nthey PRON\n{s}ly ADV\n\n{s.title()} PROPN\n\n" for s in stems
    )
    Path("train.conll").write_text("".join(rows))
    tagger = train(data={"train": "train.conll", "dev": "train.conll"})
    found = tagger.tag([["they", "zorked"], ["they", "zorkly"], ["Zork"]])
    assert [p.tags[-1] for p in found] == ["VERB", "ADV", "PROPN"]
    scores = {name: np.exp(x) for name, x in load_file("model/weights.safetensors").items()}
    totals = [
        scores["emissions"].sum(0),
        scores["pairs"].sum(1) + scores["end"],
        scores["start"].sum(),
    ]
    np.testing.assert_allclose(np.hstack(totals), 1)


def test_sampled_sentences_are_as_frequent_as_their_probability(train):
    model = given([0.7, 0.3], [[0.1, 0.4], [0.2, 0.1]], [[0.9, 0.1], [0.3, 0.7]])
    tagger = train(model | {"end": {"s0": 0.5, "s1": 0.7}})
    counts = Counter(tuple(p.tokens) for p in tagger.sample(20_000, seed=1))
    sentences = [s for length in (1, 2) for s in product(["w0", "w1"], repeat=length)]
    for tokens, found in zip(sentences, tagger.tag(sentences, log_probability=True), strict=True):
        assert counts[tokens] / 20_000 == pytest.approx(np.exp(found.log_probability), abs=0.01)


def test_untagged_text_raises_the_objective_and_never_lowers_dev(train, sample):
    data = {"train": sample / "dev.conll", "dev": sample / "test.conll"}
    data = {key: str(path) for key, path in (data | {"unlabelled": sample / "train.conll"}).items()}
    tagger = train(data=data)
    objective = [epoch["log_likelihood"] for epoch in history()]
    assert len(objective) > 2 and objective == sorted(objective)
    final = json.loads(Path("model/metrics.json").read_text())["dev"]["f1"]
    assert final == pytest.approx(max(epoch["dev_f1"] for epoch in history()))
    assert not any(list(p.scheme.faults(p.tags)) for p in tagger.sample(200, seed=0))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fair: 0.8,", "fair: 0.7,", r':6: model.transitions for "fair" sums to 0.9'),
        ("{fair: 0.65", "{fiar: 0.65", r':7: "fiar" is not among .* "fair"\?'),
        ("6: 0.8", "6: most", r':10: model.emissions.loaded.6 cannot be "most"'),
        ("6: 0.8", "5: 0.8", r':10: the key "5" is repeated'),
        ("  start: {fair: 0.5, loaded: 0.5}\n", "", r"model.start is missing"),
        ("{fair: 0.5, loaded: 0.5}", "[0.5, 0.5]", r':4: model.start cannot be .* "name: value"'),
        ("type: hmm", "type: hmm\n  states: 2", r":4: model.states and model.emissions"),
    ],
)
def test_faulty_parameters_are_refused_by_line(old, new, message):
    Path("c.yaml").write_text((CONFIGS / "dice-hmm.yaml").read_text().replace(old, new))
    with pytest.raises(TaggerError, match=message):
        load_config(Path("c.yaml"))


def test_only_an_hmm_gives_the_probability_of_words(run, ner_model, sample):
    result = run("predict", sample / "dev.conll", "-m", ner_model, "--log-probability")
    assert (result.status, result.out) == (1, "") and "only an HMM" in result.err
