"""CoNLL-U. The tokens are the syntactic words: ranges and empty nodes are passed through."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tagger import limits
from tagger.errors import quote
from tagger.formats.base import Reader
from tagger.formats.conllu_fields import EMPTY
from tagger.formats.conllu_lines import MARK, Words, parse_sentences
from tagger.formats.conllu_output import ConlluBlock
from tagger.formats.layouts import ConlluLayout
from tagger.formats.paragraphs import DOCUMENT_COMMENTS, document_name, whole_sentences
from tagger.formats.request import Want
from tagger.reading import setting
from tagger.sentence import Sentence


class ConlluReader(Reader):
    layout: ConlluLayout

    def _blocks(self) -> Iterator[ConlluBlock]:
        for first_line, lines in whole_sentences(self.source):
            parsed = parse_sentences(lines, partial(self._on_bad_line, first_line))
            if self.request.needs_documents:
                self._document_starts += [
                    (number, document_name(line))
                    for number, line in enumerate(lines, first_line)
                    if line.startswith(DOCUMENT_COMMENTS)
                ]
            sentences = [self._sentence(words, first_line) for words in parsed]
            yield ConlluBlock(sentences, lines, parsed, self.layout.tags, self.source.newline)

    def _on_bad_line(self, first_line: int, index: int, message: str) -> None:
        self.request.on_bad_row(self.source.error(first_line + index, message))

    def _sentence(self, words: Words, first_line: int) -> Sentence:
        layout, want = self.layout, self.request.want
        numbers = list(map(first_line.__add__, words.indices))
        sentence = Sentence(layout.token.read(words.rows), None, self.source.name, numbers)
        if len(numbers) > limits.SENTENCE_TOKENS:
            raise limits.long_sentence(sentence.where())
        if layout.evidence:
            sentence.evidence = [place.read(words.rows) for place in layout.evidence]
        if want is Want.PREDICTED:
            sentence.tags = layout.tags.read(words.rows)
        elif not self.is_edited and (layout.has_gold or self._has_gold(words)):
            sentence.tags = words.gold(layout.tags)
        if want is Want.BOTH and layout.predicted:
            if layout.needs_mark and layout.predicted.name not in words.predicted:
                mark = quote(MARK + layout.predicted.name)
                message = f"this sentence lacks {mark}, so it has no prediction. Tag it too."
                raise self.source.error(numbers[0], message)
            sentence.predicted = layout.predicted.read(words.rows)
        if want.needs_tags:
            self._require_upos(sentence)
        return sentence

    def _has_gold(self, words: Words) -> bool:
        return set(words.gold(replace(self.layout.tags, absent=EMPTY))) != {EMPTY}

    def _require_upos(self, sentence: Sentence) -> None:
        tags = sentence.tags or []
        is_unknown = self.request.options.unknown_tag == EMPTY
        if self.layout.tags.name == "upos" and EMPTY in tags and not is_unknown:
            raise self.source.error(
                sentence.line(tags.index(EMPTY)),
                'the word has no UPOS tag. Add one ("X" is "other"), or mark "_" as unknown with '
                f"{setting('unknown_tag')}.",
            )
