"""The trained model that `train.init_from` goes on from."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tagger.config import Config
from tagger.config.schema import applies, no_effect
from tagger.errors import Notify, TaggerError, printable, quote, short_name, some
from tagger.files import model_files
from tagger.models import folder as model_folder
from tagger.models.base import Card, Parts
from tagger.models.saved_config import saved_config
from tagger.sentence import Sentence
from tagger.tagset import TagSet
from tagger.training.holding_out import split_with_digest

# The keys that decide a model's shape. `end_scores` and `min_count` only bear on training.
_INHERITED = (
    *("type", "encoder", "pretrained", "head", "vectors", "columns", "gazetteers", "context"),
    *("word_size", "character_filters", "units"),
)


class BaseModel(NamedTuple):
    folder: Path
    card: Card
    parts: Parts

    @classmethod
    def load(cls, folder: Path) -> "BaseModel":
        card = model_folder.load_card(folder)
        return cls(folder, card, model_folder.load_parts(folder, card))

    def split_of(
        self, sentences: list[Sentence], tagset: TagSet
    ) -> tuple[list[Sentence], list[Sentence]] | None:
        """Its own train and dev, if it held the latter out from these very sentences."""
        if not (history := self.folder / model_files.HISTORY).exists():
            return None
        known = model_folder.read_json(history).get("dev_sha256")
        return split_with_digest(sentences, saved_config(self.folder).dev_seed, tagset, known)

    def joined(self, tagset: TagSet, notify: Notify) -> TagSet:
        """The new data's tag set, with the old labels too."""
        old, name = self.card.tagset, printable(short_name(self.folder))
        old.require_like(tagset, f"{name}: this model")
        if new := sorted(set(tagset.labels) - set(old.labels)):
            notify(f"new to {name}: {some(list(map(quote, new)), 8)}")
        if absent := sorted(set(old.labels) - set(tagset.labels)):
            notify(
                f"data.train never has {some(list(map(quote, absent)), 8)}, which the model will "
                "therefore unlearn. To keep them, add some of the old data to data.train"
            )
        if old.scheme.name != tagset.scheme.name:
            notify(f"the new model prints {tagset.scheme.name.upper()}, as the new data does")
        labels = tuple(sorted({*old.labels, *tagset.labels}))
        return replace(tagset, labels=labels, has_outside=old.has_outside or tagset.has_outside)


def inheriting(config: Config, notify: Notify) -> Config:
    """The config, with the shape of the model that it goes on from."""
    folder = config.train.init_from
    if folder is None:
        return config
    name = printable(short_name(folder))
    if model_folder.load_card(folder).type == "hmm":
        raise TaggerError(
            f"{name}: an HMM cannot be fine-tuned. List the old and the new files in data.train."
        )
    old, given = saved_config(folder).model, config.model
    keys = [key for key in _INHERITED if key in old.model_fields_set]
    for key in keys:
        if key in given.model_fields_set and getattr(given, key) != getattr(old, key):
            raise TaggerError(
                f"{name}: its model.{key} is {quote(str(getattr(old, key)))}, which "
                "train.init_from cannot change. Remove that key from the config."
            )
    if given.pretrained and old.kind != "transformer":
        raise TaggerError(
            f"{name}: it is no transformer. Remove model.pretrained or train.init_from."
        )
    for section in ("model", "train") if "type" not in given.model_fields_set else ():
        for key in sorted(getattr(config, section).model_fields_set):
            if not applies(f"{section}.{key}", old.kind):
                notify(no_effect(f"{section}.{key}", old))
    inherited = {key: getattr(old, key) for key in keys}
    if old.type == "linear":  # templates may be added, but those that have weights must stay
        asked = given.features if "features" in given.model_fields_set else ()
        kept = model_folder.read_json(folder / model_files.VOCABULARY)["templates"]
        inherited["features"] = tuple(dict.fromkeys([*kept, *asked]))
    return config.model_copy(update={"model": given.model_copy(update=inherited)})
