from typing import Annotated

import typer

from tagger.cli import options
from tagger.cli.console import as_json, emit, note, note_if_typing, require_other_file
from tagger.last_run import find_model
from tagger.reading import ReadOptions


@options.reads_corpus(tag_column=options.GoldColumn)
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
    decode: options.Decode = "viterbi",
    min_confidence: options.MinConfidence = 0.0,
    outside_bias: options.OutsideBias = 0.0,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Tag a gold file and score the result."""
    require_other_file(output, [file])
    folder = find_model(model, note)

    from tagger.assessment import assess, question_perfection
    from tagger.decoding import Decoding
    from tagger.formats import Want, read_labelled
    from tagger.predictor import Tagger
    from tagger.reports.scores import score_table

    tagger = Tagger.load(folder, threads)
    card = tagger.card
    request = card.request(Want.GOLD, reading, note)
    if file is None:
        from tagger.training.own_data import own_gold

        gold, reading = own_gold(folder, card, request)
    else:
        note_if_typing([file])
        _, gold = read_labelled(file, request)
    decoding = Decoding(decode, min_confidence=min_confidence, outside_bias=outside_bias)
    report = assess(folder, tagger, gold, reading.scheme, strict, note, decoding)
    if file is not None and reading.tag_column is None:
        question_perfection(report, gold[0].source, is_piped=file == "-", notify=note)
    emit([as_json(report) if json else score_table(report)], output)
