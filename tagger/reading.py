"""What a user may say about how a file is read, by flag or in a config."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from tagger.schemes import SchemeName

Format = Literal["conll", "conllu", "jsonl", "csv", "text", "tokens"]
Target = Format | Literal["html"]  # what can be written
ColumnKey = int | str  # a number from 1, or a name
Offsets = Literal["characters", "utf16"]  # what the offsets of character spans count

UNTAGGED: tuple[Format, ...] = ("text", "tokens")  # the formats that hold no tags
HTML_SUFFIXES = (".html", ".htm")
_COLUMN_SUFFIXES = (".conll", ".tsv", ".iob", ".iob2", ".bio", ".bioes", ".iobes", ".bmes")
SUFFIXES: dict[str, Format] = {
    **dict.fromkeys(_COLUMN_SUFFIXES, "conll"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".tok", ".tokens"], "tokens"),
    ".conllu": "conllu",
    ".csv": "csv",
}

_FLAGS = {"format": "--from", "scheme": "--from-scheme"}


@dataclass(frozen=True)
class ReadOptions:
    format: Format | None = None
    scheme: SchemeName | None = None
    token_column: ColumnKey | None = None
    tag_column: ColumnKey | None = None
    predicted_column: ColumnKey | None = None
    encoding: str | None = None
    labels: tuple[str, ...] | None = None  # the names of class numbers
    unknown_tag: str | None = None  # marks a token whose tag is not known
    offsets: Offsets | None = None


def suffix_of(path: str) -> str:
    return PurePath(path.lower().removesuffix(".gz")).suffix


def column_key(text: str) -> ColumnKey:
    if not text.lstrip("-").isdecimal():
        return text
    if int(text) < 1:
        raise ValueError("columns count from 1")
    return int(text)


def encoding_name(text: str) -> str:
    try:
        "a".encode(text).decode(text)
    except (LookupError, ValueError):
        raise ValueError("not a text encoding; try utf-8, utf-16, latin-1 or cp1252") from None
    return text


def setting(name: str) -> str:
    """An option as a message names it."""
    return f"{_FLAGS.get(name, '--' + name.replace('_', '-'))} (data.{name} in a config)"


def class_names(names: Iterable[str]) -> tuple[str, ...]:
    stripped = tuple(name.strip() for name in names)
    if len(stripped) < 2 or not all(stripped) or len(set(stripped)) < len(stripped):
        raise ValueError("give two or more distinct names, in the order of their numbers")
    return stripped
