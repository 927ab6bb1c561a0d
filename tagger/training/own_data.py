"""Find again the data that a run was scored on."""

from dataclasses import fields, replace
from pathlib import Path

from tagger.errors import TaggerError, ignore, short_name
from tagger.formats import Request, read_labelled
from tagger.models import folder as model_folder
from tagger.models.base import Card
from tagger.models.saved_config import saved_config
from tagger.reading import ReadOptions
from tagger.scheme_detection import mark_unknown
from tagger.sentence import Sentence
from tagger.training.corpus import digest, hold_out
from tagger.training.partial import check_partial


def own_gold(folder: Path, card: Card, request: Request) -> tuple[list[Sentence], ReadOptions]:
    """The run's test set, else its dev set, and the options that they were read with."""
    config = saved_config(folder)
    data = config.data
    paths = data.test or data.dev or data.train
    history = model_folder.read_json(folder / model_folder.HISTORY)
    if not (data.test or data.dev) and history["dev_sha256"] == digest([]):
        raise TaggerError(
            f"{folder}: the model was made without gold tags. Name a file to score on."
        )
    part = "test set" if data.test else "dev set" if data.dev else "dev set, held out from"
    for path in paths:
        if not path.exists():
            raise TaggerError(f"{path}: the model's own data is not here. Name a file to score on.")
    request.notify(f"scoring on the model's {part} {', '.join(map(short_name, paths))}")
    given = {
        f.name: value for f in fields(ReadOptions) if (value := getattr(request.options, f.name))
    }
    request = replace(request, options=replace(data.read_options, **given))
    sentences = [s for path in paths for s in read_labelled(short_name(path), request)[1]]
    if not (data.test or data.dev):
        if mark_unknown(sentences, data.unknown_tag, card.tagset.scheme.name):
            check_partial(sentences, card.tagset, ignore)
        sentences = hold_out(sentences, config.train.seed, card.tagset)[1]
        if digest(sentences) != history["dev_sha256"]:
            raise TaggerError(
                f"{short_name(paths[0])}: it has changed since training, so the sentences that "
                "were held out cannot be told from the rest. Name a file to score on."
            )
    return sentences, request.options
