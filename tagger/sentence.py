"""The plain data that flows from a file to a model and back."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from tagger.schemes import Scheme
from tagger.splitting.offsets import token_starts

MOST_CONTEXT = 32  # sentences

# The fields of a prediction that can stand in a table, in order. The tag comes after them.
EXTRA_COLUMNS = ("log_probability", "joint_log_probability", "confidence")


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
    evidence: Sequence[list[str]] = ()  # the cells of the other columns that a model reads
    context: Sequence[list[str]] | None = None  # the sentences before it, where that is a document
    position: int = 0  # the number of all sentences before it in that document
    document: str | None = None  # the name of that document
    # Where gold spans split tokens or join sentences: the same text as it is cut without them.
    model_input: "Sentence | None" = None

    def line(self, token: int = 0) -> int:
        return self.lines if isinstance(self.lines, int) else self.lines[token]

    def where(self, token: int = 0) -> str:
        return f"{self.source}:{self.line(token)}"

    def parts(self) -> Iterator["Sentence"]:
        """The single sentences in this one; none if it has no tokens."""
        if self.ends is None:
            if self.tokens:
                yield self
            return
        context = list(self.context or ())  # the sentences of one text are a document too
        inputs = self._inputs_of_parts(self.ends) if self.model_input else []
        for position, (low, high) in enumerate(pairwise([0, *self.ends]), self.position):
            tags = self.tags and self.tags[low:high]
            predicted = self.predicted and self.predicted[low:high]
            part = Sentence(self.tokens[low:high], tags, self.source, self.lines, predicted)
            part.evidence = [cells[low:high] for cells in self.evidence]
            part.context, context = context, [*context, part.tokens][-MOST_CONTEXT:]
            part.position, part.document = position, self.document
            if inputs:
                part.model_input = inputs[position - self.position]
            yield part

    def parts_with_text(self) -> Iterator["Sentence"]:
        """Each has its stretch of the text, with the white space that follows it."""
        if self.text is None or self.ends is None:
            return self.parts()
        text, starts = self.text, token_starts(self.text, self.tokens)
        cuts = pairwise([0, *(starts[end] for end in self.ends[:-1]), len(text)])
        pairs = zip(self.parts(), cuts, strict=True)
        return (replace(part, text=text[low:high]) for part, (low, high) in pairs)

    def for_model(self) -> "Sentence":
        """As `predict` would cut it if it had no gold."""
        if self.model_input is None:
            return self
        return replace(self.model_input, context=self.context, position=self.position)

    def _inputs_of_parts(self, ends: list[int]) -> list["Sentence"]:
        """Gold only splits tokens and joins sentences, so each part ends where an input does."""
        whole = self.for_model()
        ours, theirs = (list(accumulate(map(len, s.tokens))) for s in (self, whole))
        cuts = [bisect_right(theirs, ours[end - 1]) for end in ends]
        inputs = []
        for low, high in pairwise([0, *cuts]):
            inner = [end - low for end in whole.ends or () if low < end <= high]
            own = Sentence(whole.tokens[low:high], None, self.source, self.lines)
            own.predicted = whole.predicted and whole.predicted[low:high]
            own.evidence = [cells[low:high] for cells in whole.evidence]
            own.ends = inner if len(inner) > 1 else None
            inputs.append(own)
        return inputs


class Document:
    """Gives each sentence, in turn, the last few before it."""

    def __init__(self, size: int, earlier: Sequence[list[str]] = ()) -> None:
        self._earlier = deque(earlier, size)
        self._count = len(earlier)

    def add(self, sentence: Sentence) -> None:
        sentence.context, sentence.position = tuple(self._earlier), self._count
        parts = [part.tokens for part in sentence.parts()]
        self._earlier.extend(parts)
        self._count += len(parts)


class Entity(NamedTuple):
    label: str
    text: str
    start: int  # in tokens
    end: int  # exclusive
    start_char: int | None = None  # in the raw text, where there is one
    end_char: int | None = None
    confidence: float | None = None  # the probability of this span with this label


class Alternative(NamedTuple):
    tags: list[str]
    probability: float


@dataclass(slots=True)
class Prediction:
    tokens: list[str]
    tags: list[str]
    scheme: Scheme
    text: str | None = None
    joiner: str = " "  # between an entity's tokens, where there is no raw text
    # These are there if they were asked for.
    confidence: list[float] | None = None  # of each tag
    span_confidence: list[float] | None = None  # of the entity that starts at each token
    n_best: list[Alternative] | None = None
    log_probability: float | None = None  # log P(tokens)
    joint_log_probability: float | None = None  # log P(tokens, tags)

    def cells(self, name: str) -> list[str]:
        """One of the `EXTRA_COLUMNS`, as a table shows it. A sentence's figure fills its rows."""
        if name == "confidence":
            return [f"{value:.4f}" for value in self.confidence or ()]
        return [f"{getattr(self, name):.6f}"] * len(self.tokens)

    @property
    def entities(self) -> list[Entity]:
        """The tagged spans, in order; none for plain labels."""
        spans = self.scheme.spans(self.tags)
        chances = self.span_confidence
        if self.text is None or not spans:
            join, tokens = self.joiner.join, self.tokens
            return [
                Entity(label, join(tokens[a:b]), a, b, None, None, chances[a] if chances else None)
                for label, a, b in spans
            ]
        starts = token_starts(self.text, self.tokens[: spans[-1].end])
        entities = []
        for label, start, end in spans:
            low, high = starts[start], starts[end - 1] + len(self.tokens[end - 1])
            chance = chances[start] if chances else None
            entities.append(Entity(label, self.text[low:high], start, end, low, high, chance))
        return entities
