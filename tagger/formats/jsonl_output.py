"""Write JSON Lines: records that were read, with new tags, or sentences from another format."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tagger.files.json_text import valid_json
from tagger.formats.base import EditableBlock, Writer, Written
from tagger.formats.layouts import JsonlLayout
from tagger.formats.names import PREDICTED, free_name
from tagger.formats.offsets import CharacterSpan, length_in
from tagger.formats.records import (
    END_KEYS,
    ENDS,
    START_KEYS,
    Record,
    holds_predicted_entities,
    holds_prediction,
    span_keys,
    span_of,
)
from tagger.sentence import EXTRA_COLUMNS, Entity, Prediction, Sentence

Members = dict[str, str]  # of a JSON object, each value as JSON text

_FIGURES: dict[str, type] = dict.fromkeys(EXTRA_COLUMNS, float) | {
    "confidence": list,
    "n_best": list,
}
_POSITIONS = frozenset(["token_start", "token_end"])  # in the record as a whole
_DIGITS = 6  # of a confidence
_PUNCTUATION = re.compile(r"\s*[,:]?\s*")

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_decode_at = json.JSONDecoder().raw_decode


@dataclass
class JsonlBlock(EditableBlock):
    records: list[Record]
    lines: list[str]
    layout: JsonlLayout
    left_out: int = 0  # records

    def other_content(self) -> str | None:
        if self.left_out:
            return "its rejected records"
        for record, sentence in zip(self.records, self.sentences, strict=True):
            if self.layout.spans in record or not sentence.tokens:
                return "its character spans and records"
            if any(isinstance(item, dict) for item in _first_items(record)):
                return "its objects' other keys"
            if len(record) > (1 if sentence.tags is None else 2):
                return "its other keys"
        return None

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> Written:
        answers = list(map(answered, self.lines, self.records, self.sentences, predictions))
        dropped = next((answer.dropped for answer in answers if answer.dropped), None)
        return Written("".join(answer.text for answer in answers), dropped)

    def with_tags(self, tags: Sequence[list[str]]) -> Written:
        lines = []
        rows = zip(self.lines, self.records, self.sentences, tags, strict=True)
        for line, record, sentence, values in rows:
            sentence.tags = values if sentence.tags is not None else None
            lines += self._converted(line, record, sentence)
        dropped = None
        if len(lines) > len(self.lines):
            dropped = "which sentences form a record"
        return Written("".join(lines), "its rejected records" if self.left_out else dropped)

    def _converted(self, line: str, record: Record, sentence: Sentence) -> list[str]:
        """A line for each sentence, unless other keys refer to the record as a whole."""
        if holds_prediction(record) and sentence.model_input:  # its tokens are the prediction's
            return [valid_json(line.lstrip("\ufeff")) + "\n"]
        if (
            record.keys() <= {"tokens", self.layout.tags}
            and record.get("tokens") == sentence.tokens
        ):
            return [_encode(_fields(sentence)) + "\n"]
        others = {k: v for k, v in _members(line).items() if k not in (self.layout.tags, ENDS)}
        if not sentence.ends or self._has_positions(record, len(sentence.tokens)):
            return [_line(_beside(others, record, _fields(sentence)))]
        if isinstance(record.get("tokens"), list):
            del others["tokens"]
        text_keys = [key for key in others if sentence.text and record[key] == sentence.text]
        span_key = self.layout.spans or ""
        spans = [(item, span) for item in record.get(span_key) or () if (span := span_of(item))]
        lines, end = [], 0
        for part in sentence.parts_with_text():
            own: Record = dict.fromkeys(text_keys, part.text)
            if span_key in others and part.text:
                start, end = end, end + length_in(part.text, self.layout.offsets)
                own[span_key] = [
                    _moved(i, span, start) for i, span in spans if start < span.end <= end
                ]
            lines.append(_line(_beside(others | _encoded(own), record, _fields(part))))
        return lines

    def _has_positions(self, record: Record, tokens: int) -> bool:
        objects = [item for item in _first_items(record) if isinstance(item, dict)]
        if record.get("relations") or any(not _POSITIONS.isdisjoint(item) for item in objects):
            return True
        if isinstance(given := record.get("tokens"), list) and isinstance(given[0], dict):
            return True
        ours = ("tokens", ENDS, self.layout.tags, self.layout.spans)
        lists = [key for key, value in record.items() if isinstance(value, list)]
        aligned = [key for key in lists if len(record[key]) == tokens]
        return any(key not in ours for key in aligned + span_keys(record))


def _first_items(record: Record) -> list[Any]:
    return [value[0] for value in record.values() if isinstance(value, list) and value]


def answered(
    line: str,
    record: Record,
    sentence: Sentence,
    prediction: Prediction,
    remarks: Record | None = None,
) -> Written:
    """A record with a prediction. Only an earlier prediction makes way for it."""
    fields = _answer(sentence, prediction)
    for key, value in (remarks or {}).items():
        fields[free_name(f"tagger_{key}", record) if key in record else key] = value
    earlier = _earlier_prediction(record)
    added = {
        key: value
        for key, value in fields.items()
        if key not in record or (key not in ("text", "tags") and record[key] != value)
    }
    replaced = [key for key in earlier if key in added or key not in fields]
    if not replaced and added.keys().isdisjoint(record):
        start = line.strip("\ufeff \t")
        return Written(
            valid_json(f"{start[:-1]}, {_encode(added)[1:]}\n" if added else f"{start}\n")
        )
    kept = {key: text for key, text in _members(line).items() if key not in replaced}
    return Written(
        _line(_beside(kept, record, added)), "an earlier prediction" if replaced else None
    )


def _earlier_prediction(record: Record) -> list[str]:
    """Its keys."""
    if not holds_prediction(record):
        return []
    figures = [key for key, kind in _FIGURES.items() if isinstance(record.get(key), kind)]
    return [PREDICTED, *figures, *(["entities"] if holds_predicted_entities(record) else [])]


def _beside(members: Members, record: Record, added: Record) -> Members:
    """A member of the user's that is in the way gets another name."""
    renamed = {
        key: free_name("gold_entities" if key == "entities" else f"given_{key}", record)
        for key in added
        if key in members and record[key] != added[key]
    }
    return {renamed.get(key, key): text for key, text in members.items()} | _encoded(added)


