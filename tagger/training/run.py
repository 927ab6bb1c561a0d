"""A whole run: check the data, train, save the model, and score it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tagger.assessment import assess
from tagger.config import Config, dump_config
from tagger.errors import Notify, counted, ignore, printable, some
from tagger.evaluation.scores import Report, entity_texts
from tagger.models import folder as model_folder
from tagger.predictor import Tagger
from tagger.training import run_folder
from tagger.training.calibration import fit_temperature
from tagger.training.corpus import Corpus, digest, load_corpus
from tagger.training.epochs import fit_neural
from tagger.training.hmm import fit_hmm
from tagger.training.linear import fit_linear
from tagger.training.pretrained import with_vectors
from tagger.training.provenance import provenance

TRAINERS = {"neural": fit_neural, "linear": fit_linear, "hmm": fit_hmm}


class Outcome(NamedTuple):
    folder: Path
    metrics: dict[str, Report]  # dev and test, where there are such


def train(
    config: Config, name: str, force: bool = False, notify: Notify = ignore, say: Notify = ignore
) -> Outcome:
    """`name` is for the default output. `notify` gets remarks, and `say` the progress."""
    with run_folder.claim(config.output, name, force) as (folder, draft):
        origin = provenance(config)
        corpus = load_corpus(config, notify)
        say(_describe(corpus))
        corpus = with_vectors(corpus, config, draft / model_folder.VECTORS, say)
        fitted = TRAINERS[config.model.type](config, corpus, say)
        card = corpus.card
        if corpus.train:
            card = replace(
                card, temperature=fit_temperature(Tagger(card, fitted.model), corpus.dev)
            )
        model_folder.save_model(draft, card, fitted.parts())
        words = corpus.words + corpus.untagged_words
        model_folder.write_json(draft / model_folder.TRAINING_WORDS, sorted(words), None)
        if card.tagset.scheme.has_spans:
            entities = sorted(entity_texts(corpus.train, card.tagset.scheme))
            model_folder.write_json(draft / model_folder.TRAINING_ENTITIES, entities, None)
        model_folder.write_json(draft / model_folder.PROVENANCE, origin)
        sizes = {"tokens": words.total(), "sentences": len(corpus.train + corpus.unlabelled)}
        history = sizes | fitted.history | {"dev_sha256": digest(corpus.dev)}
        model_folder.write_json(draft / model_folder.HISTORY, history)
        resolved = {"train": config.train.model_copy(update=fitted.settings), "output": folder}
        (draft / model_folder.CONFIG).write_text(
            dump_config(config.model_copy(update=resolved)), "utf-8"
        )
        tagger = Tagger.load(draft)  # so that the figures are those of what was saved
        parts = {"dev": corpus.dev, "test": corpus.test}
        metrics = {
            part: assess(draft, tagger, gold, config.data.read_options).report
            for part, gold in parts.items()
            if gold
        }
        model_folder.write_json(draft / model_folder.METRICS, metrics)
    return Outcome(folder, metrics)


def _describe(corpus: Corpus) -> str:
    parts = {"train": corpus.train, "untagged": corpus.unlabelled}
    parts |= {"dev": corpus.dev, "test": corpus.test}
    sizes = ", ".join(f"{name} {len(part):,}" for name, part in parts.items() if part)
    tagset = corpus.card.tagset
    noun = "label" if tagset.scheme.has_spans else "plain label" if corpus.train else "state"
    scheme = f" in {tagset.scheme.name.upper()}" * tagset.scheme.has_spans
    tokens = counted(corpus.words.total() + corpus.untagged_words.total(), "training token")
    summary = f"data: {corpus.layout}; {counted(len(tagset.labels), noun)}{scheme}"
    if corpus.dictionary and not corpus.train:
        summary += f" ({some(list(map(printable, tagset.labels)), 20)})"
    return f"{summary}\nsentences: {sizes} ({tokens})" if sizes else summary
