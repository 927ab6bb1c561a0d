"""Find again the data that a run was scored on."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from tagger.config import Config
from tagger.errors import Notify, TaggerError, ignore, relative_name, short_name
from tagger.files import model_files
from tagger.formats import Request, read_labelled
from tagger.models import folder as model_folder
from tagger.models.base import Card
from tagger.models.saved_config import saved_config
from tagger.reading import ReadOptions
from tagger.scheme_detection import mark_unknown
from tagger.sentence import Sentence
from tagger.training.holding_out import digest, split_with_digest
from tagger.training.partial import settle_partial
from tagger.training.provenance import checksum


def own_gold(folder: Path, card: Card, request: Request) -> tuple[list[Sentence], ReadOptions]:
    """The run's test set, else its dev set, and the options that they were read with."""
    config = saved_config(folder)
    data = config.data
    paths = data.test or data.dev or data.train
    history = model_folder.read_json(folder / model_files.HISTORY)
    if not (data.test or data.dev) and history["dev_sha256"] == digest([]):
        raise TaggerError(
            f"{folder}: the model was made without gold tags. Name a file to score on."
        )
    part = "test set" if data.test else "dev set" if data.dev else "dev set, held out from"
    for path in paths:
        if not path.exists():
            raise TaggerError(f"{path}: the model's own data is not here. Name a file to score on.")
    request.notify(f"scoring on the model's {part} {', '.join(map(short_name, paths))}")
    _note_changes(folder, paths, request.notify)
    given = {
        f.name: value for f in fields(ReadOptions) if (value := getattr(request.options, f.name))
    }
    options = replace(data.read_options, **given)
    request = replace(request, options=options)
    if data.test or data.dev:
        return _read(paths, request), options
    sentences = _read(paths, request)
    if dev := _held_out(sentences, config, card, history["dev_sha256"]):
        return dev, options
    # The first release took every span as gold, and its offsets as characters.
    as_then = replace(options, offsets="characters")
    request = replace(request, options=as_then, ignores_span_answers=True, notify=ignore)
    if dev := _held_out(_read(paths, request), config, card, history["dev_sha256"]):
        places = {(sentence.where(), sentence.position) for sentence in dev}
        return [s for s in sentences if (s.where(), s.position) in places], options
    raise TaggerError(
        f"{sentences[0].source}: it has changed since training, or is read otherwise, so the "
        "sentences that were held out cannot be told from the rest. Name a file to score on."
    )


def _read(paths: Sequence[Path], request: Request) -> list[Sentence]:
    return [s for path in paths for s in read_labelled(relative_name(path), request)[1]]


def _held_out(sentences: list[Sentence], config: Config, card: Card, known: str) -> list[Sentence]:
    if mark_unknown(sentences, config.data.unknown_tag, card.tagset.scheme.name):
        settle_partial(sentences, card.tagset, ignore)
    found = split_with_digest(sentences, config.dev_seed, card.tagset, known)
    return found[1] if found else []


def own_files(folder: Path) -> list[str]:
    """The data that a run names, which no report may be written over."""
    if not (folder / model_files.CONFIG).is_file():
        return []
    return [short_name(path) for path in saved_config(folder).files]


def _note_changes(folder: Path, paths: Sequence[Path], notify: Notify) -> None:
    if (record := folder / model_files.PROVENANCE).exists():
        with model_folder.reading(record):
            then = dict(model_folder.read_json(record)["sha256"])
        for path in paths:
            if str(path) in then and then[str(path)] != checksum(path):
                notify(f"{short_name(path)} has changed since the model was trained")
