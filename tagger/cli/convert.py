from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import emit, note, note_if_typing
from tagger.files.output import Output
from tagger.reading import UNTAGGED, ReadOptions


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
    place = Output.of(output, [file])

    from tagger.conversion import convert, target_of
    from tagger.formats import Request, Want, open_corpus

    target = target_of(to, place)
    if target is None and to_scheme is None:
        raise typer.BadParameter("say what to change with --to FORMAT or --scheme SCHEME")
    note_if_typing([file])
    want = Want.GOLD if to_scheme else Want.GOLD_IF_ANY
    if target in UNTAGGED and not (to_scheme or place.replaces(file)):
        want = Want.TOKENS
    reader = open_corpus(file, Request(want, reading, notify=note))
    emit(convert(reader, to, to_scheme, place, note), place)
