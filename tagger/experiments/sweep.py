"""Train the runs of a grid into one folder, skipping those that are finished, and rank them."""

import json
import statistics
from functools import cache
from pathlib import Path
from typing import Any

from tagger.config.grid import Grid, Run
from tagger.errors import Notify, TaggerError, printable, short_name
from tagger.evaluation.scores import headline, measure_of
from tagger.formats.output import open_output
from tagger.models import folder as model_folder
from tagger.training import run_folder
from tagger.training.fitting import progress
from tagger.training.provenance import fingerprint
from tagger.training.run import train

Results = dict[str, Any]  # as sweep.json holds them


def sweep(grid: Grid, stem: str, force: bool, notify: Notify, say: Notify) -> tuple[Path, Results]:
    """`force` replaces the runs that were trained with other settings or data."""
    for run in grid.runs:
        if not (run.config.data.dev or run.config.data.train):
            raise TaggerError("a sweep is ranked on dev. Name a file of gold tags in data.dev.")
    folder = _folder(grid, stem, force)
    _save(folder, _results(folder, []))
    once, finished = cache(notify), []
    for number, run in enumerate(grid.runs, 1):
        title = f"{progress('run', number, len(grid.runs))}: {run.name}"
        if _is_same(folder, run):
            say(f"{title} is finished")
        else:
            say(title)
            train(
                run.config.model_copy(update={"output": folder / run.name}), stem, True, once, say
            )
        finished.append(run)
        _save(folder, results := _results(folder, finished))
    return folder, results


def _folder(grid: Grid, stem: str, force: bool) -> Path:
    named = grid.runs[0].config.output
    for folder in [named] if named else run_folder.default_folders(stem):
        is_sweep = (folder / model_folder.SWEEP).is_file()
        if not is_sweep and folder.exists() and (folder.is_file() or any(folder.iterdir())):
            obstacle = "the output is taken, and not by a sweep. Name another."
        elif not (force and named) and (run := _first_outdated(folder, grid)):
            obstacle = (
                f"{run.name} was trained with other settings or data. Name another output, or "
                "replace such runs with --force."
            )
        else:
            return folder
    raise TaggerError(printable(f"{short_name(folder)}: {obstacle}"))


def _first_outdated(folder: Path, grid: Grid) -> Run | None:
    trained = (run for run in grid.runs if model_folder.is_model(folder / run.name))
    return next((run for run in trained if not _is_same(folder, run)), None)


def _is_same(folder: Path, run: Run) -> bool:
    """Whether the run is finished, with these settings and this data."""
    path = folder / run.name / model_folder.PROVENANCE
    if not (model_folder.is_model(folder / run.name) and path.exists()):
        return False
    with model_folder.reading(path):
        return bool(model_folder.read_json(path)["fingerprint"] == fingerprint(run.config))


def _results(folder: Path, runs: list[Run]) -> Results:
    groups: dict[tuple[str, ...], dict[str, Any]] = {}
    for run in runs:
        group = groups.setdefault(tuple(run.point.values()), {"settings": run.point, "runs": []})
        group["runs"].append(run.name)
        with model_folder.reading(path := folder / run.name / model_folder.METRICS):
            metrics = model_folder.read_json(path)
            if "dev" not in metrics:
                raise TaggerError("a sweep is ranked on dev. Name a file of gold tags in data.dev.")
            for part, report in metrics.items():
                group.setdefault(part, {"measure": measure_of(report), "scores": []})
                group[part] |= spread([*group[part]["scores"], headline(report)])
    ranked = sorted(groups.values(), key=lambda group: -group["dev"]["mean"])
    best = None
    for group in ranked[:1]:
        best = group["runs"][group["dev"]["scores"].index(max(group["dev"]["scores"]))]
    return {"best": best, "groups": ranked}


def spread(scores: list[float]) -> dict[str, Any]:
    deviation = statistics.stdev(scores) if len(scores) > 1 else None
    return {"scores": scores, "mean": statistics.fmean(scores), "deviation": deviation}


def _save(folder: Path, results: Results) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TaggerError(printable(f"{folder}: cannot be made: {error.strerror}.")) from None
    with open_output(str(folder / model_folder.SWEEP)) as write:
        write(json.dumps(results, ensure_ascii=False, indent=2) + "\n")
