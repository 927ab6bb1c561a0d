"""The config in a model folder."""

from pathlib import Path
from typing import Any

from tagger.config import Config
from tagger.config.document import read_settings
from tagger.config.loading import validate
from tagger.config.schema import FILE_LISTS, known_keys
from tagger.errors import ignore, relative_name
from tagger.files import model_files
from tagger.models import folder as model_folder

_SOURCES = ("model.pretrained", "train.teacher", "train.init_from")


def saved_config(folder: Path) -> Config:
    """It extends no other file, and the data that it names need not be here."""
    with model_folder.reading(path := folder / model_files.CONFIG):
        settings = read_settings(model_folder.own_file(path))
    known = {key: s for key, s in settings.items() if key in known_keys() and s.value is not None}
    return validate(path, known, must_exist=False, notify=ignore)


def reported_settings(folder: Path) -> dict[str, Any]:
    """The keys that the config sets, by section, as a report shows them: with no absolute path."""
    tree = saved_config(folder).model_dump(mode="json", exclude_unset=True, exclude={"output"})
    for key in (*FILE_LISTS, "model.vectors", *_SOURCES):
        section, _, name = key.partition(".")
        if value := tree.get(section, {}).get(name):
            is_list = isinstance(value, list)
            tree[section][name] = list(map(_relative, value)) if is_list else _relative(value)
    return tree


def _relative(source: str) -> str:
    return relative_name(Path(source)) if Path(source).is_absolute() else source
