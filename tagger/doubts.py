"""Find the sentences that a model is least sure of, to be labelled next."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

from tagger.conversion import target_of
from tagger.formats import WRITERS
from tagger.formats.jsonl_output import JsonlBlock, JsonlWriter, answered
from tagger.formats.records import parse_record
from tagger.pipeline import Pipeline
from tagger.sentence import Prediction, Sentence


class Doubt(NamedTuple):
    probability: float  # of the best path
    sentence: Sentence
    prediction: Prediction
    line: str | None  # as it came, from JSON Lines


def least_certain(pipeline: Pipeline, paths: Sequence[str], count: int) -> Iterator[str]:
    """The output: the most doubtful first, and each text once."""
    pipeline.output.spare(paths)
    target = target_of(pipeline.to, pipeline.output) or "jsonl"
    pipeline.require_room(paths[0], target)
    asked = pipeline.decoding.n_best
    ranking = replace(pipeline, decoding=replace(pipeline.decoding, n_best=asked or 1), to="jsonl")
    kept: dict[tuple[str, ...], Doubt] = {}
    for job, predictions in ranking.tagged(paths):
        lines = job.block.lines if isinstance(job.block, JsonlBlock) else repeat(None)
        for sentence, prediction, line in zip(
            job.block.sentences, predictions, lines, strict=False
        ):
            if sentence.tokens and prediction.n_best:
                doubt = Doubt(prediction.n_best[0].probability, sentence, prediction, line)
                kept.setdefault(tuple(sentence.tokens), doubt)
        kept = dict(heapq.nsmallest(count, kept.items(), lambda item: item[1].probability))
    writer = WRITERS[target](pipeline.tagger.card.landmark, pipeline.extras)
    for probability, sentence, prediction, line in kept.values():
        prediction.n_best = prediction.n_best if asked else None
        remarks = {"where": sentence.where(), "probability": probability}
        if not isinstance(writer, JsonlWriter):
            yield writer.write(sentence, prediction)
        elif line:
            yield answered(line, parse_record(line), sentence, prediction, remarks).text
        else:
            yield writer.write(sentence, prediction, remarks)
    yield writer.close()
