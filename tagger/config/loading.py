"""Join a config with those it extends and with `--set`, and validate the whole."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from tagger.config.document import Setting, parse_override, read_settings
from tagger.config.schema import SECTIONS, Config, known_keys
from tagger.errors import TaggerError, nearest, printable, quote

_DATA_PATHS = ("data.train", "data.dev", "data.test")


def load_config(path: Path, overrides: Sequence[str] = (), must_exist: bool = True) -> Config:
    """`must_exist`: refuse a data file that is not there, by the line that names it."""
    settings = _with_bases(path, [])
    for key, setting in map(parse_override, overrides):
        _check_key(key, setting, known_keys())
        settings[key] = setting
    settings = {key: setting for key, setting in settings.items() if setting.value is not None}
    if "data.train" not in settings:
        raise TaggerError(
            f'{printable(str(path))}: data.train is missing. Add "data:" and, indented below it, '
            '"train: FILE".'
        )
    tree: dict[str, Any] = {}
    for key, setting in settings.items():
        section, _, name = key.rpartition(".")
        value: Any = setting.value
        if key in _DATA_PATHS:
            names = value if isinstance(value, list) else [value]
            value = [_path(name, setting, must_exist) for name in names]
        elif key == "output" and isinstance(value, str):
            value = _path(value, setting, must_exist=False)
        (tree.setdefault(section, {}) if section else tree)[name] = value
    try:
        return Config.model_validate(tree)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = ".".join(map(str, error["loc"][: 1 if error["loc"][0] == "output" else 2]))
        reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        value, where, _ = settings[key]
        raise TaggerError(f"{where}: {key} cannot be {quote(str(value))}: {reason}.") from None


def dump_config(config: Config) -> str:
    tree = config.model_dump(mode="json", exclude_none=True)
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
