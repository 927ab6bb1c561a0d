"""Rank the training labels that a model which never saw them finds least likely."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tagger.arrays import Floats, Ints
from tagger.chain import Chain
from tagger.config import Config
from tagger.decoding.restriction import Restriction
from tagger.errors import Notify, TaggerError, counted, relative_name
from tagger.files import model_files
from tagger.predictor import Tagger
from tagger.schemes import UNKNOWN, UNKNOWN_MARK
from tagger.sentence import Sentence
from tagger.tagset import TagSet
from tagger.training.base_model import inheriting
from tagger.training.calibration import calibrate
from tagger.training.fitting import DevScore, Job, progress
from tagger.training.holding_out import folds_of
from tagger.training.knowledge import with_knowledge
from tagger.training.loading import load_corpus
from tagger.training.run import TRAINERS
from tagger.vectors.rows import closing_vector_files

Suspect = dict[str, Any]

_DEV_SENTENCES = 1000  # of a fold, to choose the epoch and the temperature
_CONTEXT = 5  # tokens to each side


def audit(config: Config, folds: int, notify: Notify, say: Notify) -> dict[str, Any]:
    """What `audit --json` prints."""
    config = inheriting(config, notify)
    if config.train.teacher:
        notify("the audit does without train.teacher, which may know these labels by heart")
        config = config.model_copy(
            update={"train": config.train.model_copy(update={"teacher": None})}
        )
    corpus = load_corpus(config, notify, holds_out=False)
    sentences = corpus.train
    if len(sentences) < max(folds, 3):
        raise TaggerError(
            f"data.train: {counted(len(sentences), 'tagged sentence')} cannot be cut into {folds} "
            "folds. The audit needs tagged data, and more of it or fewer --folds."
        )
    fold_of = folds_of(sentences, folds, config.train.seed)
    if (documents := max(fold_of) + 1) < folds:
        notify(f"data.train has {documents} documents, so there are {documents} folds")
        folds = documents
    suspects: list[Suspect] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, closing_vector_files():
        corpus = with_knowledge(corpus, config, Path(folder, model_files.VECTORS), say)
        for fold in range(folds):
            held = [s for s, own in zip(sentences, fold_of, strict=True) if own == fold]
            rest = [s for s, own in zip(sentences, fold_of, strict=True) if own != fold]
            part = replace(corpus, train=rest, dev=held[:: -(-len(held) // _DEV_SENTENCES)])
            model = TRAINERS[config.model.type](config, part, job := Job()).model
            if job.interruption:
                raise job.interruption
            say(f"{progress('fold', fold + 1, folds)}  {DevScore.of(model, part)}")
            tagger = Tagger(corpus.card, model)
            temperature = calibrate(tagger, part.dev).temperature
            for window in tagger.windows(held):
                chain = model.chain(window).tempered(temperature)
                suspects += _suspects(window, chain, corpus.card.tagset)
    suspects.sort(key=lambda suspect: -suspect["probability"])
    return {"folds": folds, "sentences": len(sentences), "suspects": suspects}


def _suspects(sentences: list[Sentence], chain: Chain, tagset: TagSet) -> Iterator[Suspect]:
    """Each stretch where the best path leaves the given one."""
    restriction = Restriction(tagset)
    # Unknown tags are filled in as the model would, so that only the known ones can be at odds.
    given, proposed = (
        restriction.completed(chain, restriction.encode(sentences)),
        chain.viterbi().tags,
    )
    lows, highs = _stretches(given, proposed, tagset)
    paths, states = (given, proposed), restriction.states
    chances = [_chances(chain, path, lows, highs) for path in paths]
    tags = [states.spell(states.path(path, chain.offsets)) for path in paths]
    owners = chain.offsets.searchsorted(lows, "right") - 1
    for low, high, owner, *pair in zip(lows, highs, owners, *chances, strict=True):
        sentence, start = sentences[owner], int(low - chain.offsets[owner])
        end, tokens = start + int(high - low), sentence.tokens
        yield {
            "where": f"{relative_name(Path(sentence.source))}:{sentence.line(start)}",
            "tokens": tokens[start:end],
            "given": [
                UNKNOWN_MARK if t == UNKNOWN else t for t in (sentence.tags or [])[start:end]
            ],
            "proposed": tags[1][low:high],
            "probability": float(pair[1]),
            "given_probability": float(pair[0]),
            "before": tokens[max(0, start - _CONTEXT) : start],
            "after": tokens[end : end + _CONTEXT],
        }


def _stretches(one: Ints, other: Ints, tagset: TagSet) -> tuple[Ints, Ints]:
    """The rows, from and to, of what differs. No span of either path reaches out of a stretch."""
    joins = np.zeros(len(one) + 1, np.int64)
    for path in (one, other):
        first, last, _ = tagset.spans_in(path)
        joins[first + 1] += 1
        joins[last + 1] -= 1
    cuts = (joins.cumsum() == 0).nonzero()[0]
    differs = np.logical_or.reduceat(one != other, cuts[:-1])
    return cuts[:-1][differs], cuts[1:][differs]


def _chances(chain: Chain, path: Ints, lows: Ints, highs: Ints) -> Floats:
    """The probability of each stretch of the path."""
    steps, marginals = chain.steps_back(path, path), chain.marginals()
    inner = np.array([steps[a : b - 1].prod() for a, b in zip(lows, highs, strict=True)])
    return (inner * marginals[highs - 1, path[highs - 1]]).clip(max=1)  # type: ignore[no-any-return]
