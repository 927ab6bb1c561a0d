"""What every type of model offers, and what is known about it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Protocol, runtime_checkable

from numpy.typing import NDArray

from tagger.chain import Chain, Transitions
from tagger.errors import Notify
from tagger.formats import Landmark, Request, Want
from tagger.reading import ColumnKey, ReadOptions
from tagger.schemes import Scheme, scheme_name
from tagger.sentence import Sentence
from tagger.splitting import Splitter
from tagger.tagset import TagSet
from tagger.vectors.rows import VectorFile


class Model(Protocol):
    transitions: Transitions  # with the illegal ones forbidden

    def chain(self, sentences: Sequence[Sentence]) -> Chain:
        """The scores of all paths, with illegal ones forbidden. Several threads may call it."""

    def describe(self, top: int) -> dict[str, Any]:
        """Its size and what it learned, as JSON. Lists hold the `top` items for each tag."""


@runtime_checkable
class Threaded(Protocol):
    """A model that spreads each call over the cores itself."""

    threads: int


class Parts(NamedTuple):
    """What is saved of a model."""

    vocabulary: dict[str, Any]  # JSON
    weights: Mapping[str, NDArray[Any]]
    word_graph: bytes | None = None  # ONNX
    vectors: VectorFile | None = None


@dataclass(frozen=True)
class Card:
    """How a model's training data was tagged and cut."""

    type: str  # the config's `kind`
    tagset: TagSet
    splitter: Splitter
    tag_column: ColumnKey | None = None
    class_names: tuple[str, ...] | None = None
    evidence: tuple[Landmark, ...] = ()  # the other columns that it reads
    is_induced: bool = False  # its tags are states that it found itself
    temperature: float = 1.0  # divides the scores where confidence is reported
    unknown_tag: str | None = None  # as the config names it
    context: int = 0  # the earlier sentences that it reads

    @property
    def landmark(self) -> Landmark:
        return Landmark(self.tagset.labels, self.tagset.scheme.has_spans, self.tag_column)

    def request(self, want: Want, options: ReadOptions, notify: Notify) -> Request:
        """How to read a file for this model."""
        options = replace(options, labels=options.labels or self.class_names)
        options = replace(options, unknown_tag=options.unknown_tag or self.unknown_tag)
        landmark = None if self.is_induced and want.needs_tags else self.landmark
        return Request(
            want,
            options,
            landmark,
            self.splitter,
            notify=notify,
            evidence=self.evidence,
            context=self.context,
        )

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        fields["splitter"]["lexicon"] = sorted(self.splitter.lexicon)
        return fields

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Card":
        tags, splitter, names = fields["tagset"], fields["splitter"], fields["class_names"]
        scheme = Scheme(**tags["scheme"] | {"name": scheme_name(tags["scheme"]["name"])})
        evidence = (e | {"labels": tuple(e["labels"])} for e in fields.get("evidence", ()))
        if not 0 < (temperature := fields.get("temperature", 1.0)) < float("inf"):
            raise ValueError("the temperature must be above 0")
        return cls(
            fields["type"],
            TagSet(scheme, tuple(tags["labels"]), tags["has_outside"]),
            Splitter(**splitter | {"lexicon": frozenset(splitter["lexicon"])}),
            fields["tag_column"],
            names and tuple(names),
            tuple(Landmark(**landmark) for landmark in evidence),
            fields.get("is_induced", False),
            temperature,
            fields.get("unknown_tag"),
            fields.get("context", 0),
        )
