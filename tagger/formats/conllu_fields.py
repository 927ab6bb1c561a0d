"""Where a tag lives in a CoNLL-U row: in one of its ten fields, or under a key in MISC."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from tagger.formats.base import Landmark

NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
MISC = NAMES.index("misc")
EMPTY = "_"

_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_IN_MISC = "misc."
_ESCAPED = re.compile("%(?:25|7C|3D)")


@dataclass(frozen=True)
class Field:
    name: str  # one of NAMES, or a key in MISC
    absent: str = EMPTY  # what a missing key stands for

    @classmethod
    def suiting(cls, landmark: Landmark) -> "Field":
        """The place for tags with these labels."""
        if isinstance(landmark.key, str) and landmark.key in NAMES[2:MISC]:
            return cls(landmark.key)
        absent = "O" if landmark.has_spans else EMPTY
        if isinstance(landmark.key, str) and landmark.key.startswith(_IN_MISC):
            return cls(landmark.key.removeprefix(_IN_MISC), absent)
        if landmark.has_spans:
            return cls("NER", absent)
        if any("=" in label for label in landmark.labels):
            return cls("feats")
        return cls("upos" if _UNIVERSAL_TAGS.issuperset(landmark.labels) else "xpos")

    @property
    def key(self) -> str:
        return self.name if self.name in NAMES else _IN_MISC + self.name

    @property
    def gold(self) -> "Field":
        """Where the gold tag moves when a prediction takes its place."""
        return Field(f"Gold{self.name.upper() if self.name in NAMES else self.name}", self.absent)

    def read(self, rows: list[list[str]]) -> list[str]:
        if self.name in NAMES:
            index = NAMES.index(self.name)
            return [row[index] for row in rows]
        values = (entries(row[MISC]).get(self.name) for row in rows)
        return [_unescape(value) if value else self.absent for value in values]

    def write(self, rows: list[list[str]], values: list[str]) -> None:
        if self.name in NAMES:
            index = NAMES.index(self.name)
            for row, value in zip(rows, values, strict=True):
                row[index] = value
            return
        opener = f"{self.name}="
        escaped = {value: opener + _escape(value) for value in set(values)}
        for row, value in zip(rows, values, strict=True):
            if row[MISC] == EMPTY:
                row[MISC] = EMPTY if value == EMPTY else escaped[value]
            else:
                kept = [entry for entry in row[MISC].split("|") if not entry.startswith(opener)]
                row[MISC] = "|".join(kept if value == EMPTY else [*kept, escaped[value]]) or EMPTY


def entries(misc: str) -> dict[str, str]:
    if misc == EMPTY:
        return {}
    return {key: value for key, _, value in (entry.partition("=") for entry in misc.split("|"))}


def _escape(value: str) -> str:
    return value.replace("%", "%25").replace("|", "%7C").replace("=", "%3D")


def _unescape(value: str) -> str:
    return _ESCAPED.sub(lambda match: unquote(match[0]), value)
