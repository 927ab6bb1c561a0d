"""The runs that one config stands for: each point of its `sweep`, with each of `train.seeds`."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tagger import limits
from tagger.config.document import Setting, Value
from tagger.config.loading import SEEDS, SWEEP, is_swept, load_settings, validate
from tagger.config.schema import Config
from tagger.errors import Notify, TaggerError, ignore, quote

_SEED = "train.seed"
_LONGEST_NAME = 120


class Run(NamedTuple):
    name: str  # of its folder
    point: dict[str, str]  # the swept keys, with their values as typed
    config: Config


class Grid(NamedTuple):
    runs: list[Run]
    is_sweep: bool


def load_grid(path: Path, overrides: Sequence[str] = (), notify: Notify = ignore) -> Grid:
    """Every run's config is checked before any starts."""
    settings = load_settings(path, overrides)
    fixed = {key: setting for key, setting in settings.items() if not is_swept(key)}
    axes = {
        key.removeprefix(SWEEP): _choices(key, setting)
        for key, setting in settings.items()
        if key.startswith(SWEEP)
    }
    if seeds := settings.get(SEEDS) or settings.get(SWEEP + SEEDS):
        axes.pop(SEEDS, None)
        if _SEED in axes:
            raise TaggerError(f"{seeds.where}: the sweep has {_SEED} too. Keep one of them.")
        axes[_SEED] = _choices(SEEDS, _counted_out(seeds))
    if _SEED in axes and "data.dev" not in fixed:  # all seeds are ranked on the same sentences
        fixed.setdefault("data.dev_seed", Setting("1", str(path), path.parent))
    if math.prod(map(len, axes.values())) > limits.RUNS:
        raise TaggerError(f"{path}: the sweep passes the limit of {limits.RUNS:,} runs.")
    runs: list[Run] = []
    once = cache(notify)
    for chosen in product(*axes.values()):
        changed = dict(zip(axes, chosen, strict=True))
        own = {key: s for key, s in (fixed | changed).items() if s.value is not None}
        config = validate(path, own, True, ignore if "model.type" in axes else once)
        point = {key: _shown(setting.value) for key, setting in changed.items() if key != _SEED}
        # The seeds of one point follow one another, so only the latest runs can be its twin.
        latest = runs[-len(axes[_SEED]) :] if _SEED in axes else []
        if any((point, config) == (run.point, run.config) for run in latest):
            raise TaggerError(f"{changed[_SEED].where}: a seed is there twice. Keep one of them.")
        runs.append(Run(_name(point, config.train.seed, {run.name for run in runs}), point, config))
    return Grid(runs, bool(axes))


def _counted_out(seeds: Setting) -> Setting:
    """`seeds: 3` is short for 1, 2 and 3."""
    if isinstance(seeds.value, list):
        return seeds
    if not (
        str(seeds.value).isdecimal() and 0 < (count := int(str(seeds.value)[:9])) <= limits.RUNS
    ):
        raise TaggerError(
            f"{seeds.where}: {SEEDS} cannot be {quote(str(seeds.value))}. Give a list of seeds, as "
            f"in [1, 2, 3], or their number, up to {limits.RUNS:,}."
        )
    return seeds._replace(value=[str(seed + 1) for seed in range(count)])


def _choices(key: str, setting: Setting) -> list[Setting]:
    values = setting.value
    if not isinstance(values, list) or not values:
        raise TaggerError(f"{setting.where}: {key} takes a list of values, as in [a, b].")
    if len(set(map(repr, values))) < len(values):
        raise TaggerError(f"{setting.where}: {key} has a value twice. Keep one of them.")
    return [Setting(value, setting.where, setting.folder) for value in values]


def _shown(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return "null" if value is None else str(value)


def _name(point: dict[str, str], seed: int, taken: set[str]) -> str:
    """Such as `units=64_seed=1`. It is safe in a shell and on any file system."""
    pairs = "".join(f"{key.rpartition('.')[2]}={value}_" for key, value in point.items())
    stem = re.sub(r"[^a-z0-9_.=+-]+", "_", pairs.lower())[-_LONGEST_NAME:].lstrip(".-")
    names = (f"{stem}{f'{n}_' * (n > 1)}seed={seed}" for n in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)
