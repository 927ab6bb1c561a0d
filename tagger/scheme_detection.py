"""Tell which scheme some tags follow, and where they break it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from tagger.errors import TaggerError, counted, nearest, quote, some
from tagger.reading import setting
from tagger.schemes import (
    OUTSIDE,
    PREFIXES,
    UNKNOWN,
    UNKNOWN_MARK,
    Scheme,
    SchemeName,
    is_typed,
    open_edges,
    parts,
    prefixes_of,
    with_contact,
)
from tagger.sentence import Sentence

# Span tags in a spelling that no scheme has: PER-B, B:PER, B–PER.
_MISSPELT = re.compile(r"(?P<label>.+)[-_:./][BI]|[BI]\W+(?P<after>\w.*)")
_PLAIN = "If these are plain labels, say so with --from-scheme none (data.scheme in a config)."


class Fault(NamedTuple):
    where: str
    message: str


def detect_scheme(sentences: Sequence[Sentence], declared: SchemeName | None = None) -> Scheme:
    """The declared scheme, or the one with the fewest violations. Foreign tags are an error."""
    scheme = likeliest_scheme(sentences, declared)
    check_tags(sentences, scheme)
    return scheme


def likeliest_scheme(sentences: Sequence[Sentence], declared: SchemeName | None = None) -> Scheme:
    counts = Counter(chain.from_iterable(s.tags or () for s in sentences))
    del counts[UNKNOWN]
    name = declared or _family(counts)
    if name not in PREFIXES:
        return Scheme(name, lower_case=name == "io" and counts["o"] > counts["O"])
    foreign = {tag for tag in counts if not Scheme(name).accepts(tag)}
    return Scheme(declared or _fewest_violations(sentences, foreign), *_spelling(counts))


def mark_unknown(
    sentences: Sequence[Sentence], marker: str | None, declared: SchemeName | None = None
) -> int:
    """Put `UNKNOWN` for the marker, and count it. Only among span tags is there one by default."""
    counts = Counter(chain.from_iterable(s.tags or () for s in sentences))
    found = counts.pop(marker or UNKNOWN_MARK, 0)
    if not found or (not marker and (declared or _family(counts)) == "none"):
        if found and not declared and _tags_words(sentences):
            raise TaggerError(
                f'{sentences[0].source}: "{UNKNOWN_MARK}" could be a label, or mark unknown tags. '
                f"Say the latter with {setting('unknown_tag')}. {_PLAIN}"
            )
        return 0
    for sentence in sentences:
        if sentence.tags:
            sentence.tags = [UNKNOWN if t == (marker or UNKNOWN_MARK) else t for t in sentence.tags]
    return found


def _tags_words(sentences: Sequence[Sentence]) -> bool:
    """Whether "?" tags any word. As a label, it is that of question marks."""
    return any(
        tag == UNKNOWN_MARK and any(map(str.isalnum, token))
        for sentence in sentences
        for token, tag in zip(sentence.tokens, sentence.tags or (), strict=False)
    )


def check_tags(sentences: Sequence[Sentence], scheme: Scheme) -> None:
    for where, message in foreign_tags(sentences, scheme):
        raise TaggerError(f"{where}: {message}")


def foreign_tags(sentences: Sequence[Sentence], scheme: Scheme) -> Iterator[Fault]:
    """The tags that are not of the scheme's kind at all."""
    distinct = set(chain.from_iterable(s.tags or () for s in sentences))
    foreign = {tag for tag in distinct if not scheme.accepts(tag)}
    foreign |= {tag for tag in distinct if tag != _trimmed(tag)}
    if scheme.name in PREFIXES and any(map(is_typed, distinct)):
        foreign |= {tag for tag in distinct if parts(tag) and not is_typed(tag)}
    if scheme.name == "io" and not all(t.isdecimal() for t in distinct - OUTSIDE - {UNKNOWN}):
        foreign |= distinct & {"0"}
    kind = f"{'a' if scheme.name[0] == 'b' else 'an'} {scheme.name.upper()}"
    kind = kind if scheme.has_spans else "a usable"
    for sentence in sentences if foreign else ():
        for index, tag in enumerate(sentence.tags or ()):
            if tag in foreign:
                advice = _advice(tag, scheme, distinct - foreign)
                if sentence is sentences[0] and index == 0 and tag.isalpha():
                    advice += ' If this row is a header, call its columns "token" and "tag".'
                yield Fault(sentence.where(index), f"{quote(tag)} is not {kind} tag. {advice}")


