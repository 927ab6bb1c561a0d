"""The config in a model folder."""

from pathlib import Path

from tagger.config import Config
from tagger.config.document import read_settings
from tagger.config.loading import validate
from tagger.config.schema import known_keys
from tagger.errors import ignore
from tagger.models import folder as model_folder


def saved_config(folder: Path) -> Config:
    """It extends no other file, and the data that it names need not be here."""
    with model_folder.reading(path := folder / model_folder.CONFIG):
        settings = read_settings(model_folder.own_file(path))
    known = {key: s for key, s in settings.items() if key in known_keys() and s.value is not None}
    return validate(path, known, must_exist=False, notify=ignore)
