"""Join a config with those it extends and with `--set`, and validate the whole."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tagger.config.consistency import InconsistentError, check_consistency
from tagger.config.document import (
    NO_BREAK_ADVICE,
    Setting,
    Value,
    nested,
    parse_override,
    read_settings,
)
from tagger.config.schema import (
    FILE_LISTS,
    SECTIONS,
    TABLES,
    Config,
    applies,
    known_keys,
    no_effect,
)
from tagger.errors import Notify, TaggerError, ignore, nearest, printable, quote
from tagger.files.model_files import CARD, CONFIG, is_model
from tagger.hub import HUB, is_on_hub

SWEEP = "sweep."
SEEDS = "train.seeds"

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def load_config(path: Path, overrides: Sequence[str] = (), notify: Notify = ignore) -> Config:
    """One run, without any sweep."""
    settings = load_settings(path, overrides)
    single = {key: setting for key, setting in settings.items() if not is_swept(key)}
    return validate(path, single, True, notify)


def load_settings(path: Path, overrides: Sequence[str]) -> dict[str, Setting]:
    settings = _with_bases(path, [])
    for key, setting in map(parse_override, overrides):
        _check_key(key, setting, known_keys())
        # One value for a key takes it out of the sweep.
        settings.pop(SEEDS if key == "train.seed" else SWEEP + key, None)
        settings[key] = setting
    return {key: setting for key, setting in settings.items() if setting.value is not None}


def files_read(path: Path, config: Config) -> list[Path]:
    """The config, those that it extends, and the files that they name."""
    base = read_settings(path).get("extends") if path.is_file() else None
    if base is None or not isinstance(base.value, str):
        return [path, *config.files]
    return [path, *files_read(_path(base.value, base, must_exist=True), config)]


def is_saved_config(path: Path) -> bool:
    return path.name == CONFIG and is_model(path.parent)


def is_swept(key: str) -> bool:
    return key == SEEDS or key.startswith(SWEEP)


def validate(path: Path, settings: dict[str, Setting], must_exist: bool, notify: Notify) -> Config:
    """`must_exist`: refuse a data file that is not there, by the line that names it."""
    tree: dict[str, Any] = {"data": {}}
    for key, setting in settings.items():
        section, _, name = key.rpartition(".")
        (tree.setdefault(section, {}) if section else tree)[name] = _typed(key, setting, must_exist)
    try:
        config = Config.model_validate(tree)
        check_consistency(config)
    except ValidationError as invalid:
        raise _refusal(invalid.errors()[0], settings) from None
    except InconsistentError as error:
        found = settings.get(error.key)
        where = found.inner.get(error.inner, found.where) if found else printable(str(path))
        raise TaggerError(f"{where}: {error}") from None
    # A model that is gone on from brings its own type.
    for key in settings if "model.type" in settings or not config.train.init_from else ():
        if not applies(key, config.model.kind):
            notify(f"{settings[key].where}: {no_effect(key, config.model)}")
    if config.data.unlabelled and config.model.kind == "neural" and not config.train.teacher:
        where = settings["data.unlabelled"].where
        notify(f"{where}: data.unlabelled has no effect without a train.teacher to tag it")
    return config


def _typed(key: str, setting: Setting, must_exist: bool) -> Any:
    value = setting.value
    if isinstance(value, dict) and key in TABLES:
        return value
    items = value if isinstance(value, list) else [value]
    if len(names := [item for item in items if isinstance(item, str)]) < len(items):
        raise nested(setting.where, key)
    if key in FILE_LISTS:
        return [_path(name, setting, must_exist) for name in names]
    if key == "model.vectors":
        return [n if is_on_hub(n) else _vectors_path(n, setting, must_exist) for n in names]
    if key in ("model.pretrained", "train.teacher") and isinstance(value, str):
        return value if is_on_hub(value) else _folder_or_hub(value, setting, must_exist)
    if key in ("output", "train.init_from") and isinstance(value, str):
        return _path(value, setting, must_exist=False)
    return value


def _vectors_path(name: str, setting: Setting, must_exist: bool) -> str:
    """A file, a folder, or a file within a zip file."""
    path = _path(name, setting, must_exist=False)
    if must_exist and not os.path.exists(path) and ".zip/" not in path.as_posix().lower():  # noqa: PTH110
        raise TaggerError(
            f"{setting.where}: there is no file or folder {printable(str(path))}. For a model on "
            f"the hub, write {quote(HUB + name)}."
        )
    return str(path)


def _folder_or_hub(name: str, setting: Setting, must_exist: bool) -> str:
    """`models/typo` is no name on the hub where there is a folder `models`."""
    path, top = _path(name, setting, must_exist=False), name.split("/")[0]
    is_local = top == "runs" or any(map(os.path.exists, (Path(top), setting.folder / top)))
    if _HUB_NAME.fullmatch(name) and not is_local:
        return HUB + name
    if must_exist and not os.path.isdir(path):  # noqa: PTH112
        raise TaggerError(
            f"{setting.where}: there is no folder {printable(str(path))}. {_base(setting)} For a "
            f"model on the hub, write {quote(HUB + 'NAME')}."
        )
    return str(path)


def _base(setting: Setting) -> str:
    base = "the working directory" if setting.where.startswith("--set") else "the config"
    return f"Paths are relative to {base}."


def _refusal(error: ErrorDetails, settings: dict[str, Setting]) -> TaggerError:
    place = tuple(map(str, error["loc"]))
    key = "output" if place[0] == "output" else ".".join(place[:2])
    setting = settings[key]
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    reason = reason.partition(", unable to ")[0]  # how pydantic tried to parse it
    reason = reason.replace("a valid dictionary", 'a table of "name: value" entries')
    value = error["input"] if key in TABLES else setting.value
    subject = ".".join([key, *map(printable, place[2:])]) if key in TABLES else key
    where = setting.inner.get(place[2:], setting.where)
    ending = "" if reason.endswith("?") else "."
    return TaggerError(f"{where}: {subject} cannot be {quote(str(value))}: {reason}{ending}")


def dump_config(config: Config) -> str:
    tree = config.model_dump(mode="json", exclude_none=True)
    for name in SECTIONS:
        tree[name] = {
            key: value
            for key, value in tree[name].items()
            if applies(f"{name}.{key}", config.model.kind) and value != []
        }
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)


def _with_bases(path: Path, extending: list[Path]) -> dict[str, Setting]:
    settings = read_settings(path)
    for section in SECTIONS:  # a sweep's keys may be written in sections too
        if isinstance((found := settings.get(SWEEP + section)) and found.value, dict):
            grid, where, folder, inner = settings.pop(SWEEP + section)
            for name, values in cast(dict[str, Value], grid).items():
                settings[f"{SWEEP}{section}.{name}"] = Setting(
                    values, inner.get((name,), where), folder
                )
    for section in (*SECTIONS, "sweep"):
        if section in settings and settings[section].value is None:
            del settings[section]
    for key, setting in settings.items():
        _check_key(key, setting, [*known_keys(), "extends"])
    if is_saved_config(path):
        # Older ones name the folder that they were first written to, and not which of two like
        # columns they took.
        settings.pop("output", None)
        column = json.loads((path.parent / CARD).read_bytes()).get("tag_column")
        if isinstance(column, int):
            settings.setdefault("data.tag_column", Setting(str(column), str(path), path.parent))
    base = settings.pop("extends", None)
    if base is None or base.value is None:
        return settings
    if not isinstance(base.value, str):
        raise TaggerError(f"{base.where}: extends takes one file.")
    target, chain = _path(base.value, base, must_exist=True), [*extending, path.resolve()]
    if target.resolve() in chain:
        raise TaggerError(f"{base.where}: {quote(base.value)} extends this config in turn.")
    return _with_bases(target, chain) | settings


def _check_key(key: str, setting: Setting, known: list[str]) -> None:
    if key in known or key == SEEDS:
        return
    if key == "sweep" or key in (SWEEP + "output", SWEEP + "extends"):
        raise TaggerError(
            f'{setting.where}: a sweep has indented lines such as "model.units: [64, 96]".'
        )
    if key.startswith(SWEEP):
        _check_key(key.removeprefix(SWEEP), setting, known)
        return
    known = [*known, SEEDS]
    if key in SECTIONS:
        example = next(name for name in known if name.startswith(f"{key}."))
        advice = f"Did you mean {quote('data.train' if key == 'train' else example)}?"
        advice = NO_BREAK_ADVICE if "\u00a0" in str(setting.value) else advice
        raise TaggerError(
            f'{setting.where}: {quote(key)} is a section of indented "key: value" lines. {advice}'
        )
    last = key.rpartition(".")[2].lower()
    misplaced = [name for name in known if name.rpartition(".")[2] == last]
    guess = misplaced[0] if misplaced else nearest(key, known)
    raise TaggerError(
        f"{setting.where}: unknown key {quote(key)}. Did you mean {quote(guess or '')}?"
    )


def _path(name: str, setting: Setting, must_exist: bool) -> Path:
    if not name or "\0" in name:
        raise TaggerError(f"{setting.where}: {quote(name)} is not a path.")
    # Unlike pathlib's, these functions raise nothing for an odd name.
    path = (setting.folder / os.path.expanduser(name)).absolute()  # noqa: PTH111
    if ".." in path.parts:
        path = Path(os.path.realpath(path.parent)) / path.name
    if must_exist and (not os.path.exists(path) or os.path.isdir(path)):  # noqa: PTH110, PTH112
        raise TaggerError(
            f"{setting.where}: there is no file {printable(str(path))}. {_base(setting)}"
        )
    return path
