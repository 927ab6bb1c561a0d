"""The best legal path, as ONNX operations. Shapes: T tokens, M states."""

import numpy as np

from tagger.chain import Chain, Transitions
from tagger.decoding.states import States
from tagger.export.graph import Graph


def add_viterbi(graph: Graph, emissions: str, transitions: Transitions, states: States) -> None:
    """From float64 (T, tags) to the outputs `tags` (T,) and `score`, which is -inf for no path."""
    empty = Chain(np.empty((0, len(transitions.start))), np.zeros(1, np.int64), transitions)
    pairs, start, end = states.chain(empty).transitions
    size = len(start)
    # One more state stands before the sentence, so that the first token is a step like any other.
    steps = np.pad(np.vstack([pairs, start]), ((0, 0), (0, 1)), constant_values=-np.inf)
    scores = graph.apply("Gather", emissions, [*states.tags, 0], axis=1)
    before = np.array([-np.inf] * size + [0.0])
    last, sources = graph.apply_many(
        2, "Scan", before, scores, body=_step(graph.body(), steps).finished(), num_scan_inputs=1
    )
    closed = graph.apply("Add", last, np.append(end, -np.inf))
    _, path = graph.apply_many(
        2,
        "Scan",
        graph.apply("ArgMax", closed, keepdims=0),
        sources,
        body=_step_back(graph.body(), size + 1).finished(),
        num_scan_inputs=1,
        scan_input_directions=[1],
        scan_output_directions=[1],
    )
    names = np.array([*states.names, ""], object)
    graph.output(graph.apply("Gather", names, path), object, ["tokens"], "tags")
    graph.output(graph.apply("ReduceMax", closed, keepdims=0), np.float64, [], "score")


def _step(body: Graph, steps: np.ndarray) -> Graph:
    """The best score of each state at the next token, and the state that it comes from."""
    best, emissions = (body.input(np.float64, [len(steps)]) for _ in range(2))
    arriving = body.apply("Add", steps.T.copy(), best)  # to, from
    sources = body.apply("ArgMax", arriving, axis=1)
    highest = body.apply("Squeeze", body.apply("GatherElements", arriving, sources, axis=1), [1])
    body.output(body.apply("Add", highest, emissions), np.float64, [len(steps)])
    body.output(body.apply("Squeeze", sources, [1]), np.int64, [len(steps)])
    return body


def _step_back(body: Graph, size: int) -> Graph:
    state, sources = body.input(np.int64, []), body.input(np.int64, [size])
    body.output(body.apply("Gather", sources, state), np.int64, [])
    body.output(state, np.int64, [])
    return body
