from pathlib import Path
from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import as_json, emit, note, say
from tagger.errors import counted
from tagger.files.output import Output


def command(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="As for `tagger train`.")],
    overrides: options.Overrides = None,
    folds: Annotated[
        int, typer.Option("--folds", min=2, max=100, metavar="K", help="It trains so many models.")
    ] = 5,
    top: Annotated[
        int | None, typer.Option("--top", min=1, metavar="N", help="List only the first N.")
    ] = None,
    json: options.Json = False,
    output: options.Output = None,
) -> None:
    """Rank the training labels that are most likely wrong."""
    from tagger.config import load_config
    from tagger.config.loading import files_read

    loaded = load_config(config, overrides or (), notify=note)
    place = Output.of_report(output, map(str, files_read(config, loaded)))

    from tagger.experiments.audit import audit
    from tagger.reports.experiments import audit_list

    report = audit(loaded, folds, note, say)
    say(f"the models disagree with the labels in {counted(len(report['suspects']), 'place')}")
    report["suspects"] = report["suspects"][:top]
    emit([as_json(report) if json else audit_list(report)], place)
