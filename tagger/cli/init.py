import os
from pathlib import Path
from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import emit, note, note_if_typing
from tagger.files.output import Output
from tagger.reading import ReadOptions


@options.reads_corpus(unknown_tag=options.UnknownTag)
def command(
    reading: ReadOptions,
    train: Annotated[str, typer.Argument(metavar="TRAIN")],
    dev: Annotated[str | None, typer.Argument(metavar="[DEV]")] = None,
    test: Annotated[str | None, typer.Argument(metavar="[TEST]")] = None,
    output: options.Output = None,
) -> None:
    """Print a short commented config that suits these files."""
    place = Output.of_report(output, [train, dev, test])

    from tagger.config import Config, DataConfig
    from tagger.reports.starter import starter_config
    from tagger.training.loading import load_corpus

    paths = {
        part: path
        for part, path in (("train", train), ("dev", dev), ("test", test))
        if path is not None
    }
    note_if_typing(paths.values())
    given = {key: value for key, value in vars(reading).items() if value is not None}
    data = DataConfig.model_validate(paths | given)
    corpus = load_corpus(Config(data=data), note)
    if output not in (None, "-", "/dev/stdout"):
        home = Path(os.path.realpath(place.path)).parent
        paths = {
            k: p if p == "-" or Path(p).is_absolute() else os.path.relpath(p, home)
            for k, p in paths.items()
        }
    emit([starter_config(paths, reading, corpus)], place)
