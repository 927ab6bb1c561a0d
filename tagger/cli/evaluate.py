from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import note, note_if_typing
from tagger.cli.scoring import emit_page, emit_scores, places
from tagger.errors import file_name
from tagger.last_run import find_model
from tagger.reading import ReadOptions


@options.reads_corpus(tag_column=options.GoldColumn, unknown_tag=options.UnknownTag)
def command(
    reading: ReadOptions,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]",
            help="Gold data, or - for standard input. Default: the model's test or dev set.",
        ),
    ] = None,
    model: options.Model = None,
    json: options.Json = False,
    strict: options.Strict = False,
    errors: options.Errors = False,
    html: options.Html = None,
    confidence: Annotated[
        bool,
        typer.Option("--confidence", help="Add how well the model's confidence is calibrated."),
    ] = False,
    decode: options.Decode = "viterbi",
    min_confidence: options.MinConfidence = 0.0,
    outside_bias: options.OutsideBias = 0.0,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Tag a gold file and score the result."""
    place, page = places(output, html, [file])
    folder = find_model(model, note)

    from tagger.assessment import assess, question_perfection
    from tagger.decoding import Decoding
    from tagger.formats import Want, read_labelled
    from tagger.predictor import Tagger

    tagger = Tagger.load(folder, threads)
    card = tagger.card
    request = card.request(Want.GOLD, reading, note)
    if file is None:
        from tagger.training.own_data import own_files, own_gold

        places(output, html, own_files(folder))
        gold, reading = own_gold(folder, card, request)
    else:
        note_if_typing([file])
        _, gold = read_labelled(file, request)
    decoding = Decoding(decode, None, confidence or bool(html), min_confidence, outside_bias)
    in_depth = errors or bool(html)
    comparison, report = assess(folder, tagger, gold, reading, strict, note, decoding, in_depth)
    if file is not None and reading.tag_column is None:
        question_perfection(report, gold[0].source, is_piped=file == "-", notify=note)
    if page:
        from tagger.inspection import inspect_model

        title = f"{folder.absolute().name} on {file_name(gold[0].source)}"
        emit_page(page, title, comparison, report, inspect_model(folder, tagger, top=0))
    emit_scores(place, comparison, report, json, errors)
