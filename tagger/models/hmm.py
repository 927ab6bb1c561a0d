"""A hidden Markov model. Its scores are log-probabilities, so a chain's log Z is log P(words)."""

from collections.abc import Sequence
from itertools import chain, count, pairwise, repeat
from typing import Any, cast

import numpy as np

from tagger import limits
from tagger.arrays import Floats, Ints, offsets_of
from tagger.chain import Chain, Transitions
from tagger.decoding.states import States
from tagger.errors import TaggerError
from tagger.features.spelling import clean
from tagger.features.vector_cache import VectorCache
from tagger.features.vocabulary import Form, number_forms
from tagger.features.word_classes import lineages, narrowest
from tagger.models.base import Parts
from tagger.sentence import Sentence
from tagger.tagset import TagSet


class Symbols:
    """What an HMM emits: the known words, then the classes of unknown ones, if it has any."""

    def __init__(self, words: Sequence[str], classes: Sequence[str], usual_tags: Ints) -> None:
        """`usual_tags` has each word's commonest tag, or -1."""
        self.words, self.classes, self.usual_tags = words, classes, usual_tags
        self._words = dict(zip(words, count()))
        self._classes = dict(zip(classes, count(len(words))))
        self._cache = VectorCache(self._find, 1, np.int64)

    def __len__(self) -> int:
        return len(self.words) + len(self.classes)

    def rows(self, sentences: Sequence[Sentence]) -> Ints:
        """Each token's symbol. One that the model cannot emit gets `len(self)`."""
        forms, ids = number_forms(chain.from_iterable(sentence.tokens for sentence in sentences))
        with self._cache.lend(forms) as (table, slots):
            return table[slots, 0][ids]  # type: ignore[no-any-return]

    def usual_tag(self, word: str) -> int | None:
        row = self._words.get(word)
        return None if row is None or self.usual_tags[row] < 0 else int(self.usual_tags[row])

    def _find(self, forms: Sequence[Form]) -> Ints:
        words = list(map(clean, cast(Sequence[str], forms)))
        rows = np.fromiter(map(self._words.get, words, repeat(len(self))), np.int64)
        if self._classes:
            new = (rows == len(self)).nonzero()[0].tolist()
            ancestry = lineages([words[index] for index in new], self.usual_tag)
            rows[new] = [self._classes[narrowest(names, self._classes)] for names in ancestry]
        return rows[:, None]


class HmmModel:
    def __init__(
        self, tagset: TagSet, symbols: Symbols, emissions: Floats, transitions: Transitions
    ) -> None:
        """`emissions` (symbols, tags) is log P(symbol | tag).

        End scores that are all 0 mean that the model says nothing of a sentence's length.
        """
        if emissions.shape != (len(symbols), len(tagset)):
            raise ValueError("the emissions do not fit the words and the tags")
        self._tagset, self._symbols, self.transitions = tagset, symbols, transitions
        self._emissions = np.vstack([emissions, np.full(len(tagset), -np.inf)])
        self._has_end = bool(transitions.end.any())

    @classmethod
    def from_parts(cls, tagset: TagSet, parts: Parts) -> "HmmModel":
        vocabulary, weights = parts.vocabulary, parts.weights
        symbols = Symbols(vocabulary["words"], vocabulary["classes"], weights["usual_tags"])
        transitions = Transitions(*(weights[name] for name in Transitions._fields))
        return cls(tagset, symbols, weights["emissions"], transitions)

    def parts(self) -> Parts:
        symbols = self._symbols
        weights = {"emissions": self._emissions[:-1], "usual_tags": symbols.usual_tags}
        vocabulary = {"words": symbols.words, "classes": symbols.classes}
        return Parts(vocabulary, weights | self.transitions._asdict())

    def chain(self, sentences: Sequence[Sentence]) -> Chain:
        emissions = self._emissions.take(self._symbols.rows(sentences), axis=0)
        return Chain(emissions, offsets_of(len(s.tokens) for s in sentences), self.transitions)

    def describe(self, top: int) -> dict[str, Any]:
        words, likeliest = self._symbols.words, {}
        for name, column in zip(self._tagset.names, self._word_chances(), strict=True):
            rows = np.argsort(-column, kind="stable")[:top].tolist()
            likeliest[name] = [
                {"word": words[r], "probability": column[r]} for r in rows if column[r]
            ]
        return {
            "parameters": self._emissions[:-1].size + sum(t.size for t in self.transitions),
            "words": len(words),
            "has_end": self._has_end,
            "likeliest_words": likeliest,
        }

    def sample(
        self, count: int, length: int | None, random: np.random.Generator
    ) -> list[tuple[list[str], list[str]]]:
        """The words and the tags of new sentences. Only known words are drawn."""
        if (length is None) != self._has_end:
            raise TaggerError(
                "this model decides where a sentence ends, so it takes no length."
                if self._has_end
                else "this model does not decide where a sentence ends, so it needs a length."
            )
        if count < 0 or (length is not None and not 0 < length <= limits.SENTENCE_TOKENS):
            raise ValueError(
                f"count must be at least 0, and length 1 to {limits.SENTENCE_TOKENS:,}"
            )
        tags, offsets = self._sample_paths(count, length, random)
        rows = np.empty(len(tags), np.int64)
        for tag, chances in enumerate(self._word_chances()):
            if (places := (tags == tag).nonzero()[0]).size:
                rows[places] = random.choice(len(chances), len(places), p=chances / chances.sum())
        states = States(self._tagset, self._tagset.scheme)
        names = states.spell(states.path(tags, offsets))
        words = [self._symbols.words[row] for row in rows.tolist()]
        return [(words[a:b], names[a:b]) for a, b in pairwise(offsets)]

    def _sample_paths(
        self, count: int, length: int | None, random: np.random.Generator
    ) -> tuple[Ints, Ints]:
        pairs, start, end = map(np.exp, self.transitions)
        size = len(start)  # as a row, the start; as a column, the end
        steps = np.block([[pairs, end[:, None] * self._has_end], [start, 0]]).cumsum(axis=1)
        running, tags = np.arange(count), np.full(count, size)
        owners, drawn = [running[:0]], [tags[:0]]
        while len(running) and len(drawn) - 1 != length:
            limits.check_sentence("a sampled sentence", len(drawn) - 1)
            draws = random.random(len(tags)) * steps[tags, -1]
            tags = (steps[tags] <= draws[:, None]).sum(axis=1)
            running, tags = running[tags < size], tags[tags < size]
            owners.append(running)
            drawn.append(tags)
        owner = np.concatenate(owners)
        offsets = offsets_of(np.bincount(owner, minlength=count).tolist())
        return np.concatenate(drawn)[np.argsort(owner, kind="stable")], offsets

    def _word_chances(self) -> Floats:
        """(tags, known words)"""
        chances: Floats = np.exp(self._emissions[: len(self._symbols.words)].T)
        return chances
