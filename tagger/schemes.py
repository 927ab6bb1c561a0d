"""Tag schemes: how spans are spelt as tags, and how tags are read as spans."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from typing import Literal, NamedTuple, cast, get_args

SchemeName = Literal["iob1", "iob2", "iobes", "bilou", "bmes", "io", "none"]
ALIASES: dict[str, SchemeName] = {"bio": "iob2", "bioes": "iobes"}

# A token's role is the Beginning, Inside or End of a span, a Single-token span, or Outside.
SPAN_ROLES = "BIES"

# The prefix of each of those four roles. On a tie in detection, the first scheme wins.
PREFIXES: dict[SchemeName, str] = {
    "iob2": "BIIB",
    "iob1": "IIII",
    "iobes": "BIES",
    "bilou": "BILU",
    "bmes": "BMES",
}
_ROLE_OF_PREFIX = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_PREFIXED = re.compile(r"([BIMELSU])(?:([-_])(.+))?", re.IGNORECASE | re.ASCII | re.DOTALL)
# Other ways to write spans, which would pass for plain labels.
_FOREIGN_NOTATIONS = {
    "a bracket tag, as in OntoNotes": re.compile(r"(?:\([\w$-]+)+\*\)*|\*\)+|\([A-Z_]{2,}\)"),
    "a numbered span, as in WebAnno": re.compile(r"[^\s\[\]]+\[\d+\](?:\|.+)?"),
    "a numbered span, as in PARSEME": re.compile(r"\d+:[A-Z]{3}[\w.]*(?:;.+)?"),
    "the tags of nested spans": re.compile(r"[BIESLU]-[^|]+(?:\|[BIESLU]-[^|]+)+"),
}
OUTSIDE = frozenset("Oo")
UNKNOWN = "\0"  # stands for a tag that is not known, whatever marks it in a file
UNKNOWN_MARK = "?"  # among span tags, by default
_NO_SPAN = OUTSIDE | {UNKNOWN}
_new = tuple.__new__  # makes a named tuple without a Python call


class Span(NamedTuple):
    label: str  # empty where the tags are bare prefixes
    start: int
    end: int  # exclusive


class Parts(NamedTuple):
    prefix: str  # in upper case
    separator: str
    label: str


@lru_cache(maxsize=16384)
def parts(tag: str) -> Parts | None:
    """`b-PER` as `B`, `-` and `PER`. None for a tag that has no prefix."""
    match = _PREFIXED.fullmatch(tag)
    return Parts(match[1].upper(), match[2] or "", match[3] or "") if match else None


def is_typed(tag: str) -> bool:
    """Whether the tag has both a prefix and a label."""
    found = parts(tag)
    return found is not None and bool(found.label)


def label_of(tag: str) -> str:
    """`PER` for `B-PER` and for `PER`; nothing for a bare prefix."""
    found = parts(tag)
    return found.label if found else tag


def foreign_notation(tag: str) -> str | None:
    """What the tag is, if it writes a span in a way that no scheme does."""
    return next((name for name, form in _FOREIGN_NOTATIONS.items() if form.fullmatch(tag)), None)


def scheme_name(text: str) -> SchemeName:
    """The scheme that a user means by this name."""
    name = ALIASES.get(text.lower(), text.lower())
    if name not in get_args(SchemeName):
        raise ValueError(f"the schemes are {', '.join(get_args(SchemeName))}")
    return cast(SchemeName, name)


@dataclass(frozen=True)
class Scheme:
    name: SchemeName
    separator: str = "-"
    lower_case: bool = False  # of the prefixes

    @property
    def has_spans(self) -> bool:
        return self.name != "none"

    @property
    def outside(self) -> str:
        return "o" if self.lower_case else "O"

    def tag(self, role: str, label: str, touches: bool = False) -> str:
        """Spell one token. `touches`: its span directly follows another with the same label."""
        if self.name == "io":
            return label
        prefix = PREFIXES[self.name][SPAN_ROLES.index(role)]
        if self.name == "iob1" and touches and role in "BS":
            prefix = "B"
        prefix = prefix.lower() if self.lower_case else prefix
        return f"{prefix}{self.separator}{label}" if label else prefix

    def span_tags(self, label: str, length: int, touches: bool) -> list[str]:
        begin, inside, end, single = _spelt(self, label, touches)
        return [single] if length == 1 else [begin, *[inside] * (length - 2), end]

    def tags(self, spans: Iterable[Span], length: int) -> list[str]:
        """The tags of a sentence with these spans, which are in order and do not overlap."""
        tags = [self.outside] * length
        for (label, start, end), touches in with_contact(spans):
            tags[start:end] = self.span_tags(label, end - start, touches)
        return tags

    def spans(self, tags: Sequence[str]) -> list[Span]:
        """Read spans as conlleval does: a tag that cannot go on with a span opens a new one."""
        spans: list[Span] = []
        if not self.has_spans:
            return spans
        read = _read_bare if self.name == "io" else _read_prefixed
        open_until = -1  # where the last span can be continued, if anywhere
        for index in [index for index, tag in enumerate(tags) if tag not in _NO_SPAN]:
            continues, stays_open, label = read(tags[index])
            if continues and index == open_until and label == spans[-1][0]:
                spans[-1] = _new(Span, (label, spans[-1][1], index + 1))
            else:
                spans.append(_new(Span, (label, index, index + 1)))
            open_until = index + 1 if stays_open else -1
        return spans

    def rejoined(self, tags: list[str], ends: Sequence[int]) -> list[str]:
        """Sentences' tags as one sequence, in which IOB1 must mark a span that touches its like."""
        if self.name != "iob1":
            return tags
        spans = [
            Span(label, low + start, low + end)
            for low, high in pairwise([0, *ends])
            for label, start, end in self.spans(tags[low:high])
        ]
        return self.tags(spans, len(tags))

    def faults(self, tags: Sequence[str]) -> Iterator[tuple[Span, int]]:
        """Each span that is not spelt as this scheme spells it, with its first wrong token."""
        is_partial = UNKNOWN in tags
        for span, touches in with_contact(self.spans(tags)):
            if is_partial and any(edges := open_edges(span, tags)):
                if not self.could_spell(prefixes_of(span, tags), touches, *edges):
                    yield span, span.start
                continue
            right = self.span_tags(span.label, span.end - span.start, touches)
            if right == tags[span.start : span.end]:
                continue
            for index, tag in enumerate(right, span.start):
                if tags[index] != tag and self.standard(tags[index]) != self.standard(tag):
                    yield span, index
                    break

    def could_spell(self, prefixes: str, touches: bool, *open_edges: bool) -> bool:
        """Whether a span can have these prefixes. At an open edge it may go on, unseen."""
        left, right = open_edges
        return self.name == "io" or any(
            "".join(self.span_tags("", before + len(prefixes) + after, contact))
            .upper()[before:]
            .startswith(prefixes)
            for before, after, contact in product({0, left}, {0, right}, {touches, touches or left})
        )

    def standard(self, tag: str) -> str:
        """The tag in its usual spelling: `b_PER` is `B-PER`."""
        if self.has_spans and tag in OUTSIDE:
            return "O"
        if self.name in PREFIXES and (found := parts(tag)):
            return f"{found.prefix}-{found.label}" if found.label else found.prefix
        return tag

    def accepts(self, tag: str) -> bool:
        if self.name == "io":
            return not is_typed(tag)
        return not self.has_spans or tag in _NO_SPAN or parts(tag) is not None


