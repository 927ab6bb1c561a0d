"""A model's tags. Spans are IOBES inside the model, whatever scheme the user has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from tagger import limits
from tagger.arrays import Bools, Ints
from tagger.errors import TaggerError
from tagger.schemes import OUTSIDE, SPAN_ROLES, UNKNOWN, Scheme, label_of
from tagger.sentence import Sentence


@dataclass(frozen=True)
class TagSet:
    """Plain labels are numbered in order. With spans, each label has B, I, E and S; O is last."""

    scheme: Scheme
    labels: tuple[str, ...]
    has_outside: bool = False  # word segmentation has none

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], scheme: Scheme) -> "TagSet":
        tags = set(chain.from_iterable(sentence.tags or () for sentence in sentences))
        has_outside = scheme.has_spans and not OUTSIDE.isdisjoint(tags)
        tagset = cls(scheme, tuple(sorted(labels_in(tags, scheme))), has_outside)
        limits.check_tags(sentences[0].source, len(tagset))
        return tagset

    def __len__(self) -> int:
        return len(self._roles) if self.scheme.has_spans else len(self.labels)

    def encode(self, tags: Sequence[str]) -> list[int]:
        """The numbers of a sentence's tags. An illegal sequence is repaired on the way."""
        if not self.scheme.has_spans:
            return [self._label_numbers[tag] for tag in tags]
        numbers = [len(self) - 1] * len(tags)
        for label, start, end in self.scheme.spans(tags):
            first = len(SPAN_ROLES) * self._label_numbers[label]
            begin, inside, last, single = range(first, first + len(SPAN_ROLES))
            between = [inside] * (end - start - 2)
            numbers[start:end] = [single] if end - start == 1 else [begin, *between, last]
        return numbers

    def require_like(self, other: "TagSet", subject: str) -> None:
        """Spans and plain labels do not mix. `other` is that of data.train."""
        if self.scheme.has_spans != other.scheme.has_spans:
            kinds = ("spans", "plain labels")[:: 1 if self.scheme.has_spans else -1]
            raise TaggerError(f"{subject} tags {kinds[0]}, but data.train has {kinds[1]}.")

    def numbers_of(self, other: "TagSet") -> Ints:
        """Where the tags of a smaller set stand in this one."""
        numbers = {name: number for number, name in enumerate(self.names)}
        return np.array([numbers[name] for name in other.names])

    def spans_in(self, numbers: Ints) -> tuple[Ints, Ints, Ints]:
        """The first row, last row and label of each span on legal paths. Other numbers are none."""
        labels, roles = np.divmod(numbers, len(SPAN_ROLES))
        is_span = (labels < len(self.labels)) & self.scheme.has_spans
        first, last = (
            (is_span & np.isin(roles, [SPAN_ROLES.index(role) for role in edge])).nonzero()[0]
            for edge in ("BS", "ES")
        )
        return first, last, labels[first]

    @property
    def names(self) -> list[str]:
        """Of the tags inside the model."""
        return self.spellings(Scheme("iobes") if self.scheme.has_spans else self.scheme)

    def spellings(self, scheme: Scheme, touches: bool = False) -> list[str]:
        """Each tag as a scheme spells it. `touches`: directly after a span with its label."""
        if not scheme.has_spans:
            return list(self.labels)
        return [
            scheme.outside if role == "O" else scheme.tag(role, label, touches)
            for role, label in self._roles
        ]

    def allowed(self) -> tuple[Bools, Bools, Bools]:
        """The legal transitions (from, to), first tags and last tags."""
        size = len(self)
        if not self.scheme.has_spans:
            return np.ones((size, size), bool), np.ones(size, bool), np.ones(size, bool)
        roles = np.array([role for role, _ in self._roles])
        labels = np.arange(size) // len(SPAN_ROLES)
        stays_open, continues = np.isin(roles, ["B", "I"]), np.isin(roles, ["I", "E"])
        same_label = labels[:, None] == labels
        after_close = ~continues
        if self.scheme.name == "io":  # it cannot show where one span ends and its like begins
            after_close = after_close & ~(same_label & (roles != "O"))
        pairs = np.where(stays_open[:, None], continues & same_label, after_close)
        return pairs, ~continues, ~stays_open

    @cached_property
    def _roles(self) -> list[tuple[str, str]]:
        spans = [(role, label) for label in self.labels for role in SPAN_ROLES]
        return [*spans, ("O", "")] if self.has_outside else spans

    @cached_property
    def _label_numbers(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}


def labels_in(tags: Iterable[str], scheme: Scheme) -> set[str]:
    known = set(tags) - {UNKNOWN}
    if not scheme.has_spans:
        return known
    return {tag if scheme.name == "io" else label_of(tag) for tag in known - OUTSIDE}
