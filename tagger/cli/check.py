from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import as_json, emit, note, note_if_typing
from tagger.files.output import Output
from tagger.reading import ReadOptions


@options.reads_corpus(unknown_tag=options.UnknownTag)
def command(
    reading: ReadOptions,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Such as train, dev and test.")
    ],
    json: options.Json = False,
    shows_all: Annotated[bool, typer.Option("--all", help="List every warning.")] = False,
    output: options.Output = None,
) -> None:
    """Describe a corpus and report its problems. Exit with 1 on errors."""
    place = Output.of_report(output, files)

    from tagger.evaluation.survey import survey
    from tagger.reports.corpus import corpus_report

    note_if_typing(files)
    report = survey(files, reading, note)
    emit([as_json(report) if json else corpus_report(report, shows_all)], place)
    if report["errors"]:
        raise typer.Exit(1)
