"""Calibrate a trained model, write its files into the run's draft, and score it."""

import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from tagger.assessment import assess
from tagger.config import Config, dump_config
from tagger.evaluation.scores import entity_texts
from tagger.files import model_files
from tagger.files.drafts import write_bytes
from tagger.models import folder as model_folder
from tagger.models.neural import with_outside_bias
from tagger.models.training_hashes import Kind, save_hashes
from tagger.predictor import Tagger
from tagger.signals import STOPS
from tagger.training.calibration import calibrate
from tagger.training.corpus import Corpus
from tagger.training.fitting import Fitted
from tagger.training.holding_out import digest
from tagger.training.run_folder import RunFolder


@contextmanager
def stops_put_off() -> Iterator[None]:
    """A signal to stop takes effect after the block. A second one does at once."""
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in STOPS if is_main}
    pending: list[int] = []

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def put_off(number: int, _: object) -> None:
        pending.append(number)
        restore()

    for number in handlers:
        signal.signal(number, put_off)
    try:
        yield
    finally:
        restore()
    for stop in pending:
        signal.raise_signal(stop)


def save_run(folder: RunFolder, config: Config, corpus: Corpus, fitted: Fitted) -> float:
    """Returns the bias that the score of O was given."""
    draft, card, parts, settings = folder.draft, corpus.card, fitted.parts(), fitted.settings
    bias = 0.0
    if corpus.train:
        takes_bias = "output.bias" in parts.weights and config.model.encoder != "none"
        asked = config.train.outside_bias if takes_bias and card.tagset.has_outside else 0
        bias, temperature = calibrate(Tagger(card, fitted.model), corpus.dev, asked)
        card = replace(card, temperature=temperature)
        parts = with_outside_bias(parts, bias) if bias else parts
    model_folder.save_model(draft, card, parts)
    words = corpus.words + corpus.untagged_words
    seen: dict[Kind, Iterable[str]] = {"words": words}
    if card.tagset.scheme.has_spans:
        seen["entities"] = entity_texts(corpus.train, card.tagset.scheme)
    save_hashes(draft, seen, corpus.base.folder if corpus.base else None)
    sizes = {"tokens": words.total(), "sentences": len(corpus.train + corpus.unlabelled)}
    history = sizes | fitted.history | {"outside_bias": bias, "dev_sha256": digest(corpus.dev)}
    model_folder.write_json(draft / model_files.HISTORY, history)
    # Trained again, this config chooses its own bias, and writes to a folder of its own.
    if not card.tagset.scheme.has_spans:
        settings = settings | {"swap_mentions": None}
    resolved = {"train": config.train.model_copy(update=settings), "output": None}
    text = dump_config(config.model_copy(update=resolved))
    write_bytes(draft / model_files.CONFIG, text.encode())
    tagger = Tagger.load(draft)  # so that the figures are those of what was saved
    metrics = {
        part: assess(draft, tagger, gold, config.data.read_options).report
        for part, gold in (("dev", corpus.dev), ("test", corpus.test))
        if gold
    }
    model_folder.write_json(draft / model_files.METRICS, metrics)
    return bias
