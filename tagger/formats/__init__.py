"""Every file format, read and written through one interface."""

from functools import partial

from tagger.errors import TaggerError
from tagger.formats.base import Block, EditableBlock, Landmark, Reader, Request, Want, Writer
from tagger.formats.conll import ConllReader
from tagger.formats.conll_output import ConllWriter
from tagger.formats.conllu import ConlluReader
from tagger.formats.conllu_output import ConlluWriter
from tagger.formats.detection import detect_format, shows_layout
from tagger.formats.html_output import HtmlWriter
from tagger.formats.jsonl import JsonlReader
from tagger.formats.jsonl_output import JsonlWriter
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
    """Open a file, or standard input for `-`, and settle its format and layout."""
    source = Source(path, request.options.encoding)
    enough = partial(shows_layout, source, request=request)
    sample = source.sample(enough if request.is_streaming else None)
    return _READERS[detect_format(source, sample, request)](source, sample, request)


def read_labelled(path: str, request: Request) -> tuple[Reader, list[Sentence]]:
    """A whole file, which must hold something."""
    reader = open_corpus(path, request)
    sentences = reader.sentences()
    if not sentences:
        raise TaggerError(f"{reader.source.name}: it holds no sentences. Is this the right file?")
    return reader, sentences
