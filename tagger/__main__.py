"""The process around the command line: its settings, signals and exit status."""

import gc
import os
import sys

from tagger.errors import TaggerError
from tagger.signals import handle_stops


def main() -> None:
    # The work is spread over threads of our own. Idle BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A corpus is a great many lists without cycles, which the collector would scan again and again.
    gc.set_threshold(200_000, 50, 50)
    # With standard error closed, print() would send remarks into the data.
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    try:
        handle_stops()  # as exceptions, so that drafts are removed
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the interpreter a last scan of every object


def _run() -> None:
    from tagger.cli import app
    from tagger.cli.console import say, standard_output_checked

    try:
        with standard_output_checked():  # --help and --version print by themselves
            app(prog_name="tagger")
    except TaggerError as error:
        say(f"error: {error}")
        sys.exit(1)
    except MemoryError:
        say("error: out of memory. Try less data, or a smaller model.")
        sys.exit(1)


if __name__ == "__main__":
    main()
