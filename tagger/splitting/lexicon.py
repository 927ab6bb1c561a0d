"""Cut scripts written without spaces into known words."""

from collections.abc import Iterable, Iterator

from tagger.splitting.graphemes import (
    UNSPACED_LETTER,
    skeleton,
    visible_characters,
    without_zero_width,
)


def is_unspaced_word(token: str) -> bool:
    """Whether the token is two or more letters, all of scripts written without spaces."""
    if token.isascii():
        return False
    letters = skeleton(visible_characters(token))
    return len(letters) > 1 and not letters.strip(UNSPACED_LETTER)


class Lexicon:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = frozenset(filter(None, map(without_zero_width, words)))
        self._longest_by_initial = {word[0]: len(word) for word in sorted(self._words, key=len)}

    def cut(self, characters: list[str]) -> Iterator[str]:
        """The longest known word at each place, or else one character."""
        visible = list(map(without_zero_width, characters))
        start = 0
        while start < len(characters):
            longest = self._longest_by_initial.get(visible[start][0], 1)
            end = min(start + longest, len(characters))
            while end > start + 1 and "".join(visible[start:end]) not in self._words:
                end -= 1
            yield "".join(characters[start:end])
            start = end
