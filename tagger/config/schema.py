"""Every key of a config, with its type and default. YAML's scalars arrive here as text."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tagger.reading import Format, ReadOptions, class_names, column_key, encoding_name
from tagger.schemes import SchemeName, scheme_name


def _text(convert: Any) -> BeforeValidator:
    return BeforeValidator(lambda value: convert(value) if isinstance(value, str) else value)


Files = Annotated[tuple[Path, ...], _text(lambda path: (path,))]
Column = Annotated[int | str, _text(column_key)]
Share = Annotated[float, Field(ge=0, lt=1)]
Width = Annotated[int, Field(ge=1, le=2048)]
Count = Annotated[int, Field(ge=1, le=10**6)]
_LOWER_CASE = _text(str.lower)


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataConfig(_Section):
    train: Annotated[Files, Field(min_length=1)]
    dev: Files = ()
    test: Files = ()
    format: Annotated[Format, _LOWER_CASE] | None = None
    scheme: Annotated[SchemeName, _text(scheme_name)] | None = None
    token_column: Column | None = None
    tag_column: Column | None = None
    encoding: Annotated[str, AfterValidator(encoding_name)] | None = None
    labels: (
        Annotated[
            tuple[str, ...], _text(lambda names: names.split(",")), AfterValidator(class_names)
        ]
        | None
    ) = None

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(exclude={"train", "dev", "test"}))


class ModelConfig(_Section):
    type: Annotated[Literal["neural"], _LOWER_CASE] = "neural"
    encoder: Annotated[Literal["bilstm", "none"], _LOWER_CASE] = "bilstm"
    head: Annotated[Literal["crf", "softmax"], _LOWER_CASE] = "crf"
    word_size: Width = 64
    character_filters: Width = 64
    units: Width = 80


class TrainConfig(_Section):
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    epochs: Count | None = None
    patience: Count | None = None
    lr: Annotated[float, Field(gt=0)] = 4e-3
    batch_tokens: Count | None = None
    dropout: Share | None = None


class Config(_Section):
    data: DataConfig
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    output: Path | None = None


SECTIONS: dict[str, type[_Section]] = {
    "data": DataConfig,
    "model": ModelConfig,
    "train": TrainConfig,
}


def known_keys() -> list[str]:
    keys = [f"{name}.{key}" for name, section in SECTIONS.items() for key in section.model_fields]
    return [*keys, "output"]
