"""Run a trained network without torch: cached word vectors, the recurrence, the output layer."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tagger.arrays import Floats, longest_first, offsets_of
from tagger.chain import Chain, Constraints, Transitions
from tagger.features.marks import Marker
from tagger.features.vector_cache import VectorCache
from tagger.features.vocabulary import Encoded, Form, Vocabulary, number_forms
from tagger.models.base import Parts
from tagger.recurrence import lstm
from tagger.recurrence.product import pack
from tagger.sentence import Sentence
from tagger.tagset import TagSet
from tagger.vectors import Pretrained

Weights = Mapping[str, Floats]  # the network's state dict
WordFunction = Callable[[Encoded], Floats]

_TRANSITIONS = ("crf.transitions", "crf.start_transitions", "crf.end_transitions")


class NeuralModel:
    def __init__(
        self, tagset: TagSet, vocabulary: Vocabulary, weights: Weights, words: WordFunction
    ) -> None:
        self._vocabulary = vocabulary
        self._parameters = sum(
            array.size for n, array in weights.items() if not n.startswith("vectors.")
        )
        self.transitions = transitions_of(tagset, weights)
        self._layers = None
        self._width = len(tagset)
        if (recurrent := weights.get("lstm.recurrent")) is not None:
            output, bias = weights["output.weight"], weights["output.bias"]
            units = recurrent.shape[-1]
            shapes = ((2, 4 * units, units), (len(tagset), 2 * units), (len(tagset),))
            if (recurrent.shape, output.shape, bias.shape) != shapes:  # the kernels check no bounds
                raise ValueError("the weights do not fit together")
            forwards, backwards = (pack(matrix.T) for matrix in recurrent)
            self._layers = (forwards, backwards, pack(output.T), bias.astype(np.float32))
            self._width = 2 * 4 * units
        # No bound method: a cycle would keep each epoch's model until the next full collection.
        self._cache = VectorCache(partial(_vectors, vocabulary, words), self._width)

    @classmethod
    def from_parts(cls, tagset: TagSet, parts: Parts) -> "NeuralModel":
        vocabulary = vocabulary_of(parts)
        words = onnx_words(parts.word_graph or b"", parts.weights["table"])
        model = cls(tagset, vocabulary, parts.weights, words)
        if _vectors(vocabulary, words, vocabulary.example()).shape != (2, model._width):
            raise ValueError("the graph and the weights are of different runs")
        return model

    def describe(self, top: int) -> dict[str, Any]:
        sizes = {"parameters": self._parameters, "words": len(self._vocabulary.views["word"])}
        vectors = sum(len(table.rows.scales) for table in self._vocabulary.pretrained.tables)
        return sizes | {"vectors": vectors} if vectors else sizes

    def chain(self, sentences: Sequence[Sentence]) -> Chain:
        forms, ids = number_forms(self._vocabulary.forms(sentences))
        offsets = offsets_of([len(sentence.tokens) for sentence in sentences])
        with self._cache.lend(forms) as (table, rows):
            if self._layers is None:
                emissions = table[rows[ids]]
            else:
                order = longest_first(offsets)
                emissions = lstm.scores(table, rows[ids], offsets, order, *self._layers)
        return Chain(emissions, offsets, self.transitions)


def transitions_of(tagset: TagSet, weights: Weights) -> Transitions:
    """A softmax head has no transition scores, but its paths must be legal too."""
    allowed = Constraints(*tagset.allowed())
    scores = (weights.get(n, np.zeros(a.shape)) for n, a in zip(_TRANSITIONS, allowed, strict=True))
    return Transitions(*scores).within(allowed)


def with_outside_bias(parts: Parts, bias: float) -> Parts:
    """For an encoder whose output layer is among the weights. O is the last tag."""
    biases = parts.weights["output.bias"].copy()
    biases[-1] += bias
    return parts._replace(weights={**parts.weights, "output.bias": biases})


def _vectors(vocabulary: Vocabulary, words: WordFunction, forms: Sequence[Form]) -> Floats:
    # Libraries multiply a lone row by another method, which rounds differently.
    return words(vocabulary.encode([*forms, forms[0]]))[:-1]


def vocabulary_of(parts: Parts) -> Vocabulary:
    fields = parts.vocabulary.copy()
    tables = fields.pop("vectors", [])
    pretrained = None
    if parts.vectors:
        pretrained = Pretrained.from_parts(parts.vectors, tables, parts.weights)
    marker = Marker(**fields.pop("marks", {}))
    return Vocabulary(**fields, pretrained=pretrained, marker=marker)


def onnx_words(graph: bytes, table: Floats) -> WordFunction:
    # ONNX Runtime reports its use over the network unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # the same, for builds that ignore the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the callers are threads already
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return partial(_run, session, [given.name for given in session.get_inputs()], table)


def _run(session: Any, names: list[str], table: Floats, forms: Encoded) -> Floats:
    inputs = {"table": table, **forms._asdict()}
    vectors: Floats = session.run(None, {name: inputs[name] for name in names})[0]
    return vectors
