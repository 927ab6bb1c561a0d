from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import as_json, emit, note
from tagger.files.output import Output
from tagger.last_run import find_model


def command(
    model: options.Model = None,
    top: Annotated[
        int, typer.Option("--top", min=1, metavar="N", help="Words or features for each tag.")
    ] = 8,
    json: options.Json = False,
    output: options.Output = None,
) -> None:
    """Show what a model is and what it learned."""
    folder = find_model(model, note)
    place = Output.of_report(output, [])

    from tagger.inspection import inspect_model
    from tagger.predictor import Tagger
    from tagger.reports.model import model_report

    if output:
        from tagger.training.own_data import own_files

        place.spare(own_files(folder))
    facts = inspect_model(folder, Tagger.load(folder), top)
    emit([as_json(facts) if json else model_report(facts)], place)
