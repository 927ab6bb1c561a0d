"""Cut sentences into a transformer's word pieces, and lay them out in windows.

A window is `[CLS] sentence [SEP] sentence [SEP] ...`. Each sentence in it sees itself and those
before it, so all sentences of a window are tagged in one pass, each with its context.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from tagger.arrays import Ints
from tagger.features.spelling import clean
from tagger.sentence import Sentence
from tagger.splitting.graphemes import without_layout_marks
from tagger.vectors.tables import open_tokenizer, spaced

WIDEST = 256  # pieces in a window; beyond that, attention costs more than the context gives
_MOST_PIECES = 16  # of a token, which is tagged at its first
_OVERLAP = 8  # where a sentence is cut, one part in so many at each edge is only context

Words = list[list[int]]  # the pieces of each token


@dataclass
class Window:
    pieces: list[int]
    ends: list[int] = field(default_factory=list)  # of each sentence, among the pieces
    tagged: list[int] = field(default_factory=list)  # the first pieces of the tokens to tag


class Passage(NamedTuple):
    """Whole sentences: those that share a window, or a long one in several."""

    sentences: int
    windows: list[Window]

    @property
    def pieces(self) -> int:
        return sum(len(window.pieces) for window in self.windows)


@dataclass(frozen=True)
class Cutter:
    tokenizer: str  # JSON
    unknown: int  # stands for a token that has no pieces
    width: int  # of a window
    context: int = 0  # the most earlier sentences in a window
    calms: bool = True  # a sentence in capitals is read in title case, save for acronyms

    def passages(self, sentences: Sequence[Sentence]) -> list[Passage]:
        """In order. What a sentence sees follows from its own context, not from its neighbours."""
        opening, closing = self._frame
        spelt = self._spell(sentences)
        passages: list[Passage] = []
        window, read = Window([]), None
        for sentence in sentences:
            earlier = self._earlier(sentence)
            unread = [sentence.tokens]
            if not earlier or earlier != read:
                window, unread = Window([]), [*earlier, sentence.tokens]
            for tokens in unread:
                words = spelt[id(tokens)]
                size = sum(map(len, words)) + len(closing)
                if not 0 < len(window.pieces) <= self.width - size:
                    window = Window(list(opening))
                starts = list(accumulate(map(len, words[:-1]), initial=len(window.pieces)))
                window.pieces += [*chain.from_iterable(words), *closing]
                window.ends.append(len(window.pieces))
            window.tagged += starts
            if len(window.pieces) > self.width:
                passages.append(Passage(1, list(self._overlapping(window))))
            elif len(window.tagged) > len(starts):
                passages[-1] = Passage(passages[-1].sentences + 1, [window])
            else:
                passages.append(Passage(1, [window]))
            read = [*earlier, sentence.tokens]
        return passages

    def known(self, words: Sequence[str]) -> Ints:
        """The indices of the words that the tokenizer can spell, at least in part."""
        return np.flatnonzero([set(own) != {self.unknown} for own in self._pieces(words)])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def _earlier(self, sentence: Sentence) -> list[list[str]]:
        """A document is read in runs of `context + 1` sentences. These open the sentence's run."""
        count = sentence.position % (self.context + 1)
        return [tokens for tokens in (sentence.context or ())[-count:] if count and tokens]

    def _spell(self, sentences: Sequence[Sentence]) -> dict[int, Words]:
        """By the identity of each list of tokens, in these sentences and before them."""
        lists = {id(t): t for s in sentences for t in (*self._earlier(s), s.tokens)}
        words = list(dict.fromkeys(chain.from_iterable(lists.values())))
        pieces = dict(zip(words, self._pieces(words), strict=True))
        spelt = {key: [pieces[token] for token in tokens] for key, tokens in lists.items()}
        for key, tokens in lists.items():
            if self.calms and "".join(tokens).isupper():
                titled = self._pieces([without_layout_marks(token).title() for token in tokens])
                spelt[key] = [
                    min(pair, key=_rarity) for pair in zip(titled, spelt[key], strict=True)
                ]
        return spelt

    def _pieces(self, words: Sequence[str]) -> Words:
        spelt = [spaced(clean(word)) for word in words]
        found = self._tokenizer.encode_batch_fast(spelt, add_special_tokens=False)
        return [own.ids[:_MOST_PIECES] or [self.unknown] for own in found]

    def _overlapping(self, whole: Window) -> Iterator[Window]:
        """One long sentence in windows. Each token is tagged once, away from the cuts."""
        opening, closing = self._frame
        body = whole.pieces[len(opening) : len(whole.pieces) - len(closing)]
        room = self.width - len(opening) - len(closing)
        margin = room // _OVERLAP
        windows: dict[int, Window] = {}
        for place in whole.tagged:
            stretch = max(0, place - len(opening) - margin) // (room - 2 * margin)
            low = min(stretch * (room - 2 * margin), len(body) - room)
            if low not in windows:
                windows[low] = Window([*opening, *body[low : low + room], *closing], [self.width])
            windows[low].tagged.append(place - low)
        yield from windows.values()

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = open_tokenizer(self.tokenizer)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        return tokenizer

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The special pieces before and after a sentence."""
        framed = self._tokenizer.encode("a")
        own = [place for place, text in enumerate(framed.sequence_ids) if text is not None]
        return framed.ids[: own[0]], framed.ids[own[-1] + 1 :]


def _rarity(pieces: list[int]) -> tuple[int, int]:
    """`NBA` beats `Nba`, and `Win` beats `WIN`: common words are one piece, of a low number."""
    return len(pieces), pieces[0] if len(pieces) == 1 else 0
