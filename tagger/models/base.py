"""What every type of model offers, and what is known about it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Protocol

from tagger.chain import Chain
from tagger.errors import Notify
from tagger.formats import Landmark, Request, Want
from tagger.reading import ColumnKey, ReadOptions
from tagger.schemes import Scheme, scheme_name
from tagger.splitting import Splitter
from tagger.tagset import TagSet


class Model(Protocol):
    def chain(self, sentences: Sequence[Sequence[str]]) -> Chain:
        """The scores of all paths, with illegal ones forbidden. Several threads may call it."""


@dataclass(frozen=True)
class Card:
    """How a model's training data was tagged and cut."""

    type: str
    tagset: TagSet
    splitter: Splitter
    tag_column: ColumnKey | None = None
    class_names: tuple[str, ...] | None = None

    @property
    def landmark(self) -> Landmark:
        return Landmark(self.tagset.labels, self.tagset.scheme.has_spans, self.tag_column)

    def request(self, want: Want, options: ReadOptions, notify: Notify) -> Request:
        """How to read a file for this model."""
        options = replace(options, labels=options.labels or self.class_names)
        return Request(want, options, self.landmark, self.splitter, notify=notify)

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        fields["splitter"]["lexicon"] = sorted(self.splitter.lexicon)
        return fields

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Card":
        tags, splitter, names = fields["tagset"], fields["splitter"], fields["class_names"]
        scheme = Scheme(**tags["scheme"] | {"name": scheme_name(tags["scheme"]["name"])})
        return cls(
            fields["type"],
            TagSet(scheme, tuple(tags["labels"]), tags["has_outside"]),
            Splitter(**splitter | {"lexicon": frozenset(splitter["lexicon"])}),
            fields["tag_column"],
            names and tuple(names),
        )
