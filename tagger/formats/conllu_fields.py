"""Where a tag lives in a CoNLL-U row: in one of its ten fields, or under a key in MISC."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from urllib.parse import unquote

from tagger.formats.request import Landmark

NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
MISC = NAMES.index("misc")
EMPTY = "_"

UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_FEATURE = r"[A-Z][\w\[\]]*=[A-Z0-9][\w,]*"
FEATURES = re.compile(rf"{_FEATURE}(?:\|{_FEATURE})*")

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
        fields = (cls(name) for name in ("upos", "feats", "xpos"))
        return next((f for f in fields if all(map(f.admits, landmark.labels))), cls("Tag"))

    def admits(self, tag: str) -> bool:
        """Whether the specification lets this field have that value."""
        if tag == EMPTY or self.name not in NAMES or self.name in ("form", "lemma"):
            return True
        if self.name == "upos":
            return tag in UNIVERSAL_TAGS
        if self.name == "feats":
            return FEATURES.fullmatch(tag) is not None
        return not any(map(str.isspace, tag))

    @property
    def key(self) -> str:
        return self.name if self.name in NAMES else _IN_MISC + self.name

    @cached_property
    def gold(self) -> "Field":
        """Where the gold tag moves when a prediction takes its place."""
        return Field(f"Gold{self._in_keys}", self.absent)

    def extra(self, name: str) -> "Field":
        """Where a figure about the prediction stands, as in `ConfidenceUPOS`."""
        return Field(name.title().replace("_", "") + self._in_keys)

    @property
    def _in_keys(self) -> str:
        return self.name.upper() if self.name in NAMES else self.name

    def read(self, rows: list[list[str]]) -> list[str]:
        if self.name in NAMES:
            index = NAMES.index(self.name)
            return [row[index] for row in rows]
        return list(
            map(_value, [row[MISC] for row in rows], repeat(self.name), repeat(self.absent))
        )

    def write(self, rows: list[list[str]], values: list[str]) -> None:
        if self.name in NAMES:
            index, cells = NAMES.index(self.name), values
        else:
            index = MISC
            cells = list(map(_with_entry, [row[MISC] for row in rows], repeat(self.name), values))
        for row, cell in zip(rows, cells, strict=True):
            row[index] = cell


# A file has few distinct MISC cells, so each is taken apart once.
@lru_cache(maxsize=4096)
def _value(misc: str, key: str, absent: str) -> str:
    value = entries(misc).get(key)
    return _unescape(value) if value else absent


@lru_cache(maxsize=4096)
def _with_entry(misc: str, key: str, value: str) -> str:
    kept = [e for e in misc.split("|") if not e.startswith(f"{key}=")] if misc != EMPTY else []
    return "|".join(kept if value == EMPTY else [*kept, f"{key}={_escape(value)}"]) or EMPTY


def entries(misc: str) -> dict[str, str]:
    if misc == EMPTY:
        return {}
    return {key: value for key, _, value in (entry.partition("=") for entry in misc.split("|"))}


def _escape(value: str) -> str:
    return value.replace("%", "%25").replace("|", "%7C").replace("=", "%3D")


def _unescape(value: str) -> str:
    return _ESCAPED.sub(lambda match: unquote(match[0]), value)