def _advice(tag: str, scheme: Scheme, known: set[str]) -> str:
    if tag != _trimmed(tag):
        return "Remove the space or invisible character at its edge."
    if tag == UNKNOWN_MARK:
        return "It marks an unknown tag, which this command cannot take."
    if tag == "0":
        return 'Did you mean "O" (the letter)?'
    if scheme.name == "io":
        return "The other tags have no prefix. Give one to all or to none."
    if match := _MISSPELT.fullmatch(tag):
        right = f"{tag[-1]}-{match['label']}" if match["label"] else f"{tag[0]}-{match['after']}"
        return f"Write it as {quote(right)}. {_PLAIN}"
    if guess := nearest(tag, sorted(known), cutoff=0.6):
        return f"Did you mean {quote(guess)}?"
    return f'A tag is "O", or a prefix and a label, such as "B-PER". {_PLAIN}'


def _trimmed(tag: str) -> str:
    return tag.strip().strip("\u200b\u200e\u200f\u2060\ufeff")


def illegal_sequences(sentences: Iterable[Sentence], scheme: Scheme) -> list[Fault]:
    faults = []
    for sentence in sentences if scheme.name in PREFIXES else ():
        tags = sentence.tags or []
        for _, index in scheme.faults(tags):
            before = f"after {quote(tags[index - 1])}" if index else "at the start"
            after = f"before {quote(tags[index + 1])}" if index + 1 < len(tags) else "at the end"
            message = (
                f"{quote(tags[index])} {before} and {after} is not legal {scheme.name.upper()}"
            )
            faults.append(Fault(sentence.where(index), message))
    return faults


def describe_repairs(
    faults: Sequence[Fault], scheme: Scheme, outcome: str | None = None, count: int = 0
) -> str:
    """`count`: how many there were, if `faults` holds only the first."""
    count = count or len(faults)
    what = counted(count, f"illegal {scheme.name.upper()} sequence")
    places = some([fault.where for fault in faults], total=count)
    return f"{what} in the gold tags, {outcome or 'repaired as conlleval does'}: {places}"


def _family(counts: Counter[str]) -> SchemeName:
    """`iob2` stands for all the schemes with prefixes. Near misses count, to be refused later."""
    total = counts.total()
    inside = {tag: n for tag, n in counts.items() if tag not in OUTSIDE}
    typed = [t for t in inside if is_typed(t) or _MISSPELT.fullmatch(t)]
    bare = {tag.upper() for tag in inside if len(tag) == 1 and parts(tag)}
    bare_tokens = sum(n for tag, n in inside.items() if tag.upper() in bare)
    outside = total - sum(inside.values())
    zeros = inside.pop("0", 0)
    tagged = sum(inside.values())
    if typed and (2 * len(typed) >= len(inside) or 2 * sum(inside[t] for t in typed) >= tagged):
        return "iob2"
    # Single letters are common as plain labels too: L for loaded, M for measure word.
    paired = any(set(pair) <= bare for pair in ("BI", "BE", "BL"))
    if (paired or (outside and bare in ({"B"}, {"I"}))) and bare_tokens >= 0.8 * tagged:
        return "iob2"
    if not inside and not zeros:
        return "iob2"
    has_words = not all(tag.lstrip("-").isdecimal() for tag in inside)
    return "io" if 2 * (outside + zeros * has_words) > total else "none"


def _spelling(counts: Counter[str]) -> tuple[str, bool]:
    """The commonest separator, and whether prefixes are in lower case."""
    spellings: Counter[tuple[str, bool]] = Counter()
    for tag, count in counts.items():
        if found := parts(tag):
            spellings[found.separator or "-", tag[0].islower()] += count
    return max(spellings, key=spellings.__getitem__, default=("-", False))


def _fewest_violations(sentences: Sequence[Sentence], foreign: set[str]) -> SchemeName:
    shapes: Counter[tuple[str, bool, bool, bool]] = Counter()  # as `Scheme.could_spell` takes them
    reader = Scheme("iob2")
    for sentence in sentences:
        tags = sentence.tags or []
        if foreign.isdisjoint(tags):
            is_partial = UNKNOWN in tags
            for span, touches in with_contact(reader.spans(tags)):
                left, right = open_edges(span, tags) if is_partial else (False, False)
                shapes[prefixes_of(span, tags), touches, left, right] += 1

    def violations(name: SchemeName) -> int:
        return sum(n for shape, n in shapes.items() if not Scheme(name).could_spell(*shape))

    return min(PREFIXES, key=violations)
