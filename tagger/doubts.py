"""Find the sentences that a model is least sure of, to be labelled next."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

from tagger.formats import WRITERS
from tagger.formats.jsonl_output import JsonlBlock, JsonlWriter, Record
from tagger.pipeline import Pipeline
from tagger.sentence import Prediction, Sentence


class Doubt(NamedTuple):
    probability: float  # of the best path
    sentence: Sentence
    prediction: Prediction
    record: Record  # as it came, from JSON Lines


def least_certain(pipeline: Pipeline, paths: Sequence[str], count: int) -> Iterator[str]:
    """The output: the most doubtful first, and each text once."""
    target, asked = pipeline.to or "jsonl", pipeline.decoding.n_best
    pipeline.require_room(paths[0], target)
    ranking = replace(pipeline, decoding=replace(pipeline.decoding, n_best=asked or 1), to="jsonl")
    kept: dict[tuple[str, ...], Doubt] = {}
    for job, predictions in ranking.tagged(paths):
        records = job.block.records if isinstance(job.block, JsonlBlock) else repeat({})
        for sentence, prediction, record in zip(
            job.block.sentences, predictions, records, strict=False
        ):
            if sentence.tokens and prediction.n_best:
                doubt = Doubt(prediction.n_best[0].probability, sentence, prediction, record)
                kept.setdefault(tuple(sentence.tokens), doubt)
        kept = dict(heapq.nsmallest(count, kept.items(), lambda item: item[1].probability))
    writer = WRITERS[target](pipeline.tagger.card.landmark, pipeline.extras)
    for probability, sentence, prediction, record in kept.values():
        prediction.n_best = prediction.n_best if asked else None
        if isinstance(writer, JsonlWriter):
            place = {"where": sentence.where(), "probability": probability}
            yield writer.write(sentence, prediction, record | place)
        else:
            yield writer.write(sentence, prediction)
    yield writer.close()
