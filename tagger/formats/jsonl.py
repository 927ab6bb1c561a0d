"""JSON Lines: an object a line, with tokens and tags, or with text and character spans."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from tagger import limits
from tagger.errors import TaggerError, counted, quote, some
from tagger.formats.base import Reader, Want
from tagger.formats.character_spans import is_span_list, tag_with_spans
from tagger.formats.choice import PREDICTED, Chooser, is_tag_name, plain_name
from tagger.formats.column import Column
from tagger.formats.evidence import find_evidence
from tagger.formats.jsonl_output import ENDS, TEXT_KEYS, JsonlBlock, Record
from tagger.formats.table import DOCUMENT_NAMES
from tagger.formats.text import cut_text
from tagger.reading import setting
from tagger.sentence import Sentence
from tagger.splitting import token_starts

_TOKEN_KEYS = ("tokens", "words", "token", "sentence", "text")
_SPAN_KEYS = ("spans", "label", "labels", "entities", "gold_entities")


class JsonlReader(Reader):
    format = "jsonl"

    _document_names: list[Any] | None = None

    def _settle(self, sample: list[str]) -> None:
        records = []
        for number, line in enumerate(sample, 1):
            with suppress(TaggerError):  # it is refused when its turn comes
                records.append((number, self._parse(line, number)))
        self._tags: str | None = None
        self._predicted: str | None = None
        self._skipped = 0
        self._has_split = False
        tokenised = [(r, key) for _, r in records if (key := self._token_key(r))]
        columns = _columns(tokenised)
        evidence = find_evidence(self.source.name, columns, None, self.request) if records else []
        self._evidence = [column.name or "" for column in evidence]
        self._spans = self._span_key([record for _, record in records], columns)
        if self._spans:
            self.layout = f"character spans in {quote(self._spans)}"
            self.cuts_text = not tokenised
        elif records:
            self._sentence(records[0][1], records[0][0])  # missing tokens come before missing tags
            choice = Chooser(self.source.name, columns, self.request).tags(None, evidence)
            self._tags = choice.tags.name if choice.tags else None
            self._predicted = choice.predicted.name if choice.predicted else None
            self.tag_key = self._tags
            self.layout = f"tags in {choice.tags}" if choice.tags else ""
        used = 1 + bool(self._tags or self._spans)
        self.has_extras = any(len(record) > used for _, record in records)

    def _span_key(self, records: list[Record], columns: list[Column]) -> str | None:
        """The key of the character spans, if the tags are to be made from such."""
        want, options = self.request.want, self.request.options
        names = {column.name for column in columns}
        is_prediction = want is Want.PREDICTED
        asked = options.predicted_column if is_prediction else options.tag_column
        has_tags = any(c.name == "tags" or (c.has_spans and c.name != PREDICTED) for c in columns)
        has_tags |= is_prediction and PREDICTED in names
        if want is Want.BOTH or (has_tags and not asked):
            return None
        records = [r for r in records if any(type(r.get(key)) is str for key in TEXT_KEYS)]
        found = {
            key: lists
            for key in ([str(asked)] if asked else _SPAN_KEYS)
            if key not in names and (lists := _span_lists(records, key))
        }
        filled = {key: lists for key, lists in found.items() if any(lists)}
        if len(filled) > 1:
            chosen, *others = map(quote, filled)
            remark = f"spans are taken from {chosen}, not {some(others)}"
            self.request.notify(f"{self.source.name}: {remark}; {setting('tag_column')} chooses")
        return next(iter(filled or found), None)

    def _blocks(self) -> Iterator[JsonlBlock]:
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
                if self.request.context:
                    self._note_document(record, number)
                block.records.append(record)
                block.lines.append(line)
            yield block
        if self._skipped:
            what = counted(self._skipped, "record")
            self.request.notify(
                f'{self.source.name}: left out {what} answered "reject" or "ignore"'
            )

    def _note_document(self, record: Record, number: int) -> None:
        names = [value for key, value in record.items() if plain_name(key) in DOCUMENT_NAMES]
        if names != self._document_names or not names:  # a record without one stands alone
            self._document_lines.append(number)
        self._document_names = names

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
        texts = (record.get(key) for key in ([str(asked)] if asked and not key else TEXT_KEYS))
        text = next((text for text in texts if type(text) is str), None)
        if key:
            sentence = self._tokenised(record, key, text, number)
        elif text is not None and text in self.request.cuts:
            known = self.request.cuts[text]
            sentence = Sentence(
                known.tokens, None, self.source.name, number, None, text, known.ends
            )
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
        if self._evidence:
            length = len(sentence.tokens)
            sentence.evidence = [self._cells(record, k, length, number) for k in self._evidence]
        if self._tags:
            sentence.tags = self._tag_list(record, self._tags, len(sentence.tokens), number)
        if self._predicted:
            sentence.predicted = self._tag_list(
                record, self._predicted, len(sentence.tokens), number
            )
        if self.request.want is Want.PREDICTED and sentence.text is not None:
            self.cuts[sentence.text] = sentence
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
        ends = record.get(ENDS)
        if ends is not None and not _is_partition(ends, len(tokens)):
            raise self.source.error(number, f'"{ENDS}" must rise to the number of tokens.')
        if ends is None and len(tokens) > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(f"{self.source.name}:{number}")
        return Sentence(tokens, None, self.source.name, number, None, text, ends)

    def _read_spans(self, sentence: Sentence, record: Record, number: int) -> None:
        spans = record.get(self._spans or "")
        # Prodigy leaves "spans" out where there are none. Other tools write an empty list.
        if spans is None and self._spans != "spans":
            if not self.request.want.needs_tags:
                return
            message = f"{quote(self._spans or '')} is missing. Write [] if there are no entities."
            raise self.source.error(number, message)
        if sentence.text is None:
            raise self.source.error(number, 'character spans need a "text" that holds the tokens.')
        if not isinstance(spans or [], list):
            raise self.source.error(number, f"{quote(self._spans or '')} must be a list of spans.")
        tokens = sentence.tokens
        tag_with_spans(sentence, spans or [])
        if len(tokens) != len(sentence.tokens) and not self._has_split:
            self._has_split = True
            split = next(
                old for old, new in zip(tokens, sentence.tokens, strict=False) if old != new
            )
            self.request.notify(
                f"{sentence.where()}: {quote(split)} is split at the edge of a span. "
                "Offsets count characters, not tokens, bytes or UTF-16 units."
            )

    def _cells(self, record: Record, key: str, length: int, number: int) -> list[str]:
        cells = record.get(key)
        if not isinstance(cells, list) or len(cells) != length:
            message = f"the model reads {quote(key)}. Give it a list with a value for each token."
            raise self.source.error(number, message)
        return list(map(str, cells))

    def _tag_list(self, record: Record, key: str, length: int, number: int) -> list[str] | None:
        tags, options = record.get(key), self.request.options
        if not isinstance(tags, list):
            if not self.request.want.needs_tags:
                return None
            raise self.source.error(number, f"the list {quote(key)} is missing. Add a tag a token.")
        if len(tags) != length:
            found = f"{counted(length, 'token')} but {counted(len(tags), 'tag')} in {quote(key)}"
            raise self.source.error(number, f"{found}. Give one tag for each token.")
        if options.unknown_tag and None in tags:
            tags = [options.unknown_tag if tag is None else tag for tag in tags]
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
            if not isinstance(value, list) or not value or key in (token_key, ENDS):
                continue
            kinds = set(map(type, value))
            is_aligned = kinds <= {str, int} and len(value) == len(record[token_key])
            # A faulty list under a name for tags is taken too, so that it is refused by line.
            if is_aligned or (is_tag_name(key) and kinds.isdisjoint((list, dict))):
                found.setdefault(key, []).append(list(map(str, value)))
    most = max(map(len, found.values()), default=0)
    return [Column(None, key, lists) for key, lists in found.items() if 2 * len(lists) >= most]


def _span_lists(records: list[Record], key: str) -> list[Any]:
    """The lists of spans under the key. Beside `predicted`, `entities` is a prediction."""
    values = (r.get(key) for r in records if not (key == "entities" and PREDICTED in r))
    return list(filter(is_span_list, values))
