from pathlib import Path
from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import emit, note, say
from tagger.errors import short_name


def command(
    config: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="A YAML file; `tagger init` writes one.")
    ],
    overrides: options.Overrides = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the run in a named output.")
    ] = False,
) -> None:
    """Train a model, keep the best on dev, and score it on test."""
    from tagger.config.grid import load_grid

    grid = load_grid(config, overrides or (), note)

    from tagger.last_run import remember

    if grid.is_sweep:
        from tagger.experiments.sweep import sweep
        from tagger.reports.experiments import sweep_table

        folder, results = sweep(grid, config.stem, force, note, say)
        remember(Path(short_name(folder / results["best"])), note)
        say(f"saved the runs in {short_name(folder)}; the best on dev is {results['best']}")
        emit([sweep_table(results)])
        return

    from tagger.reports.scores import score_table
    from tagger.training.run import train

    folder, metrics = train(grid.runs[0].config, config.stem, force, note, say)
    remember(Path(short_name(folder)), note)
    if not metrics:
        say(f"saved the model in {short_name(folder)}; `tagger inspect` shows what it holds")
        return
    part = "test" if "test" in metrics else "dev"
    say(f"saved the model in {short_name(folder)}; its scores on {part}:")
    emit([score_table(metrics[part])])
