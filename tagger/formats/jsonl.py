"""JSON Lines: an object a line, with tokens and tags, or with text and character spans."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.base import EditableBlock, Reader, Want, Writer
from tagger.formats.character_spans import is_span_list, tag_with_spans
from tagger.formats.choice import PREDICTED, Chooser
from tagger.formats.column import Column
from tagger.formats.text import cut_text
from tagger.reading import setting
from tagger.sentence import Prediction, Sentence
from tagger.splitting import token_starts

Record = dict[str, Any]

_TOKEN_KEYS = ("tokens", "words", "token", "sentence", "text")
_TEXT_KEYS = ("text", "data", "sentence", "content")
_SPAN_KEYS = ("spans", "label", "labels", "entities", "gold_entities")
_ENDS = "sentence_ends"
_MOVED = {"entities": "gold_entities", "tokens": "given_tokens"}

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class JsonlReader(Reader):
    format = "jsonl"

    def _settle(self, sample: list[str]) -> None:
        options = self.request.options
        records = []
        for number, line in enumerate(sample, 1):
            with suppress(TaggerError):  # it is refused when its turn comes
                records.append((number, self._parse(line, number)))
        self._tags: str | None = None
        self._predicted: str | None = None
        self._spans: str | None = None
        self._skipped = 0
        tokenised = [(r, key) for _, r in records if (key := self._token_key(r))]
        columns = _columns(tokenised)
        has_tags = any(c.name == "tags" or (c.has_spans and c.name != PREDICTED) for c in columns)
        if self.request.want in (Want.GOLD, Want.GOLD_IF_ANY):
            keys = (
                [str(options.tag_column)] if options.tag_column else () if has_tags else _SPAN_KEYS
            )
            holders = (key for key in keys if _holds_spans([r for _, r in records], key, columns))
            self._spans = next(holders, None)
        if self._spans:
            self.layout = f"character spans in {quote(self._spans)}"
            self.cuts_text = not tokenised
        elif records:
            self._sentence(records[0][1], records[0][0])  # missing tokens come before missing tags
            choice = Chooser(self.source.name, columns, self.request).tags()
            self._tags = choice.tags.name if choice.tags else None
            self._predicted = choice.predicted.name if choice.predicted else None
            self.tag_key = self._tags
            self.layout = f"tags in {choice.tags}" if choice.tags else ""
        self.has_extras = any(len(record) > 2 for _, record in records)

    def _blocks(self) -> Iterator["JsonlBlock"]:
        for chunk in self.source:
            block = JsonlBlock([], [], [], self._tags or self._spans)
            for number, line in enumerate(chunk.lines(), chunk.first_line):
                if not line.strip():
                    continue
                try:
                    record = self._parse(line, number)
                    if self._is_scored and record.get("answer") in ("reject", "ignore"):
                        self._skipped += 1
                        continue
                    block.sentences.append(self._sentence(record, number))
                except TaggerError as error:
                    self.request.on_bad_row(error)
                    continue
                block.records.append(record)
                block.lines.append(line)
            yield block
        if self._skipped:
            what = counted(self._skipped, "record")
            self.request.notify(
                f'{self.source.name}: left out {what} answered "reject" or "ignore"'
            )

    def _parse(self, line: str, number: int) -> Record:
        reason = ""
        try:
            record = json.loads(line.lstrip("\ufeff"))
        except json.JSONDecodeError as error:
            record, reason = None, f" ({error.msg.removesuffix(' at')} at column {error.colno})"
        except (ValueError, RecursionError):
            record, reason = None, " that can be read"
        if not isinstance(record, dict):
            raise self.source.error(
                number,
                f"{quote(line.strip())} is not a JSON object{reason}. JSON Lines has a whole "
                "object on each line; `jq -c '.[]'` makes that of an array.",
            )
        return record

    def _token_key(self, record: Record) -> str | None:
        asked = self.request.options.token_column
        for key in [str(asked)] if asked else _TOKEN_KEYS:
            if type(record.get(key)) is list:
                return key
        return None

    def _sentence(self, record: Record, number: int) -> Sentence:
        key, asked = self._token_key(record), self.request.options.token_column
        texts = (record.get(key) for key in ([str(asked)] if asked and not key else _TEXT_KEYS))
        text = next((text for text in texts if type(text) is str), None)
        if key:
            sentence = self._tokenised(record, key, text, number)
        elif text is not None:
            sentence = cut_text(text, self.request.splitter, self.source.name, number)
        else:
            raise self.source.error(
                number,
                f'found neither a list of "tokens" nor a "text". Name the key with '
                f"{setting('token_column')}.",
            )
        if self._spans:
            self._read_spans(sentence, record, number)
        if self._tags:
            sentence.tags = self._tag_list(record, self._tags, len(sentence.tokens), number)
        if self._predicted:
            sentence.predicted = self._tag_list(
                record, self._predicted, len(sentence.tokens), number
            )
        return sentence

    def _tokenised(self, record: Record, key: str, text: str | None, number: int) -> Sentence:
        tokens = _token_texts(record[key])
        if tokens is None:
            raise self.source.error(number, f"each of {quote(key)} must be a string, in quotes.")
        if text is not None:
            try:
                token_starts(text, tokens)
            except ValueError:
                text = None  # normalised tokens have no offsets
        ends = record.get(_ENDS)
        if ends is not None and not _is_partition(ends, len(tokens)):
            raise self.source.error(number, f'"{_ENDS}" must rise to the number of tokens.')
        if ends is None and len(tokens) > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(f"{self.source.name}:{number}")
        return Sentence(tokens, None, self.source.name, number, None, text, ends)

    def _read_spans(self, sentence: Sentence, record: Record, number: int) -> None:
        spans = record.get(self._spans or "")
        if spans is None and "answer" not in record and not self.request.want.needs_tags:
            return
        if sentence.text is None:
            raise self.source.error(number, 'character spans need a "text" that holds the tokens.')
        if not isinstance(spans or [], list):
            raise self.source.error(number, f"{quote(self._spans or '')} must be a list of spans.")
        tag_with_spans(sentence, spans or [])

    def _tag_list(self, record: Record, key: str, length: int, number: int) -> list[str] | None:
        tags, options = record.get(key), self.request.options
        if not isinstance(tags, list):
            if not self.request.want.needs_tags:
                return None
            raise self.source.error(number, f"the list {quote(key)} is missing. Add a tag a token.")
        if len(tags) != length:
            found = f"{counted(length, 'token')} but {counted(len(tags), 'tag')} in {quote(key)}"
            raise self.source.error(number, f"{found}. Give one tag for each token.")
        kinds = set(map(type, tags))
        if kinds == {int}:
            if options.labels is None and options.scheme != "none" and self._is_scored:
                raise self.source.error(
                    number,
                    f"{quote(key)} holds class numbers. Give their names in order with "
                    f"{setting('labels')}, such as O,B-PER,I-PER.",
                )
            return list(map(str, tags)) if options.labels or options.scheme == "none" else None
        if kinds - {str} or not all(tags):
            raise self.source.error(number, f"each of {quote(key)} must be a tag, in quotes.")
        return tags

    @property
    def _is_scored(self) -> bool:
        """False only in `predict`, which passes gold through without judging it."""
        return self.request.want.needs_tags or self.request.landmark is None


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
            moved = {} if PREDICTED in record else _MOVED
            renamed = {moved.get(k, k) if k in added else k: v for k, v in record.items()}
            out.append(_encode(renamed | added))
        return "\n".join([*out, ""])

    def with_tags(self, tags: Sequence[list[str]]) -> str:
        out = []
        for record, sentence, values in zip(self.records, self.sentences, tags, strict=True):
            sentence.tags = values if sentence.tags is not None else None
            dropped = {self.tag_key, _ENDS, *(_TEXT_KEYS if sentence.ends else ())}
            others = {key: value for key, value in record.items() if key not in dropped}
            if "tags" in others:
                others["given_tags"] = others.pop("tags")
            out += [_encode(others | _fields(part)) for part in _lines_of(sentence)]
        return "\n".join([*out, ""])


class JsonlWriter(Writer):
    def write(self, sentence: Sentence, prediction: Prediction | None = None) -> str:
        if prediction:
            return _encode(_fields(sentence, prediction)) + "\n"
        return "".join(_encode(_fields(part)) + "\n" for part in sentence.parts())


def _lines_of(sentence: Sentence) -> list[Sentence]:
    return list(sentence.parts()) or [sentence]


def _fields(sentence: Sentence, prediction: Prediction | None = None) -> Record:
    fields: Record = {"text": sentence.text} if prediction and sentence.text is not None else {}
    fields["tokens"] = sentence.tokens
    if sentence.ends:
        fields[_ENDS] = sentence.ends
    if sentence.tags is not None:
        fields["tags"] = sentence.tags
    if prediction:
        fields[PREDICTED] = prediction.tags
        if prediction.scheme.has_spans:
            size = 4 if prediction.text is None else 6
            entities = prediction.entities
            fields["entities"] = [dict(zip(e._fields[:size], e, strict=False)) for e in entities]
    return fields


def _token_texts(tokens: list[Any]) -> list[str] | None:
    kinds = set(map(type, tokens))
    if kinds == {dict}:  # Prodigy
        tokens = [token.get("text") for token in tokens]
        kinds = set(map(type, tokens))
    return tokens if kinds <= {str} else None


def _is_partition(ends: Any, length: int) -> bool:
    if not (isinstance(ends, list) and set(map(type, ends)) == {int}):
        return False
    return ends[-1] == length and all(low < high for low, high in pairwise([0, *ends]))


def _columns(tokenised: list[tuple[Record, str]]) -> list[Column]:
    """The keys that hold a value for each token, in most records."""
    found: dict[str, list[list[str]]] = {}
    for record, token_key in tokenised:
        for key, value in record.items():
            is_list = isinstance(value, list) and value and set(map(type, value)) <= {str, int}
            is_aligned = is_list and (len(value) == len(record[token_key]) or "tag" in key.lower())
            if is_aligned and key not in (token_key, _ENDS):
                found.setdefault(key, []).append(list(map(str, value)))
    most = max(map(len, found.values()), default=0)
    return [Column(None, key, lists) for key, lists in found.items() if 2 * len(lists) >= most]


def _holds_spans(records: list[Record], key: str, columns: list[Column]) -> bool:
    """Whether the key holds gold spans. Beside `predicted`, `entities` is a prediction."""
    if any(column.name == key for column in columns):
        return False
    holders = [r for r in records if key in r and not (key == "entities" and PREDICTED in r)]
    has_text = any(type(record.get(k)) is str for record in holders for k in _TEXT_KEYS)
    return has_text and any(is_span_list(record[key]) for record in holders)
