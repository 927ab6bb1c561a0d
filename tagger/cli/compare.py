from functools import cache
from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import as_json, emit, note
from tagger.files.output import Output
from tagger.reading import ReadOptions


@options.reads_predictions
def command(
    reading: ReadOptions,
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="A B...",
            help="Runs, sweeps or prediction files. Commas join several into one group of seeds.",
        ),
    ],
    gold: Annotated[
        str | None,
        typer.Option("--gold", metavar="FILE", help="Default: the runs' own test or dev set."),
    ] = None,
    resamples: Annotated[
        int, typer.Option("--resamples", min=100, max=10**6, metavar="N", help="Of the bootstrap.")
    ] = 10_000,
    json: options.Json = False,
    strict: options.Strict = False,
    output: options.Output = None,
) -> None:
    """Set runs or prediction files side by side, and test each against the first."""
    if "-" in (gold, *systems):
        raise typer.BadParameter("it reads its files more than once, so none can be standard input")

    from tagger.experiments.compare import Scoring, compare, find_systems
    from tagger.reports.experiments import comparison_table
    from tagger.training.own_data import own_files

    found = find_systems(systems)
    members = [member for system in found for member in system.members]
    place = Output.of_report(output, [gold, *map(str, members)])
    if output:
        place.spare(path for member in members for path in own_files(member))
    report = compare(found, Scoring(gold, reading, strict, cache(note)), resamples)
    emit([as_json(report) if json else comparison_table(report)], place)
