"""Files without tags: raw text, and `tokens`, which has a tokenised sentence a line."""

import re
from abc import abstractmethod
from collections.abc import Iterator

from tagger import limits
from tagger.errors import NoTagsError
from tagger.formats.base import Block, Reader, SentenceWriter, Writer, require_writable
from tagger.formats.evidence import missing_evidence
from tagger.reading import setting
from tagger.sentence import Prediction, Sentence
from tagger.splitting import Splitter

_TOKENS = re.compile(r"[^ \t]+")


def cut_text(text: str, splitter: Splitter, source: str = "<input>", line: int = 0) -> Sentence:
    tokens = splitter.tokens(text)
    ends = splitter.sentence_ends(text, tokens)
    return Sentence(tokens, None, source, line, None, text, ends if len(ends) > 1 else None)


class _LineReader(Reader):
    def _settle(self, sample: list[str]) -> None:
        if self.request.want.needs_tags and any(line.strip() for line in sample):
            raise NoTagsError(
                f"{self.source.name}: read as {self.format}, which holds no tags. Give a token "
                f"and its tag a line, or name the format with {setting('format')}."
            )
        for landmark in self.request.evidence:
            why = f"this is read as {self.format}, which has no columns"
            raise missing_evidence(self.source.name, landmark, why)

    def _blocks(self) -> Iterator[Block]:
        for chunk in self.source:
            yield Block(
                [self._cut(line, n) for n, line in enumerate(chunk.lines(), chunk.first_line)]
            )

    @abstractmethod
    def _cut(self, line: str, number: int) -> Sentence: ...


class TextReader(_LineReader):
    format = "text"

    def _cut(self, line: str, number: int) -> Sentence:
        return cut_text(line, self.request.splitter, self.source.name, number)


class TokensReader(_LineReader):
    format = "tokens"

    def _cut(self, line: str, number: int) -> Sentence:
        sentence = Sentence(_TOKENS.findall(line), None, self.source.name, number)
        limits.check_sentence(sentence.where(), len(sentence.tokens))
        return sentence


class TokensWriter(SentenceWriter):
    def _write(self, sentence: Sentence) -> str:
        require_writable(sentence, sentence.tokens, "the tokens format", " \t")
        return " ".join(sentence.tokens) + "\n"


class TextWriter(Writer):
    def write(self, sentence: Sentence, prediction: Prediction | None = None) -> str:
        if sentence.text is None:
            require_writable(sentence, sentence.tokens, "a line of text", empty=True)
            return " ".join(sentence.tokens) + "\n"
        require_writable(sentence, sentence.text.splitlines(), "text", empty=True)
        return sentence.text + "\n"