@lru_cache(maxsize=4096)
def _spelt(scheme: Scheme, label: str, touches: bool) -> list[str]:
    return [scheme.tag(role, label, touches) for role in SPAN_ROLES]


@lru_cache(maxsize=16384)
def _read_prefixed(tag: str) -> tuple[bool, bool, str]:
    """Whether the tag can go on with a span, whether it leaves one open, and its label."""
    found = parts(tag)
    if found is None:
        raise ValueError(f"{tag!r} has no prefix")
    role = _ROLE_OF_PREFIX[found.prefix]
    return role in "IE", role in "BI", found.label


def _read_bare(tag: str) -> tuple[bool, bool, str]:
    return True, True, tag


def typed_spans(tags: Iterable[str]) -> list[Span]:
    """Of tags in any scheme with prefixes. All that lacks a prefix or a label is outside."""
    return Scheme("iob2").spans([tag if is_typed(tag) else "O" for tag in tags])


def prefixes_of(span: Span, tags: Sequence[str]) -> str:
    return "".join([tag[0] for tag in tags[span.start : span.end]]).upper()


def open_edges(span: Span, tags: Sequence[str]) -> tuple[bool, bool]:
    """Whether the tag before the span is unknown, and whether the one after it is."""
    return UNKNOWN in tags[max(span.start - 1, 0) : span.start], UNKNOWN in tags[
        span.end : span.end + 1
    ]


def with_contact(spans: Iterable[Span]) -> Iterator[tuple[Span, bool]]:
    """Each span, and whether it directly follows one with the same label."""
    before = None
    for span in spans:
        yield span, before is not None and (before.label, before.end) == (span.label, span.start)
        before = span
