"""A chain's states, each of which prints as exactly one tag.

They are the model's own tags, except in IOB1. There the tag that opens a span is `B-` only after a
span with the same label, so each opening tag gets a twin that is used in just that place. The paths
stay the same, one for one, and every question about a printed tag is then one about states.
"""

import numpy as np

from tagger.arrays import Bools, Floats, Ints
from tagger.chain import Chain, Constraints, Counts, Transitions
from tagger.compiled import kernel
from tagger.schemes import SPAN_ROLES, Scheme
from tagger.tagset import TagSet


class States:
    """Shapes: K tags, M states (the tags, then the twins), N rows."""

    def __init__(self, tagset: TagSet, scheme: Scheme, like: Scheme | None = None) -> None:
        """`like`: another scheme, whose states are to be numbered alike."""
        apart, touching = tagset.spellings(scheme), tagset.spellings(scheme, touches=True)
        size = self._size = len(apart)
        is_iob1 = "iob1" in (scheme.name, like and like.name)
        twinned = tagset.spans_in(np.arange(size))[0].tolist() if is_iob1 else []
        self.has_twins = bool(twinned)
        self.tags: Ints = np.array([*range(size), *twinned])  # (M,) the tag behind each state
        self.twins: Ints = np.arange(size)  # (K,) a tag without one stands for itself
        self.twins[twinned] = np.arange(size, len(self.tags))
        self.names = np.array([*apart, *(touching[tag] for tag in twinned)], object)
        self.printed = list(dict.fromkeys(self.names))  # the distinct names
        numbers = {name: number for number, name in enumerate(self.printed)}
        self.print_numbers: Ints = np.array([numbers[name] for name in self.names])  # (M,)

    def chain(self, chain: Chain) -> Chain:
        """A chain over tags, as one over states."""
        if not self.has_twins:
            return chain
        tags, (pairs, start, end) = self.tags, chain.transitions
        labels, is_twin = tags // len(SPAN_ROLES), np.arange(len(tags)) >= self._size
        is_in_place = (labels[:, None] == labels) == is_twin
        allowed = Constraints(is_in_place | (self.twins[tags] == tags), ~is_twin, tags >= 0)
        transitions = Transitions(pairs[tags][:, tags], start[tags], end[tags]).within(allowed)
        return Chain(chain.emissions.take(tags, axis=1), chain.offsets, transitions)

    def counts(self, counts: Counts) -> Counts:
        """Counts over states, as counts over tags."""
        if not self.has_twins:
            return counts
        fold = np.eye(self._size)[self.tags]
        emissions, pairs, start, end = (part @ fold for part in counts)
        return Counts(emissions, fold.T @ pairs, start, end)

    def path(self, tags: Ints, offsets: Ints) -> Ints:
        """A legal path of tags, as one of states."""
        return _with_twins(tags, offsets, self.twins, len(SPAN_ROLES)) if self.has_twins else tags

    def spell(self, path: Ints) -> list[str]:
        return self.names.take(path).tolist()  # type: ignore[no-any-return]

    def printing_as(self, numbers: Ints) -> Bools:
        """(N, M) the states that print as these numbers of `printed`."""
        return numbers[:, None] == self.print_numbers  # type: ignore[no-any-return]

    def printed_marginals(self, marginals: Floats) -> Floats:
        """(N, printed) from the (N, M) marginals of the states."""
        if len(self.printed) == len(self.tags):
            return marginals
        return marginals @ np.eye(len(self.printed))[self.print_numbers]


@kernel
def _with_twins(tags: Ints, offsets: Ints, twins: Ints, roles: int) -> Ints:
    path = tags.copy()
    for s in range(len(offsets) - 1):
        for t in range(offsets[s] + 1, offsets[s + 1]):
            if tags[t] // roles == tags[t - 1] // roles:
                path[t] = twins[tags[t]]
    return path
