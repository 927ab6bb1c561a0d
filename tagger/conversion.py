"""Write what was read, with predictions or in another format or scheme."""

from collections.abc import Iterable, Iterator
from itertools import chain

from tagger.errors import Notify, TaggerError, printable, quote
from tagger.files.output import Output
from tagger.formats import WRITERS, Block, EditableBlock, Reader, Writer
from tagger.formats.cells import with_tabs
from tagger.formats.column import landmark_of
from tagger.formats.sheet_output import SheetBlock
from tagger.reading import HTML_SUFFIXES, SUFFIXES, UNTAGGED, Format, Target, suffix_of
from tagger.scheme_detection import (
    Fault,
    check_tags,
    describe_repairs,
    illegal_sequences,
    likeliest_scheme,
)
from tagger.schemes import OUTSIDE, UNKNOWN_MARK, Scheme, SchemeName, with_contact
from tagger.sentence import Sentence

_EVIDENCE_TOKENS = 20_000


def respell(sentence: Sentence, tags: list[str], source: Scheme, target: Scheme) -> list[str]:
    """The same spans in another scheme. It stops where that scheme cannot show them."""
    if not target.has_spans:
        return tags
    spans = source.spans(tags)
    for span, touches in with_contact(spans) if target.name == "io" else ():
        if touches or not target.accepts(span.label) or span.label in ("", "O", "o"):
            text = quote(" ".join(sentence.tokens[span.start : span.end]))
            lost = "join the entity before it" if touches else "have no label"
            raise TaggerError(
                f"{sentence.where(span.start)}: in the scheme io, {text} would {lost}. "
                "Use a scheme with prefixes, such as iob2."
            )
    return target.tags(spans, len(tags))


def require_convertible(where: str, source: Scheme, target: SchemeName) -> None:
    if source.has_spans != (target != "none"):
        kind = f"spans ({source.name})" if source.has_spans else "plain labels"
        raise TaggerError(
            f"{where}: {kind} cannot be written in the scheme {target}. Drop --scheme."
        )


def target_of(to: Target | None, output: Output, reader: Reader | None = None) -> Target | None:
    """The format that `--to` names, else the one that the output's suffix does."""
    suffix = suffix_of(output.path)
    if to or suffix in HTML_SUFFIXES:
        return to or "html"
    # People give one suffix to several formats: a .tsv that is read as CSV stays CSV in a .tsv.
    if reader and reader.source.suffix == suffix and reader.layout.format not in UNTAGGED:
        return None
    if reader and reader.layout.format == "csv" and suffix == ".tsv":
        return None  # it stays a table with all its columns: see `in_dialect`
    return SUFFIXES.get(suffix)


def in_dialect(text: str, block: Block, to: Target | None, output: Output) -> str:
    """The rows of a CSV file, with tabs between their cells if they go to a .tsv file."""
    if to is None and isinstance(block, SheetBlock) and suffix_of(output.path) == ".tsv":
        return with_tabs(text, block.layout.delimiter)
    return text


class LossNotes:
    """Says once for each file what another format has no room for."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        self._noted: set[str] = set()

    def add(self, block: Block, source: Format, target: Target) -> None:
        if source in UNTAGGED or target in (*UNTAGGED, "html", source) or not block.sentences:
            return
        name = block.sentences[0].source
        if name not in self._noted and (more := block.other_content()):
            self._noted.add(name)
            self._notify(f"{name}: only its tokens and tags go into {target}, and not {more}")


def lost_in(target: Target, block: Block) -> str | None:
    """What of the block is lost when its sentences are written in another format."""
    if target == "html":
        return "its format"
    if target in UNTAGGED and any(sentence.tags for sentence in block.sentences):
        return "its tags"
    if any(sentence.text is not None for sentence in block.sentences):
        return "its lines and their spacing"
    return "the edges of its tokens" if target == "text" else block.other_content()


def convert(
    reader: Reader, to: Target | None, scheme: SchemeName | None, output: Output, notify: Notify
) -> Iterator[str]:
    """The file in another format or scheme. Within one format, all else stays as it came."""
    name, layout = reader.source.name, reader.layout
    target = target_of(to, output, reader) or layout.format
    if layout.unread_prediction and target not in (*UNTAGGED, layout.format):
        raise TaggerError(
            f"{name}: its only tags are predictions, which do not pass for gold unasked. To "
            f"convert them, give --tag-column {printable(str(layout.unread_prediction))}."
        )
    blocks: Iterable[Block] = reader if scheme is None else _respelt(reader, scheme, notify)
    writer: Writer | None = None
    notes = LossNotes(notify)
    for block in blocks:
        if target == layout.format and isinstance(block, EditableBlock):
            text, dropped = block.with_tags([sentence.tags or [] for sentence in block.sentences])
        else:
            if block.sentences and writer is None:
                writer = WRITERS[target](landmark_of(block.sentences, layout.tag_key))
            text = "".join(map(writer.write, block.sentences)) if writer else ""
            dropped = None if target == layout.format else lost_in(target, block)
        output.drop(reader.source.path, dropped)
        notes.add(block, layout.format, target)
        yield in_dialect(text, block, to, output)
    yield (writer or WRITERS[target](landmark_of([]))).close()


def _respelt(reader: Reader, name: SchemeName, notify: Notify) -> Iterator[Block]:
    source: Scheme | None = None
    faults: list[Fault] = []
    if reader.layout.has_other_columns:
        notify(f"{reader.source.name}: {reader.layout.description}; nothing else changes scheme")
    repairs = 0
    for blocks in _in_stretches(reader):
        tagged = [sentence for block in blocks for sentence in block.sentences if sentence.tags]
        if reader.layout.has_character_spans and name == "iob2":  # even those with unknown tags
            tagged = [s for s in tagged if UNKNOWN_MARK not in (s.tags or ())]
        scheme = source or likeliest_scheme(tagged, reader.request.options.scheme)
        check_tags(tagged, scheme)
        # A stretch that is all O shows no scheme.
        if any(not OUTSIDE.issuperset(sentence.tags or ()) for sentence in tagged):
            source = scheme
            require_convertible(reader.source.name, source, name)
        found = illegal_sequences(tagged, scheme)
        faults, repairs = (faults + found)[:3], repairs + len(found)
        for sentence in tagged:
            sentence.tags = _respell_parts(sentence, scheme, Scheme(name))
        yield from blocks
    if source and repairs:
        notify(describe_repairs(faults, source, count=repairs))


def _in_stretches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Enough blocks at a time to tell the scheme from."""
    stretch: list[Block] = []
    tokens = 0
    for block in blocks:
        stretch.append(block)
        tokens += sum(len(sentence.tokens) for sentence in block.sentences)
        if tokens >= _EVIDENCE_TOKENS:
            yield stretch
            stretch, tokens = [], 0
    yield stretch


def _respell_parts(sentence: Sentence, source: Scheme, target: Scheme) -> list[str]:
    parts = (respell(part, part.tags or [], source, target) for part in sentence.parts())
    return list(chain.from_iterable(parts))
