from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import as_json, emit, note, note_if_typing, require_other_file
from tagger.reading import ReadOptions


@options.reads_corpus(tag_column=options.GoldColumn, predicted_column=options.PredictedColumn)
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
    output: options.Output = None,
) -> None:
    """Score predicted tags against gold ones, without a model."""
    if file == predicted == "-":
        raise typer.BadParameter("only one of the two files can be standard input")

    require_other_file(output, [file, predicted])

    from tagger.evaluation.pairing import compare_files
    from tagger.reports.scores import score_table

    note_if_typing([file, predicted or file])
    report = compare_files(file, predicted, reading, strict, note).report()
    emit([as_json(report) if json else score_table(report)], output)
