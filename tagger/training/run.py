"""A whole run: check the data, train, save the model, and score it."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from tagger.config import Config
from tagger.errors import DivergedError, Notify, counted, ignore, printable, short_name, some
from tagger.evaluation.scores import Report
from tagger.files import model_files
from tagger.models import folder as model_folder
from tagger.training.base_model import inheriting
from tagger.training.corpus import Corpus
from tagger.training.epochs import fit_neural
from tagger.training.fitting import Job
from tagger.training.hmm import fit_hmm
from tagger.training.knowledge import with_knowledge
from tagger.training.linear import fit_linear
from tagger.training.loading import load_corpus
from tagger.training.provenance import provenance
from tagger.training.run_folder import Mode, claim
from tagger.training.saving import save_run, stops_put_off
from tagger.training.teacher import with_teacher
from tagger.training.team import Team
from tagger.vectors.rows import closing_vector_files

TRAINERS = {"neural": fit_neural, "linear": fit_linear, "hmm": fit_hmm}


class Outcome(NamedTuple):
    folder: Path
    metrics: dict[str, Report]  # dev and test, where there are such
    is_new: bool = True  # or else it was finished before


def train(
    config: Config, name: str, mode: Mode, notify: Notify, say: Notify, team: Team
) -> Outcome:
    """`name` is for the default output. `notify` gets remarks, and `say` the progress."""
    origin, config = provenance(config), inheriting(config, notify)
    with claim(config.output, name, mode, origin) as folder, closing_vector_files() as mappings:
        if mode is Mode.RESUME and folder.is_finished:
            return Outcome(folder.path, _metrics(folder.path), is_new=False)
        corpus = load_corpus(config, notify)
        say(_describe(corpus))
        _note_idle_settings(config, corpus, notify)
        folder.clear_draft()
        corpus = with_knowledge(corpus, config, folder.draft / model_files.VECTORS, say)
        corpus = with_teacher(corpus, config, notify, say)
        folder.start(origin, mode)
        if mode is Mode.RESUME and not folder.checkpoint.exists():
            say(f"{short_name(folder.path)} has no checkpoint, so the run starts afresh")
        if config.model.kind == "neural":
            team.agree(config)  # sets the others to work
        job = Job(say, folder.checkpoint, team)
        try:
            fitted = TRAINERS[config.model.type](config, corpus, job)
        except DivergedError:  # going on would only repeat it
            folder.checkpoint.unlink(missing_ok=True)
            raise
        if job.interruption:
            say("stopping; saving the best model so far")
            fitted.history["interrupted"] = True
        with stops_put_off():
            model_folder.write_json(folder.draft / model_files.PROVENANCE, origin)
            bias = save_run(folder, config, corpus, fitted)
            mappings.close()
            saved = folder.publish(is_finished=not job.interruption)
        if bias:
            say(f"added {bias:g} to the score of O (train.outside_bias)")
        if job.interruption:
            say(f"saved it in {short_name(saved)}; `tagger train --resume` goes on")
            raise job.interruption
    return Outcome(saved, _metrics(saved))


def help_to_train(team: Team) -> None:
    """What the other processes do: take their share of each run, until there is none."""
    while config := team.next_job():
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            closing_vector_files(),
        ):
            corpus = with_knowledge(load_corpus(config), config, Path(folder, "vectors"), ignore)
            corpus = with_teacher(corpus, config, ignore, ignore)
            fit_neural(config, corpus, job := Job(team=team))
        if job.interruption:
            raise job.interruption


def _metrics(folder: Path) -> dict[str, Report]:
    return model_folder.read_json(folder / model_files.METRICS)  # type: ignore[no-any-return]


def _note_idle_settings(config: Config, corpus: Corpus, notify: Notify) -> None:
    """Those that only the corpus shows to be so. The others are noted as the config is read."""
    if config.model.type != "neural":
        return
    tagset = corpus.card.tagset
    if config.train.outside_bias and not tagset.has_outside:
        notify('train.outside_bias has no effect, since data.train has no "O" outside spans')
    if config.train.swap_mentions and not tagset.scheme.has_spans:
        notify("train.swap_mentions has no effect on plain labels")


def _describe(corpus: Corpus) -> str:
    parts = {"train": corpus.train, "untagged": corpus.unlabelled}
    parts |= {"dev": corpus.dev, "test": corpus.test}
    sizes = ", ".join(f"{name} {len(part):,}" for name, part in parts.items() if part)
    tagset = corpus.card.tagset
    noun = "label" if tagset.scheme.has_spans else "plain label" if corpus.train else "state"
    scheme = f" in {tagset.scheme.name.upper()}" * tagset.scheme.has_spans
    tokens = counted(corpus.tokens, "training token")
    summary = f"data: {corpus.layout}; {counted(len(tagset.labels), noun)}{scheme}"
    if corpus.dictionary and not corpus.train:
        summary += f" ({some(list(map(printable, tagset.labels)), 20)})"
    return f"{summary}\nsentences: {sizes} ({tokens})" if sizes else summary
