"""The parts of a record of JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from tagger.formats.names import PREDICTED, is_tag_name
from tagger.formats.offsets import CharacterSpan, length_in
from tagger.reading import ReadOptions

Record = dict[str, Any]

TEXT_KEYS = ("text", "data", "sentence", "content")
SPAN_KEYS = ("spans", "label", "labels", "entities", "gold_entities")
START_KEYS = ("start_char", "start", "start_offset")
END_KEYS = ("end_char", "end", "end_offset")
ENDS = "sentence_ends"

_TOKEN_KEYS = ("tokens", "words", "token", "sentence", "text")
_ENTITY_KEYS = {"label", "text", "start", "end"}


def parse_record(line: str) -> Record:
    """A ValueError says what is wrong with the line."""
    try:
        record = json.loads(line.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"is not a JSON object ({problem})") from None
    except (ValueError, RecursionError):
        raise ValueError("is not a JSON object that can be read") from None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object")
    return record


def readable_records(lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
    """With their line numbers. The reader refuses the other lines when their turn comes."""
    for number, line in enumerate(lines, 1):
        with suppress(ValueError):
            yield number, parse_record(line)


def is_left_out(record: Record) -> bool:
    """Whether Prodigy marks it as no part of the gold."""
    return record.get("answer") in ("reject", "ignore")


def token_key(record: Record, options: ReadOptions) -> str | None:
    keys = [str(options.token_column)] if options.token_column else _TOKEN_KEYS
    return next((key for key in keys if type(record.get(key)) is list), None)


def token_texts(tokens: list[Any]) -> list[str] | None:
    """None if they are neither strings nor Prodigy's token objects."""
    kinds = set(map(type, tokens))
    if kinds == {dict}:
        tokens = [token.get("text") for token in tokens]
        kinds = set(map(type, tokens))
    return tokens if kinds <= {str} else None


def text_keys(record: Record, options: ReadOptions) -> list[str]:
    """The keys that could hold the raw text."""
    if options.token_column and not token_key(record, options):
        return [key for key in [str(options.token_column)] if type(record.get(key)) is str]
    if type(record.get("text")) is str:
        return ["text"]
    return [key for key in TEXT_KEYS if type(record.get(key)) is str]


def text_of(record: Record, options: ReadOptions) -> str | None:
    keys = text_keys(record, options)
    return record[keys[0]] if len(keys) == 1 else None


def tag_lists(record: Record, tokens_key: str) -> list[str]:
    """The keys with a value for each token. A faulty list under a name for tags is among them."""
    found = []
    for key, value in record.items():
        if isinstance(value, list) and value and key not in (tokens_key, ENDS):
            kinds = set(map(type, value))
            is_aligned = kinds <= {str, int} and len(value) == len(record[tokens_key])
            if is_aligned or (is_tag_name(key) and kinds.isdisjoint((list, dict))):
                found.append(key)
    return found


def holds_prediction(record: Record) -> bool:
    """Whether `predicted` holds a tag for each token, as `predict` leaves it."""
    tags, tokens = record.get(PREDICTED), record.get("tokens")
    return isinstance(tags, list) and isinstance(tokens, list) and len(tags) == len(tokens)


def holds_predicted_entities(record: Record) -> bool:
    entities = record.get("entities")
    if not (holds_prediction(record) and isinstance(entities, list)):
        return False
    return all(isinstance(entity, dict) and entity.keys() >= _ENTITY_KEYS for entity in entities)


def span_keys(record: Record) -> list[str]:
    """The keys that hold gold spans. Under a usual name, faulty spans count too."""
    return [
        key
        for key, value in record.items()
        if isinstance(value, list) and value and isinstance(value[0], list | dict)
        if key in SPAN_KEYS or (key != "tokens" and _lies_in_a_text(span_of(value[0]), record))
        if not (key == "entities" and holds_predicted_entities(record))
    ]


def _lies_in_a_text(span: CharacterSpan | None, record: Record) -> bool:
    """The segments of a recording, say, have a start and an end too."""
    texts = [value for value in record.values() if isinstance(value, str)]
    return span is not None and any(span.end <= length_in(text, "utf16") for text in texts)


def spans_in(record: Record, key: str) -> list[CharacterSpan]:
    """Those that are well-formed."""
    items = record.get(key)
    return list(filter(None, map(span_of, items))) if isinstance(items, list) else []


def span_of(item: Any) -> CharacterSpan | None:
    text = answer = None
    if isinstance(item, dict):
        start = next((item[key] for key in START_KEYS if key in item), None)
        end = next((item[key] for key in END_KEYS if key in item), None)
        label = item.get("label", item.get("type", item.get("labels")))
        if isinstance(label, list) and len(label) == 1:  # as Label Studio gives it
            label = label[0]
        text, answer = item.get("text"), item.get("answer")
    elif isinstance(item, list) and len(item) > 2:
        start, end, label = item[:3]
    else:
        return None
    if type(start) is not int or type(end) is not int or not (isinstance(label, str) and label):
        return None
    text, answer = (value if isinstance(value, str) else None for value in (text, answer))
    return CharacterSpan(label, start, end, text, answer)
