from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import note, note_if_typing
from tagger.cli.scoring import emit_page, emit_scores, places
from tagger.errors import file_name
from tagger.reading import ReadOptions


@options.reads_predictions
def command(
    reading: ReadOptions,
    file: Annotated[
        str,
        typer.Argument(
            metavar="[FILE]",
            help="Gold and predicted tags, or gold alone. Default: standard input.",
            show_default=False,
        ),
    ] = "-",
    predicted: Annotated[
        str | None,
        typer.Argument(metavar="[PREDICTED]", help="The same tokens with predicted tags."),
    ] = None,
    json: options.Json = False,
    strict: options.Strict = False,
    errors: options.Errors = False,
    html: options.Html = None,
    train: Annotated[
        str | None,
        typer.Option("--train", metavar="FILE", help="Also score what this file has and has not."),
    ] = None,
    output: options.Output = None,
) -> None:
    """Score predicted tags against gold ones, without a model."""
    if file == predicted == "-":
        raise typer.BadParameter("only one of the two files can be standard input")

    place, page = places(output, html, [file, predicted, train])

    from tagger.evaluation.pairing import compare_files, seen_in

    note_if_typing([file, predicted or file])
    comparison = compare_files(file, predicted, reading, strict, note)
    report = comparison.report(seen_in(train, comparison, reading) if train else None)
    if page:
        title = f"Scores on {file_name(comparison.sentences[0].source)}"
        emit_page(page, title, comparison, report)
    emit_scores(place, comparison, report, json, errors)
