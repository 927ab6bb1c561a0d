"""Train a neural model epoch by epoch, and keep the best one on dev."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from tagger.config import Config
from tagger.errors import counted
from tagger.models.base import Model, Parts
from tagger.training.checkpoint import Arrays, Checkpoint
from tagger.training.corpus import Corpus
from tagger.training.fitting import DevScore, Fitted, Job, progress, token_bar
from tagger.training.holding_out import digest
from tagger.training.schedule import EarlyStopping, Schedule

_CHOSEN = ("epochs", "patience", "lr", "batch_tokens", "dropout", "swap_mentions")


class Trainer(Protocol):
    best: Any  # a snapshot, which has its `epoch`; None before the first
    source: str  # a digest of the pretrained knowledge

    def run_epoch(self, epoch: int, advance: Callable[[int], object]) -> float:
        """Train on all sentences once, and return the mean loss a token. Epochs count from 1."""

    def snapshot(self, epoch: int) -> Any:
        """A copy of the weights to tag with."""

    def model(self, snapshot: Any, /) -> Model: ...

    def parts(self, snapshot: Any, /) -> Parts: ...

    def state(self) -> Arrays:
        """All that `restore` needs to go on exactly."""

    def restore(self, state: Arrays) -> None: ...


def fit_neural(config: Config, corpus: Corpus, job: Job) -> Fitted:
    schedule, tokens = corpus.schedule(config.train), corpus.tokens
    trainer = _trainer(config, corpus, schedule, job)
    data = digest(corpus.train + corpus.dev) + trainer.source
    epochs = _resume(trainer, data, job)
    measure, stopping = DevScore.measure_for(corpus), EarlyStopping(schedule.patience)
    for epoch in epochs:
        stopping.is_best(epoch[measure])
    with job.until_interrupted(lambda: trainer.best):
        while (number := len(epochs) + 1) <= schedule.epochs and not stopping.should_stop:
            title = progress("epoch", number, schedule.epochs)
            started = time.perf_counter()
            with token_bar(title, tokens, job.say) as bar:
                loss = trainer.run_epoch(number, bar.update)
            seconds = time.perf_counter() - started
            snapshot = trainer.snapshot(number)
            score = job.team.agree(DevScore.of(trainer.model(snapshot), corpus))
            epochs.append({"epoch": number, "loss": loss, measure: score.value, "seconds": seconds})
            if is_best := stopping.is_best(score.value):
                trainer.best = snapshot
            if job.checkpoint:
                Checkpoint(trainer.state(), epochs, data).save(job.checkpoint)
            mark = "*" if is_best else " "
            job.say(f"{title}  loss {loss:.4f}  {score} {mark}  {tokens / seconds:,.0f} tokens/s")
        if len(epochs) < schedule.epochs:
            job.say(f"stopping early: no better dev score in {counted(schedule.patience, 'epoch')}")
    best = trainer.best
    assert best is not None
    history = {"best_epoch": best.epoch, "epochs": epochs}
    chosen = {key: getattr(schedule, key) for key in _CHOSEN}
    return Fitted(trainer.model(best), lambda: trainer.parts(best), history, chosen)


def _trainer(config: Config, corpus: Corpus, schedule: Schedule, job: Job) -> Trainer:
    """Imported late: torch takes seconds, and the checks of the data go first."""
    if config.model.kind == "transformer":
        from tagger.training.transformer import TransformerTrainer

        return TransformerTrainer(config, corpus, schedule)
    from tagger.training.neural import NeuralTrainer

    return NeuralTrainer(config, corpus, schedule, job.team)


def _resume(trainer: Trainer, data: str, job: Job) -> list[dict[str, float]]:
    """Take up the checkpoint, if there is one, and return the epochs that it has behind it."""
    is_there = job.checkpoint and job.checkpoint.exists()
    found = job.team.agree(
        Checkpoint.load(job.checkpoint, data) if job.checkpoint and is_there else None
    )
    if found is None:
        return []
    trainer.restore(found.arrays)
    job.say(f"going on after epoch {len(found.epochs)}")
    return found.epochs
