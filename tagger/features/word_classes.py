"""The classes by which an HMM knows a word that it has never seen: its case and its ending."""

from collections.abc import Callable, Container, Sequence

from tagger.features.spelling import shapes

ANY_WORD = ""

_LONGEST_SUFFIX = 5


def lineages(words: Sequence[str], usual_tag: Callable[[str], int | None]) -> list[list[str]]:
    """For each word its classes, from the widest to the narrowest. Each narrows the one before.

    `usual_tag` gives the commonest tag of a known word, which says much about it in another case.
    """
    out = []
    for word, shape in zip(words, shapes(words), strict=True):
        lower = word.lower()
        tags = (usual_tag(other) for other in (lower, word.capitalize()) if other != word)
        kind = f"{shape}\t{next((tag for tag in tags if tag is not None), '')}"
        sizes = range(1, min(len(lower), _LONGEST_SUFFIX) + 1)
        out.append([ANY_WORD, f"{shape[:1]}*", kind, *(f"{kind}\t{lower[-n:]}" for n in sizes)])
    return out


def narrowest(lineage: list[str], known: Container[str]) -> str:
    return next(name for name in reversed(lineage) if name in known)
