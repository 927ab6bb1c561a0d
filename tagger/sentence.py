"""The plain data that flows from a file to a model and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from tagger.schemes import Scheme
from tagger.splitting.offsets import token_starts


@dataclass(slots=True)
class Sentence:
    """Tokens that were read together. A line of raw text can hold several sentences: see `ends`."""

    tokens: list[str]
    tags: list[str] | None = None
    source: str = "<input>"
    lines: int | Sequence[int] = 0  # the line of each token, or the one line of them all
    predicted: list[str] | None = None  # as found in the file
    text: str | None = None  # what the tokens were cut from
    ends: list[int] | None = None  # the end of each sentence, where there are several

    def where(self, token: int = 0) -> str:
        line = self.lines if isinstance(self.lines, int) else self.lines[token]
        return f"{self.source}:{line}"

    def parts(self) -> Iterator["Sentence"]:
        """The single sentences in this one; none if it has no tokens."""
        if self.ends is None:
            if self.tokens:
                yield self
            return
        for low, high in pairwise([0, *self.ends]):
            tags = self.tags and self.tags[low:high]
            predicted = self.predicted and self.predicted[low:high]
            yield Sentence(self.tokens[low:high], tags, self.source, self.lines, predicted)


class Entity(NamedTuple):
    label: str
    text: str
    start: int  # in tokens
    end: int  # exclusive
    start_char: int | None = None  # in the raw text, where there is one
    end_char: int | None = None


@dataclass(slots=True)
class Prediction:
    tokens: list[str]
    tags: list[str]
    scheme: Scheme
    text: str | None = None
    joiner: str = " "  # between an entity's tokens, where there is no raw text

    @property
    def entities(self) -> list[Entity]:
        """The tagged spans, in order; none for plain labels."""
        spans = self.scheme.spans(self.tags)
        if self.text is None or not spans:
            join = self.joiner.join
            return [Entity(label, join(self.tokens[a:b]), a, b) for label, a, b in spans]
        starts = token_starts(self.text, self.tokens[: spans[-1].end])
        entities = []
        for label, start, end in spans:
            low, high = starts[start], starts[end - 1] + len(self.tokens[end - 1])
            entities.append(Entity(label, self.text[low:high], start, end, low, high))
        return entities
