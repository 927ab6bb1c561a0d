"""Train the runs of a grid into one folder, skipping those that are finished, and rank them."""

from functools import cache
from pathlib import Path
from typing import Any

from tagger.config.grid import Grid, Run
from tagger.errors import Notify, TaggerError, printable, short_name
from tagger.evaluation.bootstrap import spread
from tagger.evaluation.scores import headline, measure_of
from tagger.files import model_files
from tagger.models import folder as model_folder
from tagger.training.fitting import progress
from tagger.training.provenance import provenance
from tagger.training.run import train
from tagger.training.run_folder import Mode, RunFolder, default_folders
from tagger.training.team import Team

Results = dict[str, Any]  # as sweep.json holds them

_NEEDS_DEV = "a sweep is ranked on dev. Name a file of gold tags in data.dev."


def sweep(
    grid: Grid, stem: str, mode: Mode, notify: Notify, say: Notify, team: Team
) -> tuple[Path, Results]:
    """Only `Mode.REPLACE` trains again the runs that had other settings or data."""
    for run in grid.runs:
        if not (run.config.data.dev or run.config.data.train):
            raise TaggerError(_NEEDS_DEV)
    folder = _folder(grid, stem, mode)
    runs = _renamed(folder, grid)
    if {run.config.train.init_from for run in runs} & {folder / run.name for run in runs}:
        raise TaggerError(
            "train.init_from names a run that this sweep writes. Name another output."
        )
    if not (folder / model_files.SWEEP).exists():
        _save(folder, _results(folder, []))
    once, finished = cache(notify), [run.name for run in runs if _is_finished(folder, run)]
    for number, run in enumerate(runs, 1):
        title = f"{progress('run', number, len(grid.runs))}: {run.name}"
        if run.name in finished:
            say(f"{title} is finished")
        else:
            say(title)
            config = run.config.model_copy(update={"output": folder / run.name})
            train(
                config, stem, Mode.RESUME if _fits(folder, run) else Mode.REPLACE, once, say, team
            )
            finished.append(run.name)
        results = _results(folder, [run for run in runs if run.name in finished])
        _save(folder, results)
    return folder, results


def _folder(grid: Grid, stem: str, mode: Mode) -> Path:
    named = grid.runs[0].config.output
    for folder in [named] if named else default_folders(stem):
        is_sweep = (folder / model_files.SWEEP).is_file()
        outdated = (
            run for run in (_renamed(folder, grid) if is_sweep else ()) if not _fits(folder, run)
        )
        if not is_sweep and folder.exists() and (folder.is_file() or any(folder.iterdir())):
            obstacle = "the output is taken, and not by a sweep. Name another."
        elif not (named and mode is Mode.REPLACE) and (run := next(outdated, None)):
            obstacle = (
                f"{run.name} was trained with other settings or data, or by an earlier tagger. "
                "Name another output, or replace such runs with --force."
            )
        else:
            return folder
    raise TaggerError(printable(f"{short_name(folder)}: {obstacle}"))


def _renamed(folder: Path, grid: Grid) -> list[Run]:
    """A run that another grid has begun here keeps its folder, whatever it was called there."""
    origins = {path.name: RunFolder(path).origin for path in sorted(folder.glob("*/"))}
    names = {origin["fingerprint"]: name for name, origin in origins.items() if origin}
    return [
        r._replace(name=names.get(provenance(r.config)["fingerprint"], r.name)) for r in grid.runs
    ]


def _is_finished(folder: Path, run: Run) -> bool:
    return _fits(folder, run) and RunFolder(folder / run.name).is_finished


def _fits(folder: Path, run: Run) -> bool:
    return RunFolder(folder / run.name).fits(provenance(run.config))


def _results(folder: Path, runs: list[Run]) -> Results:
    groups: dict[tuple[str, ...], dict[str, Any]] = {}
    for run in runs:
        group = groups.setdefault(tuple(run.point.values()), {"settings": run.point, "runs": []})
        group["runs"].append(run.name)
        with model_folder.reading(path := folder / run.name / model_files.METRICS):
            metrics = model_folder.read_json(path)
            if "dev" not in metrics:
                raise TaggerError(_NEEDS_DEV)
            for part, report in metrics.items():
                group.setdefault(part, {"measure": measure_of(report), "scores": []})
                group[part] |= spread([*group[part]["scores"], headline(report)])
    ranked = sorted(groups.values(), key=lambda group: -group["dev"]["mean"])
    best = None
    for group in ranked[:1]:
        best = group["runs"][group["dev"]["scores"].index(max(group["dev"]["scores"]))]
    return {"best": best, "groups": ranked}


def _save(folder: Path, results: Results) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        model_folder.write_json(folder / model_files.SWEEP, results)
    except OSError as error:
        raise TaggerError(printable(f"{folder}: cannot be written: {error.strerror}.")) from None
