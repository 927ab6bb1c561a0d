"""A whole run: check the data, train, keep the best model on dev, and score it."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from tagger import last_run
from tagger.assessment import assess
from tagger.config import Config, dump_config
from tagger.errors import Notify, counted, ignore
from tagger.evaluation.scores import Comparison, Report
from tagger.models import folder as model_folder
from tagger.predictor import Tagger
from tagger.training import run_folder
from tagger.training.corpus import Corpus, digest, load_corpus, short_name
from tagger.training.schedule import EarlyStopping, Schedule


class Outcome(NamedTuple):
    folder: Path
    metrics: dict[str, Report]  # dev, and test if there is one


def train(
    config: Config, name: str, force: bool = False, notify: Notify = ignore, say: Notify = ignore
) -> Outcome:
    """`name` is for the default output. `notify` gets remarks, and `say` the progress."""
    with run_folder.claim(config.output, name, force) as (folder, draft):
        corpus = load_corpus(config.data, config.model.type, config.train.seed, notify)
        schedule = corpus.schedule(config.train)
        say(_describe(corpus))
        history = _fit(config, corpus, schedule, draft, say)
        model_folder.save_card(draft, corpus.card)
        model_folder.write_json(draft / model_folder.TRAINING_WORDS, sorted(corpus.words), None)
        model_folder.write_json(draft / model_folder.HISTORY, history)
        (draft / model_folder.CONFIG).write_text(_resolved(config, schedule, folder), "utf-8")
        tagger = Tagger.load(draft)  # so that the figures are those of what was saved
        parts = {"dev": corpus.dev, "test": corpus.test}
        metrics = {
            part: assess(draft, tagger, gold, config.data.scheme)
            for part, gold in parts.items()
            if gold
        }
        model_folder.write_json(draft / model_folder.METRICS, metrics)
    last_run.remember(Path(short_name(folder)), notify)
    return Outcome(folder, metrics)


def _fit(
    config: Config, corpus: Corpus, schedule: Schedule, draft: Path, say: Notify
) -> dict[str, Any]:
    from tagger.training.neural import NeuralTrainer  # torch is slow to import: the checks go first

    trainer = NeuralTrainer(config, corpus, schedule)
    scheme, tokens = corpus.card.tagset.scheme, corpus.words.total()
    measure = "f1" if scheme.has_spans else "accuracy"
    stopping = EarlyStopping(schedule.patience)
    epochs, best_epoch = [], 0
    for epoch in range(1, schedule.epochs + 1):
        title = f"epoch {epoch:{len(str(schedule.epochs))}}/{schedule.epochs}"
        started = time.perf_counter()
        with tqdm(
            desc=title, total=tokens, unit=" tokens", unit_scale=True, leave=False, disable=None
        ) as bar:
            loss = trainer.run_epoch(epoch, bar.update)
        seconds = time.perf_counter() - started
        predictions = Tagger(corpus.card, trainer.model()).tag_sentences(corpus.dev)
        score = Comparison(corpus.dev, [p.tags for p in predictions], scheme).headline()
        if stopping.is_best(score):
            best_epoch = epoch
            trainer.keep()
        epochs.append({"epoch": epoch, "loss": loss, f"dev_{measure}": score, "seconds": seconds})
        say(
            f"{title}  loss {loss:.4f}  dev {measure.replace('f1', 'F1')} {100 * score:5.2f}"
            f"{' *' if best_epoch == epoch else '  '}  {tokens / seconds:,.0f} tokens/s"
        )
        if stopping.should_stop and epoch < schedule.epochs:
            say(f"stopping early: no better dev score in {counted(schedule.patience, 'epoch')}")
            break
    trainer.save(draft)
    return {
        "best_epoch": best_epoch,
        "tokens": tokens,
        "dev_sha256": digest(corpus.dev),
        "epochs": epochs,
    }


def _describe(corpus: Corpus) -> str:
    parts = {"train": corpus.train, "dev": corpus.dev, "test": corpus.test}
    sizes = ", ".join(f"{name} {len(part):,}" for name, part in parts.items() if part)
    tagset = corpus.card.tagset
    labels = counted(len(tagset.labels), "label" if tagset.scheme.has_spans else "plain label")
    scheme = f" in {tagset.scheme.name.upper()}" * tagset.scheme.has_spans
    return (
        f"data: {corpus.layout}; {labels}{scheme}\n"
        f"sentences: {sizes} ({counted(corpus.words.total(), 'training token')})"
    )


def _resolved(config: Config, schedule: Schedule, folder: Path) -> str:
    chosen = {
        key: getattr(schedule, key) for key in ("epochs", "patience", "batch_tokens", "dropout")
    }
    update = {"train": config.train.model_copy(update=chosen), "output": folder}
    return dump_config(config.model_copy(update=update))
