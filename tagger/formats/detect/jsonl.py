"""Which keys of JSON Lines hold the tags, or the character spans."""

from collections.abc import Sequence
from dataclasses import replace

from tagger.errors import TaggerError, quote
from tagger.formats.column import Column
from tagger.formats.detect.content import holds_sentences
from tagger.formats.detect.evidence import find_evidence
from tagger.formats.detect.sample import Sample
from tagger.formats.detect.tag_column import tag_columns
from tagger.formats.layouts import JsonlLayout
from tagger.formats.names import PREDICTED
from tagger.formats.records import (
    SPAN_KEYS,
    Record,
    readable_records,
    span_keys,
    tag_lists,
    text_keys,
    token_key,
    token_texts,
)
from tagger.formats.request import Request, Want
from tagger.reading import setting


def jsonl_layout(sample: Sample, request: Request) -> JsonlLayout:
    options = request.options
    records = [record for _, record in readable_records(sample.lines)]
    tokenised = [(record, key) for record in records if (key := token_key(record, options))]
    # Where even the tokens are missing, the reader has more to say, and names the line.
    if not tokenised and not any(text_keys(record, options) for record in records):
        return JsonlLayout()
    tokens = Column(None, None, [token_texts(record[key]) or [] for record, key in tokenised])
    if tokenised and tokenised[0][1] not in ("tokens", "token") and holds_sentences(tokens):
        raise sample.error(
            f"{quote(tokenised[0][1])} holds whole sentences, not tokens. Give each record one "
            'list of "tokens", or one "text".'
        )
    columns = _columns(tokenised)
    evidence = find_evidence(sample.name, columns, tokens, request)
    layout = JsonlLayout(
        evidence=tuple(column.name or "" for column in evidence),
        other_keys=frozenset(column.name or "" for column in columns),
    )
    has_tag_lists = _has_tag_lists(columns, tokens, request)
    spans = _span_key(sample, records, columns, request, has_tag_lists)
    if spans and not has_tag_lists:
        is_scored = request.want is Want.BOTH
        return replace(
            layout,
            spans=spans,
            predicted=str(options.predicted_column or PREDICTED) if is_scored else None,
            description=f"character spans in {quote(spans)}",
            has_character_spans=True,
            cuts_text=not tokenised,
        )
    tags, predicted, _, unread = tag_columns(sample.name, columns, tokens, request, evidence)
    # `predict` and `convert` leave the spans beside their tags, and a user may edit either.
    has_both = spans and tags and tags.has_spans and request.want is not Want.PREDICTED
    return replace(
        layout,
        tags=tags.name if tags else None,
        predicted=predicted.name if predicted else None,
        spans=spans if has_both else None,
        description=f"tags in {tags}" if tags else "",
        tag_key=tags.name if tags else None,
        unread_prediction=unread,
        has_character_spans=bool(has_both),
    )


def _has_tag_lists(columns: Sequence[Column], tokens: Column, request: Request) -> bool:
    """Whether the wanted tags stand in a list. If so, that goes before any character spans."""
    names = [column.name for column in columns]
    if asked := _asked_key(request):
        return asked in names
    if request.want is Want.PREDICTED and PREDICTED in names:
        return True
    ours = [c for c in columns if c.name == "tags" and len(c.cells) == len(tokens.cells)]
    return bool(ours) or any(column.has_spans and column.name != PREDICTED for column in columns)


def _asked_key(request: Request) -> str | None:
    options = request.options
    asked = options.predicted_column if request.want is Want.PREDICTED else options.tag_column
    return None if asked is None else str(asked)


def _span_key(
    sample: Sample,
    records: list[Record],
    columns: Sequence[Column],
    request: Request,
    has_tag_lists: bool,
) -> str | None:
    filled = list(dict.fromkeys(key for record in records for key in span_keys(record)))
    asked = _asked_key(request)
    if asked and asked not in [column.name for column in columns]:
        is_possible = asked in SPAN_KEYS or any(record.get(asked) == [] for record in records)
        return asked if asked in filled or (is_possible and records) else None
    if len(filled) > 1:
        if request.want is Want.TOKENS or has_tag_lists:
            return None
        raise TaggerError(
            f"{sample.name}: the gold spans could be in {' or '.join(map(quote, filled))}. Choose "
            f"with {setting('tag_column')}. If two exports were joined, rename one's key."
        )
    empty = (key for key in SPAN_KEYS if any(_has_no_spans(record, key) for record in records))
    return filled[0] if filled else next(empty, None)


def _has_no_spans(record: Record, key: str) -> bool:
    return record.get(key) == [] and not (key == "entities" and PREDICTED in record)


def _columns(tokenised: list[tuple[Record, str]]) -> list[Column]:
    """The keys that hold a value for each token, in most records."""
    found: dict[str, list[list[str]]] = {}
    for record, key in tokenised:
        for name in tag_lists(record, key):
            found.setdefault(name, []).append(list(map(str, record[name])))
    most = max(map(len, found.values()), default=0)
    return [Column(None, name, lists) for name, lists in found.items() if 2 * len(lists) >= most]
