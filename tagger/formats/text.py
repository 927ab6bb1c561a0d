"""Files without tags: raw text, and `tokens`, which has a tokenised sentence a line."""

import re
from abc import abstractmethod
from collections.abc import Iterator

from tagger import limits
from tagger.formats.base import Block, Reader, SentenceWriter, Writer, require_writable
from tagger.sentence import Prediction, Sentence
from tagger.splitting import Splitter

_TOKENS = re.compile(r"[^ \t]+")


def cut_text(text: str, splitter: Splitter, source: str = "<input>", line: int = 0) -> Sentence:
    tokens = splitter.tokens(text)
    ends = splitter.sentence_ends(text, tokens)
    return Sentence(tokens, None, source, line, None, text, ends if len(ends) > 1 else None)


class LineBlock(Block):
    def other_content(self) -> str | None:
        return None if all(sentence.tokens for sentence in self.sentences) else "its blank lines"


class _LineReader(Reader):
    def _blocks(self) -> Iterator[Block]:
        for chunk in self.source:
            yield LineBlock(
                [self._cut(line, n) for n, line in enumerate(chunk.lines(), chunk.first_line)]
            )

    @abstractmethod
    def _cut(self, line: str, number: int) -> Sentence: ...


class TextReader(_LineReader):
    def _cut(self, line: str, number: int) -> Sentence:
        return cut_text(line, self.request.splitter, self.source.name, number)


class TokensReader(_LineReader):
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
