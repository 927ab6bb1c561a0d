"""From a file's name and first lines to its layout, or to an error that names the flag to use.

Nothing here reads a file or prints a note. A reading is taken only on positive evidence, and
where two readings fit and differ, the user is asked.
"""

from collections.abc import Callable

from tagger.formats.detect.conll import conll_layout
from tagger.formats.detect.conllu import conllu_layout
from tagger.formats.detect.format import detect_format, shows_format
from tagger.formats.detect.jsonl import jsonl_layout
from tagger.formats.detect.sample import Sample
from tagger.formats.detect.sheet import sheet_layout
from tagger.formats.detect.shifts import ShiftError, with_offsets
from tagger.formats.detect.text import text_layout, tokens_layout
from tagger.formats.layouts import Layout
from tagger.formats.request import Request
from tagger.reading import Format

__all__ = ["Sample", "ShiftError", "detect", "shows_format", "with_offsets"]

_LAYOUTS: dict[Format, Callable[[Sample, Request], Layout]] = {
    "conll": conll_layout,
    "conllu": conllu_layout,
    "jsonl": jsonl_layout,
    "csv": sheet_layout,
    "text": text_layout,
    "tokens": tokens_layout,
}


def detect(sample: Sample, request: Request) -> Layout:
    return _LAYOUTS[detect_format(sample, request)](sample, request)
