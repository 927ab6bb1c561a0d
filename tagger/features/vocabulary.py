"""What a model knows of words, as numbers.

A *form* is all that a token's vector depends on: the token; where tokens are single characters,
also its two neighbours; and any marks. Vectors are computed once for each distinct form.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple, cast

import numpy as np

from tagger.arrays import Floats, Ints
from tagger.compiled import kernel
from tagger.features.marks import Marker
from tagger.features.spelling import clean, fold, shapes
from tagger.sentence import Sentence
from tagger.vectors import Pretrained

Form = str | tuple[str, ...]  # the token first

PADDING, UNKNOWN, BEGIN, END = range(4)  # the first character numbers
RESERVED_CHARACTERS = 4
_WORD_ENDS = 6  # characters seen at each end of a word


class Encoded(NamedTuple):
    lookups: Ints  # (forms, views): rows of the embedding table; row v is "unknown" in view v
    characters: Ints  # (forms, width)
    pretrained: Floats  # (forms, their width), which is 0 without vectors


class Vocabulary:
    def __init__(
        self,
        views: Mapping[str, Sequence[str]],
        characters: Sequence[str],
        bigrams: bool,
        pretrained: Pretrained | None = None,
        marker: Marker | None = None,
    ) -> None:
        """`views` lists the known values of each view of a form, such as its shape."""
        self.views = views
        self.characters = characters
        self.bigrams = bigrams
        self.pretrained = pretrained or Pretrained()
        self.marker = marker or Marker()
        self.size = len(views)
        self._rows = {}
        for name, values in views.items():
            self._rows[name] = dict(zip(values, range(self.size, 2**62), strict=False))
            self.size += len(values)
        codes = np.array([ord(character) for character in characters], np.int64)
        self._numbers = np.full(codes.max(initial=0) + 2, UNKNOWN)  # the last is for all beyond
        self._numbers[codes] = RESERVED_CHARACTERS + np.arange(len(codes))

    def extended(self, sentences: Sequence[Sentence]) -> "Vocabulary":
        """With all that it knows, and then what is new in these sentences."""
        counts = Counter(self.forms(sentences))
        tokens, views = self._views(list(counts))
        characters: Counter[str] = Counter()
        for token, count in zip(tokens, counts.values(), strict=True):
            characters.update(token * min(count, 2))
        # Characters that occur once teach the model what to do with an unknown one.
        known = dict.fromkeys([*self.characters, *(c for c, n in characters.items() if n > 1)])
        values = {n: list(dict.fromkeys([*self.views.get(n, ()), *v])) for n, v in views.items()}
        return Vocabulary(values, list(known), self.bigrams, self.pretrained, self.marker)

    def forms(self, sentences: Sequence[Sentence]) -> Iterable[Form]:
        """One for each token."""
        lists = (sentence.tokens for sentence in sentences)
        if not (self.bigrams or self.marker.names):
            return chain.from_iterable(lists)
        return chain.from_iterable(
            zip(s, *([["", *s], [*s[1:], ""]] if self.bigrams else ()), *marks, strict=False)
            for s, marks in zip(lists, self.marker.marks(sentences), strict=True)
        )

    def example(self) -> list[Form]:
        """Two forms, to try or trace a network with."""
        return list(self.forms([Sentence(["a", "b"], evidence=[["", ""]] * self.marker.columns)]))

    def rows_in(self, base: "Vocabulary") -> Ints:
        """For each row of the table, its row in the base's: its own, or that of "unknown"."""
        found = (
            map(base._rows[name].get, values, repeat(unknown))
            for unknown, (name, values) in enumerate(self.views.items())
        )
        return np.fromiter(chain(range(len(self.views)), *found), np.int64)

    def lookup_tables(self) -> dict[str, Any]:
        """The numbers that `encode` gives, as JSON."""
        views = [
            {"name": n, "unknown": u, "rows": r} for u, (n, r) in enumerate(self._rows.items())
        ]
        characters = {c: int(self._numbers[ord(c)]) for c in self.characters}
        return {"views": views, "characters": characters, "width": self.width}

    @property
    def width(self) -> int:
        """Of a form's characters, with the marks at both ends."""
        return 2 * (1 if self.bigrams else _WORD_ENDS) + 2

    def encode(self, forms: Sequence[Form]) -> Encoded:
        tokens, views = self._views(forms)
        lookups = np.empty((len(forms), len(views)), np.int64)
        for unknown, (name, values) in enumerate(views.items()):
            lookups[:, unknown] = list(map(self._rows[name].get, values, repeat(unknown)))
        return Encoded(lookups, self._encode_characters(tokens), self.pretrained.vectors(tokens))

    def to_json(self) -> dict[str, Any]:
        fields = {"views": self.views, "characters": self.characters, "bigrams": self.bigrams}
        return fields | {"marks": self.marker.to_json()} if self.marker.names else fields

    def _views(self, forms: Sequence[Form]) -> tuple[list[str], dict[str, Sequence[str]]]:
        """The clean tokens, and each view's value for each form."""
        is_plain = not (self.bigrams or self.marker.names)
        spelt, *rest = [cast(Sequence[str], forms)] if is_plain else zip(*forms, strict=True)
        tokens = list(map(clean, spelt))
        words = fold(tokens)
        views: dict[str, Sequence[str]] = {"word": words, "shape": shapes(tokens)}
        if self.bigrams:
            before, after = (fold(list(map(clean, rest.pop(0)))) for _ in range(2))
            views["left_bigram"] = list(map(" ".join, zip(before, words, strict=True)))
            views["right_bigram"] = list(map(" ".join, zip(words, after, strict=True)))
        return tokens, views | dict(zip(self.marker.names, rest, strict=True))

    def _encode_characters(self, tokens: list[str]) -> Ints:
        room = self.width - 2
        clipped = [t if len(t) <= room else t[: room // 2] + t[-room // 2 :] for t in tokens]
        lengths = np.fromiter(map(len, clipped), np.int64, len(clipped))
        codes = np.frombuffer("".join(clipped).encode("utf-32-le", "surrogatepass"), "<u4")
        return _framed(codes, lengths, self._numbers, self.width)


@kernel
def _framed(codes: Ints, lengths: Ints, numbers: Ints, width: int) -> Ints:
    """A row for each token: BEGIN, the numbers of its characters, END, and PADDING."""
    out = np.full((len(lengths), width), PADDING)
    position = 0
    for row in range(len(lengths)):
        out[row, 0], out[row, lengths[row] + 1] = BEGIN, END
        for column in range(1, lengths[row] + 1):
            out[row, column] = numbers[min(codes[position], len(numbers) - 1)]
            position += 1
    return out


def number_forms(forms: Iterable[Form]) -> tuple[list[Form], Ints]:
    """The distinct forms in order of appearance, and each token's index among them."""
    forms = list(forms)
    first_seen: dict[Form, int] = {}
    positions = np.fromiter(
        map(first_seen.setdefault, forms, range(len(forms))), np.int64, len(forms)
    )
    numbers = np.empty(len(forms), np.int64)
    numbers[np.fromiter(first_seen.values(), np.int64)] = np.arange(len(first_seen))
    return list(first_seen), numbers[positions]
