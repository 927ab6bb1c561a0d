from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import emit, note, note_if_typing
from tagger.last_run import find_model
from tagger.reading import ReadOptions


@options.reads_corpus()
def command(
    reading: ReadOptions,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Default: standard input.")
    ] = None,
    model: options.Model = None,
    to: options.To = None,
    to_scheme: options.ToScheme = None,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Tag files or raw text, and answer in the same format."""
    if to in ("text", "tokens"):
        raise typer.BadParameter(f"{to} holds no tags; try conll or jsonl", param_hint="--to")
    folder = find_model(model, note)

    from tagger.formats.output import is_terminal
    from tagger.pipeline import Pipeline
    from tagger.predictor import Tagger

    pipeline = Pipeline(
        Tagger.load(folder, threads), reading, to, to_scheme, is_terminal(output), note
    )
    note_if_typing(files or ["-"])
    emit(pipeline.run(files or ["-"]), output, is_escaped=True)
