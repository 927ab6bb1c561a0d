import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagger.cli import options
from tagger.cli.console import emit, note, say
from tagger.errors import short_name
from tagger.last_run import remember

if TYPE_CHECKING:
    from tagger.training.run import Outcome


def command(
    config: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="A YAML file; `tagger init` writes one.")
    ],
    overrides: options.Overrides = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with a run that was interrupted.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the run in a named output.")
    ] = False,
) -> None:
    """Train a model, keep the best on dev, and score it on test."""
    if resume and force:
        raise typer.BadParameter("--resume goes on with a run, and --force replaces it; choose one")

    from tagger.training.team import assemble

    with assemble() as team:
        if team.rank:
            from tagger.training.run import help_to_train

            help_to_train(team)
            return

        from tagger.config.grid import load_grid
        from tagger.config.loading import is_saved_config

        settings, name = overrides or [], config.stem
        if is_saved_config(config):
            name = config.absolute().parent.name
            if resume or force:  # these mean the run that the config lies in, and no other
                settings = [f"output={json.dumps(str(config.parent))}", *settings]
        grid = load_grid(config, settings, note)

        from tagger.training.run import train
        from tagger.training.run_folder import Mode

        mode = Mode.RESUME if resume else Mode.REPLACE if force else Mode.REFUSE
        if grid.is_sweep:
            from tagger.experiments.sweep import sweep
            from tagger.reports.experiments import sweep_table

            folder, results = sweep(grid, name, mode, note, say, team)
            remember(Path(short_name(folder / results["best"])), note)
            say(f"saved the runs in {short_name(folder)}; the best on dev is {results['best']}")
            emit([sweep_table(results)])
        else:
            _report(train(grid.runs[0].config, name, mode, note, say, team))
        team.agree(None)  # there is no more work


def _report(outcome: "Outcome") -> None:
    from tagger.reports.scores import score_table

    name, metrics = short_name(outcome.folder), outcome.metrics
    remember(Path(name), note)
    done = f"saved the model in {name}" if outcome.is_new else f"the run in {name} is finished"
    if not metrics:
        say(f"{done}; `tagger inspect` shows what it holds")
        return
    part = "test" if "test" in metrics else "dev"
    say(f"{done}; its scores on {part}:")
    emit([score_table(metrics[part])])
