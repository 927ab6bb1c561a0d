"""Entities given by character offsets, as doccano and Prodigy export them, turned into tags."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from tagger.errors import TaggerError, quote
from tagger.formats.offsets import CharacterSpan, in_characters, length_in, trimmed
from tagger.formats.records import Record, span_of
from tagger.reading import Offsets, setting
from tagger.schemes import Scheme, Span
from tagger.sentence import Sentence
from tagger.splitting import token_starts


def read_spans(items: list[Any], where: str) -> list[CharacterSpan]:
    spans = []
    for item in items:
        if (span := span_of(item)) is None:
            raise TaggerError(
                f'{where}: {quote(str(item))} is not a span. Write [start, end, "LABEL"], or an '
                'object with "start", "end" and "label".'
            )
        spans.append(span)
    return spans


def is_binary(record: Record, spans: list[CharacterSpan]) -> bool:
    """Whether Prodigy asked only yes or no of these spans, and nothing of the other tokens."""
    if view := record.get("_view_id"):
        return bool(view == "ner")
    return any(span.answer for span in spans)


def with_spans(
    sentence: Sentence,
    given: list[CharacterSpan],
    count: Offsets | None,
    unknown: str,
    is_complete: bool,
) -> Sentence:
    """The sentence with IOB2 tags. Tokens split at a span's edge, and no sentence ends in a span.

    `unknown` is the tag of a rejected span's tokens and, unless `is_complete`, of all outside.
    """
    text, where = sentence.text or "", sentence.where()
    checked = [_checked(span, text, count, where) for span in given]
    rejected = [span for span in checked if span.answer in ("reject", "ignore")]
    spans = sorted(
        {Span(s.label, *trimmed(s, text)) for s in checked if s not in rejected},
        key=lambda span: span[1:],
    )
    for one, other in pairwise(spans):
        if other.start < one.end:
            raise TaggerError(
                f"{where}: the spans {_describe(one, text)} and {_describe(other, text)} overlap. "
                "A token has one tag: keep one of them."
            )
    token_edges = token_starts(text, sentence.tokens)
    starts, pieces = _split(text, sentence.tokens, token_edges, spans)
    found = [Span(s.label, bisect_left(starts, s.start), bisect_left(starts, s.end)) for s in spans]
    for span, covered in zip(spans, found, strict=True):
        if covered.start >= covered.end:
            raise TaggerError(
                f"{where}: the span {_describe(span, text)} covers no token. Remove it."
            )
    tags = Scheme("iob2").tags(found, len(pieces))
    if rejected or not is_complete:
        for index, (start, piece) in enumerate(zip(starts, pieces, strict=True)):
            is_rejected = any(s.start < start + len(piece) and start < s.end for s in rejected)
            if tags[index] == "O" and (is_rejected or not is_complete):
                tags[index] = unknown
    firsts: Sequence[int] = range(len(pieces))  # the first piece of each token
    if len(pieces) > len(sentence.tokens):
        firsts = [bisect_left(starts, start) for start in token_edges]
    return _recut(sentence, pieces, tags, firsts, unknown)


def _split(
    text: str, tokens: list[str], starts: list[int], spans: list[Span]
) -> tuple[list[int], list[str]]:
    """The starts and texts of the tokens, once they are cut at each edge of a span."""
    starts, pieces = starts.copy(), tokens.copy()
    for edge in (edge for span in spans for edge in (span.start, span.end)):
        index = bisect_left(starts, edge) - 1
        if index >= 0 and edge < (end := starts[index] + len(pieces[index])):
            pieces[index : index + 1] = text[starts[index] : edge], text[edge:end]
            starts.insert(index + 1, edge)
    return starts, pieces


def _recut(
    sentence: Sentence, pieces: list[str], tags: list[str], firsts: Sequence[int], unknown: str
) -> Sentence:
    breaks = [firsts[end] for end in (sentence.ends or [])[:-1]]
    kept = [end for end in breaks if not tags[end].startswith("I-")]
    if len(pieces) == len(firsts) and kept == breaks:
        return replace(sentence, tags=tags)
    whole_tags = [tags[a] if b == a + 1 else unknown for a, b in pairwise([*firsts, len(pieces)])]
    return replace(
        sentence,
        tokens=pieces,
        tags=tags,
        predicted=None,
        ends=[*kept, len(pieces)] if kept else None,
        evidence=[
            [cells[bisect_right(firsts, piece) - 1] for piece in range(len(pieces))]
            for cells in sentence.evidence
        ],
        model_input=replace(sentence, tags=whole_tags),
    )


def _checked(given: CharacterSpan, text: str, count: Offsets | None, where: str) -> CharacterSpan:
    """With offsets in characters."""
    span = in_characters(given, text, count)
    units = "UTF-16 units" if count == "utf16" else "characters"
    if span is None:
        raise TaggerError(
            f"{where}: in UTF-16 units, the span {given.start} to {given.end} cuts a character in "
            f"two. Mend it, or say how offsets count with {setting('offsets')}."
        )
    if not 0 <= span.start < span.end <= len(text):
        raise TaggerError(
            f"{where}: the span {given.start} to {given.end} does not lie within the text, which "
            f"has {length_in(text, count)} {units}. Offsets count from 0, and the end is exclusive."
        )
    covered = text[span.start : span.end]
    if span.text is not None and span.text.strip() != covered.strip():
        raise TaggerError(
            f"{where}: the span {quote(span.text)} has the offsets of {quote(covered)}, counted "
            f"in {units}. Mend them: they count characters or UTF-16 units, not bytes or tokens."
        )
    if covered.isspace():
        raise TaggerError(f"{where}: the span {_describe(span, text)} covers no token. Remove it.")
    return span


def _describe(span: Span | CharacterSpan, text: str) -> str:
    return f"{quote(text[span.start : span.end])} ({span.start} to {span.end})"
