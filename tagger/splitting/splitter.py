"""The splitter's settings and public methods."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate, chain

from tagger.splitting import conventions, sentences
from tagger.splitting.graphemes import visible_characters
from tagger.splitting.lexicon import Lexicon, is_unspaced_word
from tagger.splitting.memo import Memo
from tagger.splitting.words import WordCutter


@dataclass(frozen=True)
class Splitter:
    """Cuts raw text into tokens and sentences. Reuse one: it caches the words it has seen."""

    characters: bool = False
    """Every visible character is a token, for models trained on single characters."""
    keep_hyphens: bool = False
    """Keep "well-known" as one token."""
    keep_clitics: bool = False
    """Keep "don't", "Ada's" and "l'eau" as one token each."""
    lexicon: frozenset[str] = frozenset()
    """Known words of scripts written without spaces, which are cut by longest match."""

    @classmethod
    def fit(cls, counts: Mapping[str, int]) -> "Splitter":
        """The splitter that cuts text most like the corpus with these token counts."""
        if conventions.is_cut_into_characters(counts):
            return cls(characters=True)
        return cls(
            keep_hyphens=conventions.keeps_hyphens(counts),
            keep_clitics=conventions.keeps_clitics(counts),
            lexicon=frozenset(filter(is_unspaced_word, counts)),
        )

    def tokens(self, text: str) -> list[str]:
        """Exact substrings of the text, in order, that cover all but its white space."""
        cut = visible_characters if self.characters else self._words.__getitem__
        return list(chain.from_iterable(map(cut, text.split())))

    def sentence_ends(self, text: str, tokens: list[str]) -> list[int]:
        """The exclusive index in `tokens` of each sentence's end; the last is `len(tokens)`."""
        if not self.characters:
            return sentences.sentence_ends(text, tokens)
        # Abbreviations and numbers show only in words.
        words = list(chain.from_iterable(map(self._words.__getitem__, text.split())))
        covered_by_words = list(accumulate(map(len, words), initial=0))
        covered_by_tokens = list(accumulate(map(len, tokens), initial=0))
        return [
            bisect_left(covered_by_tokens, covered_by_words[end])
            for end in sentences.sentence_ends(text, words)
        ]

    @cached_property
    def _words(self) -> Memo[list[str]]:
        return Memo(WordCutter(self.keep_hyphens, self.keep_clitics, Lexicon(self.lexicon)).cut)

    def __getstate__(self) -> dict[str, object]:
        """Leave the cache out of pickles and copies."""
        return {field.name: getattr(self, field.name) for field in fields(self)}
