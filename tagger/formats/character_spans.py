"""Entities given by character offsets, as doccano and Prodigy export them, turned into tags."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import Any

from tagger.errors import TaggerError, quote
from tagger.schemes import Scheme, Span
from tagger.sentence import Sentence
from tagger.splitting import token_starts


def is_span_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, list | dict) for item in value)


def tag_with_spans(sentence: Sentence, items: list[Any]) -> None:
    """Set the tags of a sentence cut from raw text. Tokens split where a span's edge is inside."""
    text, where = sentence.text or "", sentence.where()
    spans = sorted({_span(item, text, where) for item in items}, key=lambda span: span[1:])
    for one, other in pairwise(spans):
        if other.start < one.end:
            raise TaggerError(
                f"{where}: the spans {_describe(one, text)} and {_describe(other, text)} overlap. "
                "A token has one tag: keep one of them."
            )
    edges = sorted({edge for span in spans for edge in span[1:]})
    old_starts = token_starts(text, sentence.tokens)
    pieces: list[tuple[int, int]] = []
    for start, token in zip(old_starts, sentence.tokens, strict=True):
        end = start + len(token)
        pieces += pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
    starts = [start for start, _ in pieces]
    found = [Span(s.label, bisect_left(starts, s.start), bisect_left(starts, s.end)) for s in spans]
    for span, covered in zip(spans, found, strict=True):
        if covered.start == covered.end:
            raise TaggerError(
                f"{where}: the span {_describe(span, text)} covers no token. Remove it."
            )
    sentence.tokens = [text[start:end] for start, end in pieces]
    sentence.tags = tags = Scheme("iob2").tags(found, len(pieces))
    if sentence.ends:
        breaks = (bisect_left(starts, old_starts[end]) for end in sentence.ends[:-1])
        kept = [end for end in breaks if not tags[end].startswith("I")]  # none inside an entity
        sentence.ends = [*kept, len(pieces)] if kept else None


def _span(item: Any, text: str, where: str) -> Span:
    stated = None
    if isinstance(item, dict):
        start = item.get("start_char", item.get("start", item.get("start_offset")))
        end = item.get("end_char", item.get("end", item.get("end_offset")))
        label, stated = item.get("label", item.get("type")), item.get("text")
    else:
        start, end, label, *_ = [*item, None, None, None] if isinstance(item, list) else [None] * 3
    if type(start) is not int or type(end) is not int or not (isinstance(label, str) and label):
        raise TaggerError(
            f'{where}: {quote(str(item))} is not a span. Write [start, end, "LABEL"], or an object '
            'with "start", "end" and "label".'
        )
    if not 0 <= start < end <= len(text):
        raise TaggerError(
            f"{where}: the span {start} to {end} does not lie within the text, which has "
            f"{len(text)} characters. Offsets count characters from 0, and the end is exclusive."
        )
    if isinstance(stated, str) and stated.strip() != text[start:end].strip():
        raise TaggerError(
            f"{where}: the span {quote(stated)} has the offsets of {quote(text[start:end])}. "
            "Offsets count characters, not bytes or UTF-16 units."
        )
    return Span(label, start, end)


def _describe(span: Span, text: str) -> str:
    return f"{quote(text[span.start : span.end])} ({span.start} to {span.end})"
