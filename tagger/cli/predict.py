import os
from dataclasses import replace
from typing import Annotated

import typer

from tagger import limits
from tagger.cli import options
from tagger.cli.console import emit, note, note_if_typing
from tagger.errors import TaggerError
from tagger.files.output import Output
from tagger.last_run import find_model
from tagger.reading import UNTAGGED, ReadOptions


@options.reads_corpus(unknown_tag=options.UnknownTag)
def command(
    reading: ReadOptions,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Default: standard input.")
    ] = None,
    model: options.Model = None,
    to: options.To = None,
    to_scheme: options.ToScheme = None,
    decode: options.Decode = "viterbi",
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add the probability of each tag and entity.")
    ] = False,
    n_best: Annotated[
        int | None,
        typer.Option(
            "--n-best", min=1, max=limits.N_BEST, metavar="N", help="Add the N likeliest paths."
        ),
    ] = None,
    min_confidence: options.MinConfidence = 0.0,
    outside_bias: options.OutsideBias = 0.0,
    log_probability: Annotated[
        bool,
        typer.Option("--log-probability", help="Add an HMM's log-probability of each sentence."),
    ] = False,
    keeps_tags: Annotated[
        bool,
        typer.Option("--keep-tags", help='Keep the input\'s tags, and fill in those marked "?".'),
    ] = False,
    least_certain: Annotated[
        int | None,
        typer.Option(
            "--least-certain", min=1, metavar="N", help="Give only the N most doubtful sentences."
        ),
    ] = None,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Tag files or raw text, and answer in the same format."""
    if to in UNTAGGED and not least_certain:
        raise typer.BadParameter(f"{to} holds no tags; try conll or jsonl", param_hint="--to")
    files = files or ["-"]
    if files == ["-"] and os.isatty(0) and reading.format is None:
        reading = replace(reading, format="text")  # a typed word is not the start of a column
    if " " in files[0] and not os.path.lexists(files[0]):
        raise TaggerError(f"{files[0]}: there is no such file. To tag text, pipe it in with echo.")
    place = Output.of(output, files)
    folder = find_model(model, note)

    from tagger import doubts
    from tagger.decoding import Decoding
    from tagger.pipeline import Pipeline
    from tagger.predictor import Tagger

    tagger = Tagger.load(folder, threads)
    kept = reading.scheme or tagger.card.tagset.scheme.name if keeps_tags else None
    decoding = Decoding(
        decode,
        to_scheme,
        confidence,
        min_confidence,
        outside_bias,
        n_best or 0,
        log_probability,
        kept,
    )
    pipeline = Pipeline(tagger, reading, decoding, to, place, note)
    note_if_typing(files)
    if least_certain:
        emit(doubts.least_certain(pipeline, files, least_certain), place)
    else:
        emit(pipeline.run(files), place, is_escaped=True)
