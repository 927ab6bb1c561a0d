"""Join a config with those it extends and with `--set`, and validate the whole."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tagger.config.consistency import InconsistentError, check_consistency
from tagger.config.document import Setting, nested, parse_override, read_settings
from tagger.config.schema import FILE_LISTS, SECTIONS, TABLES, Config, applies, known_keys
from tagger.errors import Notify, TaggerError, ignore, nearest, printable, quote


def load_config(
    path: Path, overrides: Sequence[str] = (), must_exist: bool = True, notify: Notify = ignore
) -> Config:
    """`must_exist`: refuse a data file that is not there, by the line that names it."""
    settings = _with_bases(path, [])
    for key, setting in map(parse_override, overrides):
        _check_key(key, setting, known_keys())
        settings[key] = setting
    settings = {key: setting for key, setting in settings.items() if setting.value is not None}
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
    for key in settings:
        if not applies(key, config.model.type):
            notify(
                f"{settings[key].where}: {key} has no effect on a model of type {config.model.type}"
            )
    return config


def _typed(key: str, setting: Setting, must_exist: bool) -> Any:
    value = setting.value
    if isinstance(value, dict):
        if key not in TABLES:
            raise nested(setting.where, key)
    elif key in FILE_LISTS:
        names = value if isinstance(value, list) else [value or ""]
        return [_path(name, setting, must_exist) for name in names]
    elif key == "output" and isinstance(value, str):
        return _path(value, setting, must_exist=False)
    return value


def _refusal(error: ErrorDetails, settings: dict[str, Setting]) -> TaggerError:
    place = tuple(map(str, error["loc"]))
    key = "output" if place[0] == "output" else ".".join(place[:2])
    setting = settings[key]
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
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
            if applies(f"{name}.{key}", config.model.type) and value != []
        }
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)


def _with_bases(path: Path, extending: list[Path]) -> dict[str, Setting]:
    settings = read_settings(path)
    for section in SECTIONS:
        if section in settings and settings[section].value is None:
            del settings[section]
    for key, setting in settings.items():
        _check_key(key, setting, [*known_keys(), "extends"])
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
    if key in known:
        return
    if key in SECTIONS:
        example = next(name for name in known if name.startswith(f"{key}."))
        advice = f"Did you mean {quote('data.train' if key == 'train' else example)}?"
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
        base = "the working directory" if setting.where.startswith("--set") else "the config"
        raise TaggerError(
            f"{setting.where}: there is no file {printable(str(path))}. "
            f"Paths are relative to {base}."
        )
    return path
