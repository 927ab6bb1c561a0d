"""Write JSON Lines: records that were read, with new tags, or sentences from another format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tagger.formats.base import EditableBlock, Writer
from tagger.formats.choice import PREDICTED
from tagger.sentence import EXTRA_COLUMNS, Entity, Prediction, Sentence

Record = dict[str, Any]

TEXT_KEYS = ("text", "data", "sentence", "content")
ENDS = "sentence_ends"
_FIGURES: dict[str, type] = dict.fromkeys(EXTRA_COLUMNS, float) | {
    "confidence": list,
    "n_best": list,
}
_MOVED = {key: f"given_{key}" for key in ("tokens", PREDICTED, *_FIGURES)}
_MOVED["entities"] = "gold_entities"
_DIGITS = 6  # of a confidence

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass
class JsonlBlock(EditableBlock):
    records: list[Record]
    lines: list[str]
    tag_key: str | None

    def with_predictions(
        self, predictions: Sequence[Prediction], extras: Sequence[str] = ()
    ) -> str:
        out = []
        kept = ("text", "tags")
        rows = zip(self.lines, self.records, self.sentences, predictions, strict=True)
        for line, record, sentence, prediction in rows:
            fields = _fields(sentence, prediction)
            added = {
                k: v
                for k, v in fields.items()
                if not (k in record and (k in kept or record[k] == v))
            }
            is_repeat = isinstance(record.get(PREDICTED), list)
            stale = [
                key
                for key, kind in (_FIGURES.items() if is_repeat else ())
                if key not in fields and isinstance(record.get(key), kind)
            ]
            if added.keys().isdisjoint(record) and not stale:
                # The line's own text goes on, so that no number or escape is respelt.
                out.append(f"{line.strip()[:-1]}, {_encode(added)[1:]}" if added else line)
                continue
            # A prediction replaces an earlier one. Anything else in its way gets another name.
            ours = {
                k
                for k in _MOVED
                if is_repeat and isinstance(record.get(k), _FIGURES.get(k, object))
            }
            moved = {key: name for key, name in _MOVED.items() if key not in ours}
            renamed = {
                moved.get(k, k) if k in added else k: v for k, v in record.items() if k not in stale
            }
            out.append(_encode(renamed | added))
        return "\n".join([*out, ""])

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        out = []
        for record, sentence, values in zip(self.records, self.sentences, tags, strict=True):
            sentence.tags = values if sentence.tags is not None else None
            # A prediction covers the whole record, which therefore stays whole.
            is_whole = not sentence.ends or PREDICTED in record
            dropped = {self.tag_key, ENDS, *(() if is_whole else TEXT_KEYS)}
            others = {key: value for key, value in record.items() if key not in dropped}
            if "tags" in others:
                others["given_tags"] = others.pop("tags")
            parts = [sentence] if is_whole else sentence.parts()
            out += [_encode(others | _fields(part)) for part in parts]
        return "\n".join([*out, ""])


class JsonlWriter(Writer):
    def write(
        self, sentence: Sentence, prediction: Prediction | None = None, more: Record | None = None
    ) -> str:
        if prediction:
            return _encode((more or {}) | _fields(sentence, prediction)) + "\n"
        return "".join(_encode(_fields(part)) + "\n" for part in sentence.parts())


def _fields(sentence: Sentence, prediction: Prediction | None = None) -> Record:
    fields: Record = {"text": sentence.text} if prediction and sentence.text is not None else {}
    fields["tokens"] = sentence.tokens
    if sentence.ends:
        fields[ENDS] = sentence.ends
    if sentence.tags is not None:
        fields["tags"] = sentence.tags
    return fields | _predicted_fields(prediction) if prediction else fields


def _predicted_fields(prediction: Prediction) -> Record:
    fields: Record = {PREDICTED: prediction.tags}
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
