"""Write what was read, with predictions or in another format or scheme."""

from collections.abc import Iterable, Iterator
from itertools import chain

from tagger.errors import Notify, TaggerError, quote
from tagger.formats import WRITERS, Block, EditableBlock, Reader, Writer
from tagger.formats.column import landmark_of
from tagger.reading import Target
from tagger.scheme_detection import (
    Fault,
    check_tags,
    describe_repairs,
    illegal_sequences,
    likeliest_scheme,
)
from tagger.schemes import OUTSIDE, Scheme, SchemeName, with_contact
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


def convert(reader: Reader, to: Target, scheme: SchemeName | None, notify: Notify) -> Iterator[str]:
    """The file in another format or scheme. Within one format, all else stays as it came."""
    blocks: Iterable[Block] = reader if scheme is None else _respelt(reader, scheme, notify)
    writer: Writer | None = None
    for block in blocks:
        if to == reader.format and isinstance(block, EditableBlock):
            yield block.with_tags([sentence.tags or [] for sentence in block.sentences])
        elif block.sentences:
            if writer is None:
                writer = WRITERS[to](landmark_of(block.sentences, reader.tag_key))
                if reader.has_extras and to not in ("text", "tokens", "html"):
                    notify(f"{reader.source.name}: only its tokens and tags go into {to}")
            yield "".join(map(writer.write, block.sentences))
    yield (writer or WRITERS[to](landmark_of([]))).close()


def _respelt(reader: Reader, name: SchemeName, notify: Notify) -> Iterator[Block]:
    source: Scheme | None = None
    faults: list[Fault] = []
    if reader.has_extras:
        notify(f"{reader.source.name}: {reader.layout}; nothing else changes scheme")
    repairs = 0
    for blocks in _in_stretches(reader):
        tagged = [sentence for block in blocks for sentence in block.sentences if sentence.tags]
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
