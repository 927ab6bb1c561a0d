"""What is known of a token beyond its spelling: other columns, gazetteers, and earlier sentences.

Each kind gives a string for each token, its *mark*, which the network embeds like a shape.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tagger.features.spelling import clean, fold, shapes
from tagger.sentence import Sentence
from tagger.splitting.graphemes import without_layout_marks

Gazetteer = Mapping[str, str]  # each entry's key, with its label or ""
Mention = tuple[str, str, str]  # the shapes around a word, the word before it, and the one after

_NO_MENTION = ("", "", "")


def entry_key(tokens: Sequence[str]) -> str:
    return " ".join(clean(token).lower() for token in tokens)


@dataclass(frozen=True)
class Marker:
    columns: int = 0
    gazetteers: Sequence[Gazetteer] = ()
    context: int = 0  # earlier sentences

    @cached_property
    def names(self) -> list[str]:
        names = [f"column {n + 1}" for n in range(self.columns)]
        names += [f"gazetteer {n + 1}" for n in range(len(self.gazetteers))]
        return names + ["earlier shapes", "earlier before", "earlier after"] * bool(self.context)

    def marks(self, sentences: Sequence[Sentence]) -> Iterator[list[Sequence[str]]]:
        """For each sentence, its tokens' marks under each name."""
        mentions: dict[int, dict[str, Mention]] = {}  # by the identity of an earlier sentence
        for sentence in sentences:
            marks: list[Sequence[str]] = list(sentence.evidence)
            if self.gazetteers:
                words = [clean(token).lower() for token in sentence.tokens]
                marks += [_matches(words, *pair) for pair in self._tries]
            if self.context:
                earlier = (sentence.context or ())[-self.context :]
                for tokens in earlier:
                    if id(tokens) not in mentions:
                        mentions[id(tokens)] = _mentions(tokens)
                marks += _recalled(sentence.tokens, [mentions[id(tokens)] for tokens in earlier])
            yield marks

    def to_json(self) -> dict[str, Any]:
        return {"columns": self.columns, "gazetteers": self.gazetteers, "context": self.context}

    @cached_property
    def _tries(self) -> list[tuple[Gazetteer, set[str]]]:
        """Each gazetteer, with the beginnings of its entries."""
        return [
            (entries, {key[:i] for key in entries for i, c in enumerate(key) if c == " "})
            for entries in self.gazetteers
        ]


def _matches(words: list[str], entries: Gazetteer, beginnings: set[str]) -> list[str]:
    """IOBES tags for the longest entries, from left to right."""
    marks, start = [""] * len(words), 0
    while start < len(words):
        key, end, found = words[start], start + 1, None
        while True:
            found = (end, entries[key]) if key in entries else found
            if key not in beginnings or end == len(words):
                break
            key, end = f"{key} {words[end]}", end + 1
        if found:
            roles = "S" if found[0] == start + 1 else "B".ljust(found[0] - start - 1, "I") + "E"
            marks[start : found[0]] = [f"{role} {found[1]}" for role in roles]
        start = found[0] if found else start + 1
    return marks


def _mentions(tokens: Sequence[str]) -> dict[str, Mention]:
    """How each word stood here, the first time."""
    cleaned = list(map(clean, tokens))
    words, looks = (["", *view(cleaned), ""] for view in (fold, shapes))
    return {
        cleaned[i - 1].lower(): (" ".join(looks[i - 1 : i + 2]), words[i - 1], words[i + 1])
        for i in range(len(tokens), 0, -1)
    }


def _recalled(tokens: list[str], earlier: list[dict[str, Mention]]) -> list[Sequence[str]]:
    """The first earlier mention of each word that may be a name: that is the one said in full."""
    found = [_NO_MENTION] * len(tokens)
    for index, token in enumerate(tokens if earlier else ()):
        if without_layout_marks(token)[:1].isalpha() and not token.islower():
            word = clean(token).lower()
            found[index] = next((known[word] for known in earlier if word in known), _NO_MENTION)
    return [[mention[part] for mention in found] for part in range(len(_NO_MENTION))]
