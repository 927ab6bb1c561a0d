"""The runner without torch against the network in torch."""

import numpy as np
import pytest
import torch

from tagger.arrays import offsets_of
from tagger.config import ModelConfig
from tagger.features import vector_cache
from tagger.features.vocabulary import Vocabulary
from tagger.models.neural import NeuralModel, onnx_words
from tagger.nn.export import word_graph
from tagger.nn.network import Network
from tagger.schemes import Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet

TAGSET = TagSet(Scheme("iob2"), ("LOC", "PER"), has_outside=True)


def random_sentences(seed, lengths):
    random = np.random.default_rng(seed)
    return [
        ["".join(random.choice(list("abcDE1."), random.geometric(0.3))) for _ in range(length)]
        for length in lengths
    ]


def network_and_model(bigrams=False, **config):
    torch.manual_seed(0)
    vocabulary = Vocabulary({}, [], bigrams).extended(
        list(map(Sentence, random_sentences(0, [200])))
    )
    network = Network(ModelConfig(**config), vocabulary, TAGSET)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    graph = word_graph(network, vocabulary.encode(vocabulary.example()))
    words = onnx_words(graph, weights["table"])
    return vocabulary, network, NeuralModel(TAGSET, vocabulary, weights, words)


@pytest.mark.parametrize("bigrams", [False, True])
@pytest.mark.parametrize("config", [{}, {"encoder": "none"}, {"head": "softmax", "units": 13}])
def test_scores_equal_torch(bigrams, config):
    vocabulary, network, model = network_and_model(bigrams, **config)
    for seed, lengths in enumerate([[1], [3, 0, 8], [700], range(50)]):
        sentences = random_sentences(seed, lengths)
        encoded = vocabulary.encode(list(vocabulary.forms(list(map(Sentence, sentences)))))
        with torch.no_grad():
            scores = network(network.table, *map(torch.from_numpy, encoded))
            if network.lstm:
                states = network.lstm(scores, np.arange(len(scores)), offsets_of(lengths))
                scores = network.output(states)
        chain = model.chain(list(map(Sentence, sentences)))
        np.testing.assert_allclose(chain.emissions, scores, atol=2e-5)
        assert (np.isfinite(chain.transitions.pairs) == TAGSET.allowed()[0]).all()
        if network.crf:
            expected = network.crf.chain(scores.numpy(), chain.offsets).transitions
            assert all((a == b).all() for a, b in zip(chain.transitions, expected, strict=True))


@pytest.mark.parametrize("bigrams", [False, True])
def test_scores_are_the_same_to_the_bit_in_any_batch_and_with_any_cache(bigrams, monkeypatch):
    sentences = random_sentences(1, [1, 1, *range(1, 60)])
    together = network_and_model(bigrams)[2].chain(list(map(Sentence, sentences))).emissions
    monkeypatch.setattr(vector_cache, "_MOST_FORMS", 40)
    model = network_and_model(bigrams)[2]
    alone = np.concatenate([model.chain([Sentence(sentence)]).emissions for sentence in sentences])
    assert (together == alone).all()
