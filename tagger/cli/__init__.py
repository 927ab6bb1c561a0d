"""The command line. Each command imports what it needs when it runs, so that start-up is quick."""

from typing import Annotated

import typer

from tagger import __version__
from tagger.cli import (
    audit,
    check,
    compare,
    convert,
    evaluate,
    export,
    init,
    inspect,
    predict,
    score,
    train,
)

app = typer.Typer(
    help="Train a sequence tagger (NER, POS, chunking), tag text with it, and score the result.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("train")(train.command)
app.command("predict")(predict.command)
app.command("eval")(evaluate.command)
app.command("score")(score.command)
app.command("check")(check.command)
app.command("convert")(convert.command)
app.command("init")(init.command)
app.command("inspect")(inspect.command)
app.command("compare")(compare.command)
app.command("audit")(audit.command)
app.command("export")(export.command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"tagger {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool | None,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = None,
) -> None:
    pass
