"""Find tokens in the text that they were cut from."""

from collections.abc import Sequence


def token_starts(text: str, tokens: Sequence[str]) -> list[int]:
    """The character offset of each token; ValueError if the text does not hold them in order."""
    starts = []
    position = 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0:
            raise ValueError(f"token {token[:40]!r} is not in the text after offset {position}")
        starts.append(start)
        position = start + len(token)
    return starts
