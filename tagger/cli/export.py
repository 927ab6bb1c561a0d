from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import note, say
from tagger.last_run import find_model


def command(
    out: Annotated[
        str,
        typer.Argument(
            metavar="OUT", help="Such as ner.onnx. OUT.json, beside it, gets the words."
        ),
    ],
    model: options.Model = None,
    to_scheme: options.ToScheme = None,
) -> None:
    """Write a model as one ONNX file, for use without this package."""
    folder = find_model(model, note)

    from tagger.export import export

    graph, vocabulary = export(folder, out, to_scheme)
    say(f"wrote {graph} and {vocabulary}")
