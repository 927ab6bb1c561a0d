"""Write JSON Lines: records that were read, with new tags, or sentences from another format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tagger.formats.base import EditableBlock, Writer
from tagger.formats.choice import PREDICTED
from tagger.sentence import Prediction, Sentence

Record = dict[str, Any]

TEXT_KEYS = ("text", "data", "sentence", "content")
ENDS = "sentence_ends"
_MOVED = {"entities": "gold_entities", "tokens": "given_tokens", PREDICTED: "given_predicted"}

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass
class JsonlBlock(EditableBlock):
    records: list[Record]
    lines: list[str]
    tag_key: str | None

    def with_predictions(self, predictions: Sequence[Prediction]) -> str:
        out = []
        kept = ("text", "tags")
        rows = zip(self.lines, self.records, self.sentences, predictions, strict=True)
        for line, record, sentence, prediction in rows:
            added = _fields(sentence, prediction)
            added = {
                k: v
                for k, v in added.items()
                if not (k in record and (k in kept or record[k] == v))
            }
            if added.keys().isdisjoint(record):
                # The line's own text goes on, so that no number or escape is respelt.
                out.append(f"{line.strip()[:-1]}, {_encode(added)[1:]}" if added else line)
                continue
            # A prediction replaces an earlier one. Anything else in its way gets another name.
            moved = {} if isinstance(record.get(PREDICTED), list) else _MOVED
            renamed = {moved.get(k, k) if k in added else k: v for k, v in record.items()}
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
    def write(self, sentence: Sentence, prediction: Prediction | None = None) -> str:
        if prediction:
            return _encode(_fields(sentence, prediction)) + "\n"
        return "".join(_encode(_fields(part)) + "\n" for part in sentence.parts())


def _fields(sentence: Sentence, prediction: Prediction | None = None) -> Record:
    fields: Record = {"text": sentence.text} if prediction and sentence.text is not None else {}
    fields["tokens"] = sentence.tokens
    if sentence.ends:
        fields[ENDS] = sentence.ends
    if sentence.tags is not None:
        fields["tags"] = sentence.tags
    if prediction:
        fields[PREDICTED] = prediction.tags
        if prediction.scheme.has_spans:
            size = 4 if prediction.text is None else 6
            entities = prediction.entities
            fields["entities"] = [dict(zip(e._fields[:size], e, strict=False)) for e in entities]
    return fields
