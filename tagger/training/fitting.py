"""What the trainers of all types of model have in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from tagger.assessment import tag_gold
from tagger.errors import Notify, ignore
from tagger.evaluation.scores import Comparison
from tagger.models.base import Model, Parts
from tagger.predictor import Tagger
from tagger.sentence import Sentence
from tagger.training.corpus import Corpus
from tagger.training.team import Team

_STRETCH_SCORES = 60_000  # tokens times tags: the engine's arrays then stay in the cache


@dataclass
class Job:
    """What a trainer is given beside the config and the corpus."""

    say: Notify = ignore
    checkpoint: Path | None = None  # to go on from, if it is there, and to write
    team: Team = field(default_factory=Team)
    interruption: BaseException | None = None  # for the caller to raise, once the model is saved

    @contextmanager
    def until_interrupted(self, has_model: Callable[[], object]) -> Iterator[None]:
        """Ctrl-C, SIGTERM or a full disk ends the block early, once there is a model to keep."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit, OSError) as interruption:
            if not has_model():
                raise
            self.interruption = interruption


class Fitted(NamedTuple):
    model: Model
    parts: Callable[[], Parts]
    history: dict[str, Any]
    settings: dict[str, Any]  # the `train` keys that were left to the trainer


class DevScore(NamedTuple):
    measure: str  # as the history names it
    value: float

    @classmethod
    def of(cls, model: Model, corpus: Corpus) -> "DevScore":
        scheme = corpus.card.tagset.scheme
        gold, predicted, _ = tag_gold(Tagger(corpus.card, model), corpus.dev, scheme)
        value = Comparison(gold, predicted, scheme).headline()
        return cls(cls.measure_for(corpus), value)

    @staticmethod
    def measure_for(corpus: Corpus) -> str:
        return "dev_f1" if corpus.card.tagset.scheme.has_spans else "dev_accuracy"

    def __str__(self) -> str:
        return f"{self.measure.replace('_', ' ').replace('f1', 'F1')} {100 * self.value:5.2f}"


def progress(noun: str, number: int, total: int) -> str:
    return f"{noun} {number:{len(str(total))}}/{total}"


def token_bar(title: str, tokens: int, say: Notify) -> Any:
    is_silent = say is ignore or None  # None: only on a terminal
    return tqdm(
        desc=title, total=tokens, unit=" tokens", unit_scale=True, leave=False, disable=is_silent
    )


def stretches(
    sentences: Sequence[Sentence], tags: int, scores: int = _STRETCH_SCORES
) -> Iterator[list[Sentence]]:
    """Runs of sentences, for trainers that take the whole corpus in each step."""
    ends = accumulate(len(sentence.tokens) * tags for sentence in sentences)
    for _, run in groupby(zip(ends, sentences, strict=True), lambda p: p[0] // scores):
        yield [sentence for _, sentence in run]
