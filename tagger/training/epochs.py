"""Train the neural model epoch by epoch, and keep the best one on dev."""

import time

from tqdm import tqdm

from tagger.config import Config
from tagger.errors import Notify, counted
from tagger.training.corpus import Corpus
from tagger.training.fitting import DevScore, Fitted, progress
from tagger.training.schedule import EarlyStopping


def fit_neural(config: Config, corpus: Corpus, say: Notify) -> Fitted:
    from tagger.training.neural import NeuralTrainer  # torch is slow to import: the checks go first

    schedule, tokens = corpus.schedule(config.train), corpus.words.total()
    trainer = NeuralTrainer(config, corpus, schedule)
    stopping = EarlyStopping(schedule.patience)
    epochs = []
    for epoch in range(1, schedule.epochs + 1):
        title = progress("epoch", epoch, schedule.epochs)
        started = time.perf_counter()
        with tqdm(
            desc=title, total=tokens, unit=" tokens", unit_scale=True, leave=False, disable=None
        ) as bar:
            loss = trainer.run_epoch(epoch, bar.update)
        seconds = time.perf_counter() - started
        model = trainer.model()
        score = DevScore.of(model, corpus)
        if is_best := stopping.is_best(score.value):
            best, best_epoch = model, epoch
            trainer.keep()
        epochs.append(
            {"epoch": epoch, "loss": loss, score.measure: score.value, "seconds": seconds}
        )
        mark = "*" if is_best else " "
        say(f"{title}  loss {loss:.4f}  {score} {mark}  {tokens / seconds:,.0f} tokens/s")
        if stopping.should_stop and epoch < schedule.epochs:
            say(f"stopping early: no better dev score in {counted(schedule.patience, 'epoch')}")
            break
    chosen = {
        k: getattr(schedule, k)
        for k in ("epochs", "patience", "batch_tokens", "dropout", "swap_mentions")
    }
    return Fitted(best, trainer.parts, {"best_epoch": best_epoch, "epochs": epochs}, chosen)
