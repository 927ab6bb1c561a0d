"""JSON Lines: an object a line, with tokens and tags, or with text and character spans."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, get_args

from tagger import limits
from tagger.errors import TaggerError, counted, quote
from tagger.formats.base import Reader
from tagger.formats.character_spans import is_binary, read_spans, with_spans
from tagger.formats.column import Column
from tagger.formats.jsonl_output import JsonlBlock
from tagger.formats.layouts import JsonlLayout
from tagger.formats.names import DOCUMENT_NAMES, is_prediction_name, is_tag_name, plain_name
from tagger.formats.offsets import CharacterSpan, better_count, counts_differ
from tagger.formats.records import (
    ENDS,
    Record,
    is_left_out,
    parse_record,
    span_keys,
    spans_in,
    tag_lists,
    text_keys,
    text_of,
    token_key,
    token_texts,
)
from tagger.formats.request import Want
from tagger.formats.text import cut_text
from tagger.reading import Offsets, setting
from tagger.schemes import UNKNOWN_MARK, is_typed, typed_spans
from tagger.sentence import Sentence
from tagger.splitting import token_starts

_UNITS: dict[Offsets, str] = {"characters": "characters", "utf16": "UTF-16 units"}


class JsonlReader(Reader):
    layout: JsonlLayout

    def _blocks(self) -> Iterator[JsonlBlock]:
        left_out = 0
        for chunk in self.source:
            block = JsonlBlock([], [], [], self.layout)
            for number, line in enumerate(chunk.lines(), chunk.first_line):
                if not line.strip():
                    continue
                try:
                    record = self._parse(line, number)
                    if is_left_out(record) and not self.request.keeps_rejected:
                        block.left_out += 1
                        continue
                    block.sentences.append(self._sentence(record, number))
                except TaggerError as error:
                    self.request.on_bad_row(error)
                    continue
                if self.request.needs_documents:
                    self._document_starts.append((number, _document_name(record)))
                block.records.append(record)
                block.lines.append(line)
            left_out += block.left_out
            yield block
        if left_out:
            what = counted(left_out, "record")
            self.request.notify(
                f'{self.source.name}: left out {what} answered "reject" or "ignore"'
            )

    @property
    def _judges_gold(self) -> bool:
        return self.request.want is not Want.TOKENS

    def _parse(self, line: str, number: int) -> Record:
        try:
            return parse_record(line)
        except ValueError as error:
            message = f"{quote(line.strip())} {error}. JSON Lines has a whole object on each line."
            raise self.source.error(number, message) from None

    def _sentence(self, record: Record, number: int) -> Sentence:
        layout = self.layout
        sentence = self._untagged(record, number)
        length = len(sentence.tokens)
        if layout.evidence:
            sentence.evidence = [self._cells(record, k, length, number) for k in layout.evidence]
        if layout.predicted:
            sentence.predicted = self._tag_list(record, layout.predicted, length, number)
        try:
            sentence = self._with_gold(sentence, record)
        except TaggerError:
            if self._judges_gold:
                raise
            sentence.tags = None  # the record keeps its gold as it came, for `score` to refuse
        if self.request.want is Want.PREDICTED and sentence.text is not None:
            self.cuts[sentence.text] = sentence
        return sentence

    def _with_gold(self, sentence: Sentence, record: Record) -> Sentence:
        layout, number = self.layout, sentence.line()
        key = layout.tags or layout.spans
        if not record.get(key or "") and (other := self._other_gold(record)):
            problem = "the records at the start of the file have none. Annotate or remove those"
            if key:
                problem = f"the start of the file has it under {quote(key)}. Use one key throughout"
            message = f"this record has gold under {quote(other)}, and {problem}."
            raise self.source.error(number, message)
        if not layout.tags:
            return self._with_spans(sentence, record, layout.spans) if layout.spans else sentence
        sentence.tags = self._tag_list(record, layout.tags, len(sentence.tokens), number)
        if layout.spans in record and sentence.tags and sentence.text is not None:
            return self._with_both(sentence, record, layout.spans or "")
        return sentence

    def _other_gold(self, record: Record) -> str | None:
        """A key with spans or tags that the layout does not account for."""
        layout, options = self.layout, self.request.options
        if (layout.tags or layout.spans) in record and options.tag_column:
            return None  # the user chose among the keys, and this record has no entities
        key = token_key(record, options)
        lists = [
            name
            for name in (tag_lists(record, key) if key else [])
            if name not in layout.other_keys and not is_prediction_name(name)
            if is_tag_name(name) or Column(None, None, [list(map(str, record[name]))]).has_spans
        ]
        return next(iter(lists + span_keys(record)), None)

    def _untagged(self, record: Record, number: int) -> Sentence:
        options, name = self.request.options, self.source.name
        key, text = token_key(record, options), text_of(record, options)
        if key:
            return self._tokenised(record, key, text, number)
        if text is None:
            keys = " or ".join(map(quote, text_keys(record, options)))
            neither = 'found neither a list of "tokens" nor a "text"'
            problem = f"the text could be in {keys}" if keys else neither
            message = f"{problem}. Name the key with {setting('token_column')}."
            raise self.source.error(number, message)
        if known := self.request.cuts.get(text):
            return Sentence(known.tokens, None, name, number, None, text, known.ends)
        return cut_text(text, self.request.splitter, name, number)

    def _tokenised(self, record: Record, key: str, text: str | None, number: int) -> Sentence:
        tokens = token_texts(record[key])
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

    def _with_spans(self, sentence: Sentence, record: Record, key: str) -> Sentence:
        items, number = record.get(key), sentence.line()
        # Prodigy leaves "spans" out where there are none. Other tools write an empty list.
        if items is None and key != "spans":
            if not self.request.want.needs_tags:
                return sentence
            message = f"{quote(key)} is missing. Write [] if there are no entities."
            raise self.source.error(number, message)
        if sentence.text is None:
            if not (items or self.request.want.needs_tags):
                return sentence
            raise self.source.error(number, 'character spans need a "text" that holds the tokens.')
        if not isinstance(items or [], list):
            raise self.source.error(number, f"{quote(key)} must be a list of spans.")
        if is_left_out(record):  # `predict` keeps the record, but it has no gold
            return sentence
        spans = read_spans(items or [], sentence.where())
        return self._tagged(sentence, record, spans, self._count(sentence.text, spans, number))

    def _tagged(
        self, sentence: Sentence, record: Record, spans: list[CharacterSpan], count: Offsets | None
    ) -> Sentence:
        unknown = self.request.options.unknown_tag or UNKNOWN_MARK
        if self.request.ignores_span_answers:
            return with_spans(
                sentence, [s._replace(answer=None) for s in spans], count, unknown, True
            )
        return with_spans(sentence, spans, count, unknown, not is_binary(record, spans))

    def _count(self, text: str, spans: list[CharacterSpan], number: int) -> Offsets | None:
        usual = self.layout.offsets
        if self.request.options.offsets or not counts_differ(text, spans):
            return usual
        own = better_count(text, spans)
        if own is None and usual is None:
            raise self.source.error(
                number,
                "these offsets could count characters or UTF-16 units, as doccano's do, and the "
                f"two give other entities. Choose characters or utf16 with {setting('offsets')}.",
            )
        if own and usual and own != usual:
            raise self.source.error(
                number,
                f"these offsets count {_UNITS[own]}, and earlier ones {_UNITS[usual]}. If two "
                f"exports were joined, convert them apart; else choose with {setting('offsets')}.",
            )
        return usual or own

    def _with_both(self, sentence: Sentence, record: Record, key: str) -> Sentence:
        """Tags and spans must agree. The spans say more where one ends inside a token."""
        tags, are_readable = sentence.tags or [], False
        for count in get_args(Offsets):
            with suppress(TaggerError):
                exact = self._tagged(sentence, record, spans_in(record, key), count)
                are_readable = True
                if typed_spans((exact.model_input or exact).tags or ()) == typed_spans(tags):
                    return exact if exact.model_input else sentence
        has_prefixes = all(is_typed(tag) or tag in ("O", UNKNOWN_MARK) for tag in tags)
        if are_readable and has_prefixes:
            raise self.source.error(
                sentence.line(),
                f"{quote(self.layout.tags or '')} and {quote(key)} hold different entities. "
                f"Choose the gold with {setting('tag_column')}.",
            )
        return sentence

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
            if options.labels is None and options.scheme != "none" and self._judges_gold:
                raise self.source.error(
                    number,
                    f"{quote(key)} holds class numbers. Give their names in order with "
                    f"{setting('labels')}, such as O,B-PER,I-PER.",
                )
            return list(map(str, tags)) if options.labels or options.scheme == "none" else None
        if kinds - {str} or not all(tags):
            raise self.source.error(number, f"each of {quote(key)} must be a tag, in quotes.")
        return tags


def _document_name(record: Record) -> str | None:
    """Prodigy hashes each text, and `convert` gives each sentence of a record that record's id."""
    names = [value for key, value in record.items() if plain_name(key) in DOCUMENT_NAMES]
    names = names or [record.get("_input_hash", record.get("id"))]
    return str(names) if any(name is not None for name in names) else None


def _is_partition(ends: Any, length: int) -> bool:
    if not (isinstance(ends, list) and set(map(type, ends)) == {int}):
        return False
    return ends[-1] == length and all(low < high for low, high in pairwise([0, *ends]))
