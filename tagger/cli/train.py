from pathlib import Path
from typing import Annotated

import typer

from tagger.cli.console import emit, note, say
from tagger.errors import short_name


def command(
    config: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="A YAML file; `tagger init` writes one.")
    ],
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change a key, as in train.seed=2. It can be repeated.",
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the run in a named output.")
    ] = False,
) -> None:
    """Train a model, keep the best on dev, and score it on test."""
    for override in overrides or ():
        if "=" not in override:
            raise typer.BadParameter("write KEY=VALUE, as in train.seed=2", param_hint="--set")

    from tagger.config import load_config

    loaded = load_config(config, overrides or (), notify=note)

    from tagger.reports.scores import score_table
    from tagger.training.run import train

    folder, metrics = train(loaded, config.stem, force, note, say)
    if not metrics:
        say(f"saved the model in {short_name(folder)}; `tagger inspect` shows what it holds")
        return
    part = "test" if "test" in metrics else "dev"
    say(f"saved the model in {short_name(folder)}; its scores on {part}:")
    emit([score_table(metrics[part])])
