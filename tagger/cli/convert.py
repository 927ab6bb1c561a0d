from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import emit, note, note_if_typing, require_other_file
from tagger.reading import ReadOptions


@options.reads_corpus()
def command(
    reading: ReadOptions,
    file: Annotated[
        str, typer.Argument(metavar="[FILE]", help="Default: standard input.", show_default=False)
    ] = "-",
    to: options.To = None,
    to_scheme: options.ToScheme = None,
    output: options.Output = None,
) -> None:
    """Change a file's format or tag scheme."""
    if to is None and to_scheme is None:
        raise typer.BadParameter("say what to change with --to FORMAT or --scheme SCHEME")

    if to == "html":
        require_other_file(output, [file])

    from tagger.conversion import convert
    from tagger.formats import Request, Want, open_corpus

    note_if_typing([file])
    want = Want.GOLD if to_scheme else Want.GOLD_IF_ANY
    reader = open_corpus(file, Request(want, reading, notify=note))
    emit(convert(reader, to or reader.format, to_scheme, note), output)
