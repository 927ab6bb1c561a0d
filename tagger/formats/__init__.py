"""Every file format, read and written through one interface."""

from dataclasses import replace

from tagger.errors import TaggerError
from tagger.formats.base import Block, EditableBlock, Reader, Writer, Written
from tagger.formats.conll import ConllReader
from tagger.formats.conll_output import ConllWriter
from tagger.formats.conllu import ConlluReader
from tagger.formats.conllu_output import ConlluWriter
from tagger.formats.detect import Sample, ShiftError, detect, shows_format, with_offsets
from tagger.formats.html_output import HtmlWriter
from tagger.formats.jsonl import JsonlReader
from tagger.formats.jsonl_output import JsonlWriter
from tagger.formats.layouts import JsonlLayout
from tagger.formats.request import Landmark, Request, Want
from tagger.formats.sheet import SheetReader
from tagger.formats.sheet_output import SheetWriter
from tagger.formats.source import Source
from tagger.formats.text import TextReader, TextWriter, TokensReader, TokensWriter
from tagger.reading import Format, Target
from tagger.sentence import Sentence

__all__ = [
    "WRITERS",
    "Block",
    "EditableBlock",
    "Landmark",
    "Reader",
    "Request",
    "Want",
    "Writer",
    "Written",
    "open_corpus",
    "read_labelled",
]

_READERS: dict[Format, type[Reader]] = {
    "conll": ConllReader,
    "conllu": ConlluReader,
    "jsonl": JsonlReader,
    "csv": SheetReader,
    "text": TextReader,
    "tokens": TokensReader,
}
WRITERS: dict[Target, type[Writer]] = {
    "conll": ConllWriter,
    "conllu": ConlluWriter,
    "jsonl": JsonlWriter,
    "csv": SheetWriter,
    "text": TextWriter,
    "tokens": TokensWriter,
    "html": HtmlWriter,
}


def open_corpus(path: str, request: Request) -> Reader:
    """Open a file, or standard input for `-`, and detect its format and layout."""
    options = request.options
    source = Source(path, options.encoding)

    def is_enough(lines: list[str]) -> bool:
        return shows_format(Sample(source.name, source.suffix, lines), request)

    lines = source.sample(is_enough if request.is_streaming else None)
    layout = detect(Sample(source.name, source.suffix, lines), request)
    if isinstance(layout, JsonlLayout) and layout.spans and not layout.tags:
        layout = _with_offsets(layout, source, lines, request)
    return _READERS[layout.format](source, layout, request)


def _with_offsets(
    layout: JsonlLayout, source: Source, sample: list[str], request: Request
) -> JsonlLayout:
    if request.options.offsets:
        return replace(layout, offsets=request.options.offsets)
    can_wait = source.is_rereadable or not request.is_streaming
    try:
        lines = source.preview() if can_wait else sample
        return with_offsets(layout, source.name, lines, request.options)
    except ShiftError:
        if request.want is not Want.TOKENS:
            raise
        return replace(layout, spans=None)


def read_labelled(path: str, request: Request) -> tuple[Reader, list[Sentence]]:
    """A whole file, which must hold something."""
    reader = open_corpus(path, request)
    sentences = reader.sentences()
    if not sentences:
        raise TaggerError(f"{reader.source.name}: it holds no sentences. Is this the right file?")
    return reader, sentences
