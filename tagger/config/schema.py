"""Every key of a config, with its type and default. YAML's scalars arrive here as text."""

from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tagger import limits
from tagger.reading import Format, Offsets, ReadOptions, class_names, column_key, encoding_name
from tagger.schemes import SchemeName, scheme_name
from tagger.sentence import MOST_CONTEXT
from tagger.templates import DEFAULT, parse_templates


def _text(convert: Any) -> BeforeValidator:
    return BeforeValidator(lambda value: convert(value) if isinstance(value, str) else value)


def _fraction(text: str) -> float:
    above, _, below = text.partition("/")
    try:
        return float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        raise ValueError("it should be a probability, such as 0.25 or 1/6") from None


def _templates(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not parse_templates(texts):
        raise ValueError("name at least one template")
    return texts


Files = Annotated[tuple[Path, ...], _text(lambda path: (path,))]
Column = Annotated[int | str, _text(column_key)]
Share = Annotated[float, Field(ge=0, lt=1)]
Width = Annotated[int, Field(ge=1, le=2048)]
Count = Annotated[int, Field(ge=1, le=10**6)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Penalty = Annotated[float, Field(ge=0, le=10**6)]
Probability = Annotated[float, _text(_fraction), Field(ge=0, le=1)]
Distribution = dict[str, Probability]
_LOWER_CASE = _text(str.lower)
# Such a key is in a run's fingerprint only if it is set, so adding one changes no run's.
_IF_SET = Field(exclude_if=lambda value: value is None)


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataConfig(_Section):
    train: Files = ()
    dev: Files = ()
    test: Files = ()
    dev_seed: Seed | None = None
    unlabelled: Files = ()
    unlabelled_format: Annotated[Format, _LOWER_CASE] | None = None
    dictionary: Files = ()
    format: Annotated[Format, _LOWER_CASE] | None = None
    scheme: Annotated[SchemeName, _text(scheme_name)] | None = None
    token_column: Column | None = None
    tag_column: Column | None = None
    offsets: Annotated[Annotated[Offsets, _LOWER_CASE] | None, _IF_SET] = None
    unknown_tag: Annotated[str, Field(min_length=1)] | None = None
    encoding: Annotated[str, AfterValidator(encoding_name)] | None = None
    labels: (
        Annotated[
            tuple[str, ...], _text(lambda names: names.split(",")), AfterValidator(class_names)
        ]
        | None
    ) = None

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(include={field.name for field in fields(ReadOptions)}))

    @property
    def unlabelled_options(self) -> ReadOptions:
        return ReadOptions(self.unlabelled_format, encoding=self.encoding)


class ModelConfig(_Section):
    type: Annotated[Literal["neural", "linear", "hmm"], _LOWER_CASE] = "neural"
    pretrained: Annotated[str | None, _IF_SET] = None
    encoder: Annotated[Literal["bilstm", "none", "transformer"], _LOWER_CASE] = Field(
        default_factory=lambda given: "transformer" if given.get("pretrained") else "bilstm"
    )
    head: Annotated[Literal["crf", "softmax"], _LOWER_CASE] = "crf"
    vectors: Annotated[tuple[str, ...], _text(lambda source: (source,))] = ()
    columns: Annotated[tuple[Column, ...], _text(lambda keys: keys.split(","))] = ()
    gazetteers: Files = ()
    context: Annotated[int, Field(ge=0, le=MOST_CONTEXT)] = 0
    word_size: Width = 64
    character_filters: Width = 64
    units: Width = Field(default_factory=lambda given: 128 if given.get("vectors") else 80)
    features: Annotated[
        tuple[str, ...], _text(lambda texts: texts.split(",")), AfterValidator(_templates)
    ] = (DEFAULT,)
    min_count: Count = 1
    weights: dict[str, dict[str, float]] | None = None
    end_scores: bool = True
    states: Annotated[int, Field(ge=2, le=limits.TAGS)] | None = None
    smoothing: Annotated[float, Field(ge=1e-9, le=10**6)] = 0.2
    start: Distribution | None = None
    transitions: dict[str, Distribution] | None = None
    emissions: dict[str, Distribution] | None = None
    end: Distribution | None = None

    @property
    def kind(self) -> str:
        """The type, with transformers apart: they have their own keys, trainer and files."""
        return (
            "transformer" if (self.type, self.encoder) == ("neural", "transformer") else self.type
        )


class TrainConfig(_Section):
    seed: Seed = 1
    init_from: Path | None = None
    teacher: Annotated[str | None, _IF_SET] = None
    epochs: Count | None = None
    patience: Count | None = None
    lr: Annotated[float, Field(gt=0)] | None = None
    batch_tokens: Count | None = None
    dropout: Share | None = None
    swap_mentions: Annotated[float, Field(ge=0, le=1)] | None = None
    frozen_layers: Annotated[Annotated[int, Field(ge=0, le=1000)] | None, _IF_SET] = None
    outside_bias: Annotated[Annotated[float, Field(ge=-100, le=100)] | None, _IF_SET] = None
    l1: Penalty = 0.05
    l2: Penalty = 0.1
    tolerance: Annotated[float, Field(ge=0)] = 1e-4
    restarts: Annotated[int, Field(ge=1, le=1000)] = 1


class Config(_Section):
    data: DataConfig
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    output: Path | None = None

    @property
    def dev_seed(self) -> int:
        return self.train.seed if self.data.dev_seed is None else self.data.dev_seed

    @property
    def files(self) -> list[Path]:
        """Those of its data, dictionaries, gazetteers and vectors."""
        listed = [path for key in FILE_LISTS for path in attrgetter(key)(self)]
        return [*listed, *map(Path, self.model.vectors)]


SECTIONS: dict[str, type[_Section]] = {
    "data": DataConfig,
    "model": ModelConfig,
    "train": TrainConfig,
}

FILE_LISTS = (
    "data.train",
    "data.dev",
    "data.test",
    "data.unlabelled",
    "data.dictionary",
    "model.gazetteers",
)
TABLES = ("model.weights", "model.start", "model.transitions", "model.emissions", "model.end")

# The keys that only some kinds of model read.
_OWN_KEYS = {
    "neural": "encoder head vectors columns gazetteers context word_size character_filters units "
    "patience lr batch_tokens dropout swap_mentions outside_bias teacher unlabelled "
    "unlabelled_format",
    "transformer": "encoder head pretrained context patience lr batch_tokens dropout "
    "frozen_layers outside_bias",
    "linear": "head features min_count weights end_scores l1 l2 tolerance",
    "hmm": "unlabelled unlabelled_format dictionary states smoothing start transitions emissions "
    "end patience tolerance restarts",
}


def applies(key: str, kind: str) -> bool:
    name = key.rpartition(".")[2]
    owners = [owner for owner, names in _OWN_KEYS.items() if name in names.split()]
    return not owners or kind in owners


def no_effect(key: str, model: ModelConfig) -> str:
    """For a key that does not apply."""
    is_of_type = model.type == "neural" and (applies(key, "neural") or applies(key, "transformer"))
    which = f"with encoder {model.encoder}" if is_of_type else f"of type {model.type}"
    return f"{key} has no effect on a model {which}"


def known_keys() -> list[str]:
    keys = [f"{name}.{key}" for name, section in SECTIONS.items() for key in section.model_fields]
    return [*keys, "output"]