def _members(line: str) -> Members:
    """As they were typed, so that no number is rounded or respelt."""
    members, position = {}, line.index("{") + 1
    while line[position := _skip(line, position)] != "}":
        key, position = _decode_at(line, position)
        start = _skip(line, position)
        _, position = _decode_at(line, start)
        members[key] = line[start:position]
    return members


def _skip(line: str, position: int) -> int:
    match = _PUNCTUATION.match(line, position)
    return match.end() if match else position


def _encoded(record: Record) -> Members:
    return {key: _encode(value) for key, value in record.items()}


def _line(members: Members) -> str:
    pairs = ", ".join(f"{_encode(key)}: {text}" for key, text in members.items())
    return valid_json(f"{{{pairs}}}\n")


def _moved(item: Any, span: CharacterSpan, origin: int) -> Any:
    """The span as the file gives it, counted from this place in the text."""
    start, end = max(span.start - origin, 0), span.end - origin
    if isinstance(item, list):
        return [start, end, *item[2:]]
    keys = (next(key for key in names if key in item) for names in (START_KEYS, END_KEYS))
    return item | dict(zip(keys, (start, end), strict=True))


class JsonlWriter(Writer):
    def write(
        self,
        sentence: Sentence,
        prediction: Prediction | None = None,
        remarks: Record | None = None,
    ) -> str:
        if prediction:
            return valid_json(_encode((remarks or {}) | _answer(sentence, prediction))) + "\n"
        parts = sentence.parts_with_text()
        return "".join(_encode(_text(part) | _fields(part)) + "\n" for part in parts)


def _text(sentence: Sentence) -> Record:
    return {} if sentence.text is None else {"text": sentence.text}


def _fields(sentence: Sentence) -> Record:
    fields: Record = {"tokens": sentence.tokens}
    if sentence.ends:
        fields[ENDS] = sentence.ends
    if sentence.tags is not None:
        fields["tags"] = sentence.tags
    return fields


def _answer(sentence: Sentence, prediction: Prediction) -> Record:
    fields = _text(sentence) | _fields(sentence) | {PREDICTED: prediction.tags}
    if prediction.confidence is not None:
        fields["confidence"] = [round(value, _DIGITS) for value in prediction.confidence]
    if prediction.scheme.has_spans:
        fields["entities"] = list(map(_entity_fields, prediction.entities))
    if prediction.n_best is not None:
        fields["n_best"] = [{PREDICTED: tags, "probability": p} for tags, p in prediction.n_best]
    if prediction.log_probability is not None:
        fields["log_probability"] = prediction.log_probability
        fields["joint_log_probability"] = prediction.joint_log_probability
    return fields


def _entity_fields(entity: Entity) -> Record:
    names = entity._fields[: 4 if entity.start_char is None else 6]
    fields: Record = dict(zip(names, entity, strict=False))
    if entity.confidence is not None:
        fields["confidence"] = round(entity.confidence, _DIGITS)
    return fields
