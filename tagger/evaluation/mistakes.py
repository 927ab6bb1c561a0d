"""Sort the differences between gold and predicted spans into kinds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tagger.schemes import Span

KINDS = ("missed", "spurious", "wrong_label", "wrong_boundary")


class Mistake(NamedTuple):
    kind: str
    gold: Span | None
    predicted: Span | None

    @property
    def extent(self) -> tuple[int, int]:
        spans = [span for span in (self.gold, self.predicted) if span]
        return min(span.start for span in spans), max(span.end for span in spans)


def mistakes(gold: Sequence[Span], predicted: Sequence[Span]) -> list[Mistake]:
    """In order. Each wrong span is in exactly one, so that the kinds add up to the totals."""
    right = set(gold).intersection(predicted)
    wanted, found = ([span for span in side if span not in right] for side in (gold, predicted))
    unpaired_gold, unpaired_found = set(wanted), set(found)
    out = []
    # Like labels are paired first, and then the larger overlaps.
    for _, _, one, other in sorted(_overlaps(wanted, found)):
        if one in unpaired_gold and other in unpaired_found:
            unpaired_gold.remove(one)
            unpaired_found.remove(other)
            out.append(
                Mistake("wrong_label" if one[1:] == other[1:] else "wrong_boundary", one, other)
            )
    out += [Mistake("missed", span, None) for span in unpaired_gold]
    out += [Mistake("spurious", None, span) for span in unpaired_found]
    return sorted(out, key=lambda mistake: (mistake.extent, mistake.kind))


def _overlaps(gold: list[Span], found: list[Span]) -> Iterator[tuple[bool, int, Span, Span]]:
    i = j = 0
    while i < len(gold) and j < len(found):
        one, other = gold[i], found[j]
        if (shared := min(one.end, other.end) - max(one.start, other.start)) > 0:
            yield one.label != other.label, -shared, one, other
        i, j = (i + 1, j) if one.end <= other.end else (i, j + 1)
