"""Train the neural model epoch by epoch, and keep the best one on dev."""

import time
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from tagger.config import Config
from tagger.errors import counted, ignore
from tagger.training.checkpoint import Checkpoint
from tagger.training.corpus import Corpus, digest
from tagger.training.fitting import DevScore, Fitted, Job, progress
from tagger.training.schedule import EarlyStopping

if TYPE_CHECKING:
    from tagger.training.neural import NeuralTrainer

_CHOSEN = ("epochs", "patience", "lr", "batch_tokens", "dropout", "swap_mentions")


def fit_neural(config: Config, corpus: Corpus, job: Job) -> Fitted:
    from tagger.training.neural import NeuralTrainer  # torch is slow to import: the checks go first

    schedule, tokens = corpus.schedule(config.train), corpus.words.total()
    trainer = NeuralTrainer(config, corpus, schedule, job.team)
    tables = corpus.pretrained.tables if corpus.pretrained else ()
    data = digest(corpus.train + corpus.dev) + str([t.rows.checksums.sum().item() for t in tables])
    epochs = _resume(trainer, data, job)
    measure, stopping = DevScore.measure_for(corpus), EarlyStopping(schedule.patience)
    for epoch in epochs:
        stopping.is_best(epoch[measure])
    with job.until_interrupted(lambda: trainer.best):
        while (number := len(epochs) + 1) <= schedule.epochs and not stopping.should_stop:
            title = progress("epoch", number, schedule.epochs)
            started = time.perf_counter()
            with _bar(title, tokens, job) as bar:
                loss = trainer.run_epoch(number, bar.update)
            seconds = time.perf_counter() - started
            averaged = trainer.averaged(number)
            score = job.team.agree(DevScore.of(trainer.model(averaged), corpus))
            epochs.append({"epoch": number, "loss": loss, measure: score.value, "seconds": seconds})
            if is_best := stopping.is_best(score.value):
                trainer.best = averaged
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


def _resume(trainer: "NeuralTrainer", data: str, job: Job) -> list[dict[str, float]]:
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


def _bar(title: str, tokens: int, job: Job) -> Any:
    is_silent = job.say is ignore or None  # None: only on a terminal
    return tqdm(
        desc=title, total=tokens, unit=" tokens", unit_scale=True, leave=False, disable=is_silent
    )
