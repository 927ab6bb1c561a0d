"""Tag sentences with a model: cut them into windows, score each, and decode."""

import os
import threading
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import accumulate, pairwise
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from tagger import limits
from tagger.arguments import Lists, sentences_in, sentences_of
from tagger.conversion import require_convertible
from tagger.decoding import PLAIN, Decoded, Decoder, Decoding
from tagger.decoding.assembly import assemble
from tagger.errors import TaggerError
from tagger.models.base import Card, Model, Parts, Threaded
from tagger.models.folder import load_card, load_parts, model_of
from tagger.models.hmm import HmmModel
from tagger.parallel import available_cores, default_threads, map_in_order
from tagger.reading import ColumnKey
from tagger.sentence import Prediction, Sentence

_WINDOW_TOKENS = 16_000  # enough to find sentences of like length, few enough to stay in cache
_WINDOW_SCORES = 2_000_000
_ONE_HUGE_WINDOW = threading.Lock()  # one very long sentence can take hundreds of megabytes


class Tagger:
    """A trained model, ready to tag. A sentence's tags depend on no others, save its context."""

    _source: tuple[Path, Card, Parts, int | None]

    def __init__(self, card: Card, model: Model, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        self.card = card
        self.model = model
        self.threads = threads or default_threads()
        if isinstance(model, Threaded):
            model.threads, self.threads = min(threads or available_cores(), available_cores()), 1
        self._last_decoder: Decoder | None = None

    @classmethod
    def load(cls, folder: str | os.PathLike[str], threads: int | None = None) -> "Tagger":
        """Open a folder that `tagger train` made. By default it uses all the cores it may."""
        card = load_card(Path(folder))
        return cls._of(Path(folder), card, load_parts(Path(folder), card), threads)

    @classmethod
    def _of(cls, folder: Path, card: Card, parts: Parts, threads: int | None) -> "Tagger":
        tagger = cls(card, model_of(folder, card, parts), threads)
        tagger._source = folder, card, parts, threads
        return tagger

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the whole model, so a worker needs no access to its folder."""
        return self._of, self._source

    def tag(
        self,
        sentences: Lists,
        *,
        columns: Mapping[ColumnKey, Lists] | None = None,
        context: Lists | None = None,
        known_tags: Iterable[Sequence[str | None]] | None = None,
        **options: Any,
    ) -> list[Prediction]:
        """A prediction for each list of tokens. `options` are the fields of `Decoding`.

        `columns` holds the other columns that the model reads, each shaped like `sentences`. So
        does `known_tags`, with None for the tags that are to be chosen. With a `context`, the
        sentences are one document, which goes on from those of the context.
        """
        wholes = sentences_of(sentences, self.card, columns, context, known_tags)
        if known_tags is not None:
            options["kept_scheme"] = self.card.tagset.scheme.name
        return self.tag_sentences(wholes, Decoding(**options) if options else PLAIN)

    def tag_text(self, texts: Iterable[str], **options: Any) -> list[Prediction]:
        """A prediction for each raw text, which may hold several sentences."""
        wholes = sentences_in(texts, self.card)
        return self.tag_sentences(wholes, Decoding(**options))

    def sample(
        self, count: int, length: int | None = None, seed: int | None = None
    ) -> list[Prediction]:
        """Draw sentences with their tags from an HMM."""
        random = np.random.default_rng(seed)
        drawn = self._hmm("generate sentences").sample(
            index(count), length and index(length), random
        )
        return [Prediction(words, tags, self.card.tagset.scheme) for words, tags in drawn]

    def tag_sentences(
        self,
        sentences: Iterable[Sentence],
        decoding: Decoding = PLAIN,
        threads: int = 0,
    ) -> list[Prediction]:
        decoder = self.decoder(decoding)
        wholes = list(sentences)
        windows = self.windows([part for whole in wholes for part in whole.parts()])
        threads = min(threads or self.threads, max(len(windows), 1))
        results = map_in_order(partial(self._decode, decoder), windows, threads)
        decoded = next(results, None) or Decoded([], [], [], [], [])
        for more in results:
            decoded.extend(more)
        return assemble(wholes, decoded, decoder, "" if self.card.splitter.characters else " ")

    def windows(self, sentences: list[Sentence]) -> list[list[Sentence]]:
        """Runs of sentences with about equally many tokens."""
        tags = len(self.card.tagset)
        lengths = [len(sentence.tokens) for sentence in sentences]
        if (longest := max(lengths, default=0)) > limits.longest_sentence(tags):
            limits.check_sentence(sentences[lengths.index(longest)].where(), longest, tags)
        if sum(lengths) <= self._window_tokens:
            return [sentences] * bool(sentences)
        totals = list(accumulate(lengths, initial=0))
        count = -(-totals[-1] // self._window_tokens)
        cuts = [bisect(totals, part * totals[-1] / count) - 1 for part in range(1, count)]
        return [sentences[a:b] for a, b in pairwise([0, *cuts, len(sentences)]) if a < b]

    @property
    def _window_tokens(self) -> int:
        return min(_WINDOW_TOKENS, _WINDOW_SCORES // len(self.card.tagset))

    def decoder(self, decoding: Decoding) -> Decoder:
        """It refuses what this model cannot do."""
        if (last := self._last_decoder) and (last.options is decoding or last.options == decoding):
            return last
        for scheme in filter(None, (decoding.scheme, decoding.kept_scheme)):
            require_convertible("the model", self.card.tagset.scheme, scheme)
        if decoding.log_probability:
            self._hmm("give the probability of the words")
        made = self._last_decoder = Decoder(self.card.tagset, decoding, self.card.temperature)
        return made

    def _decode(self, decoder: Decoder, sentences: list[Sentence]) -> Decoded:
        is_huge = sum(len(sentence.tokens) for sentence in sentences) > 2 * self._window_tokens
        with _ONE_HUGE_WINDOW if is_huge else nullcontext():
            return decoder.decode(self.model.chain(sentences), sentences)

    def _hmm(self, purpose: str) -> HmmModel:
        if not isinstance(self.model, HmmModel):
            raise TaggerError(
                f"only an HMM can {purpose}, and this model is {self.card.type}. "
                "Train one with model.type: hmm."
            )
        return self.model
