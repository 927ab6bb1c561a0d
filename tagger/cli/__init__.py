"""The command line. Each command imports what it needs when it runs, so that start-up is quick."""

import gc
import os
import signal
import sys

import typer

from tagger.cli import check, convert, evaluate, init, predict, score, train
from tagger.cli.console import say
from tagger.errors import TaggerError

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


def main() -> None:
    # The work is spread over threads of our own. Idle BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A corpus is a great many lists without cycles, which the collector would scan again and again.
    gc.set_threshold(200_000, 50, 50)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # clean up drafts
    try:
        app(prog_name="tagger")
    except TaggerError as error:
        say(f"error: {error}")
        sys.exit(1)
    except MemoryError:
        say("error: out of memory. Try less data, or a smaller model.")
        sys.exit(1)
    finally:
        gc.freeze()  # spares the interpreter a last scan of every object
