"""Tag sentences with a model: cut them into windows, score each, and decode."""

import os
import threading
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import nullcontext
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np

from tagger import limits
from tagger.errors import TaggerError
from tagger.formats.text import cut_text
from tagger.models.base import Card, Model
from tagger.models.folder import load_card, load_model
from tagger.parallel import default_threads, map_in_order
from tagger.sentence import Prediction, Sentence

_WINDOW_TOKENS = 16_000  # enough to find sentences of like length, few enough to stay in cache
_WINDOW_SCORES = 2_000_000
_ONE_HUGE_WINDOW = threading.Lock()  # one very long sentence can take hundreds of megabytes


class Tagger:
    """A trained model, ready to tag. A sentence's tags do not depend on the others in a call."""

    def __init__(self, card: Card, model: Model, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        self.card = card
        self.model = model
        self.threads = threads or default_threads()

    @classmethod
    def load(cls, folder: str | os.PathLike[str], threads: int | None = None) -> "Tagger":
        """Open a folder that `tagger train` made. By default it uses all the cores it may."""
        card = load_card(Path(folder))
        return cls(card, load_model(Path(folder), card), threads)

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[Prediction]:
        """A prediction for each list of tokens."""
        numbered = enumerate(sentences, 1)
        return self.tag_sentences(Sentence(_tokens(s), None, "<sentences>", n) for n, s in numbered)

    def tag_text(self, texts: Iterable[str]) -> list[Prediction]:
        """A prediction for each raw text, which may hold several sentences."""
        if isinstance(texts, str | Mapping):
            raise TypeError('tag_text takes a list of texts, as in tag_text(["Ada left Oslo."])')
        numbered = enumerate(texts, 1)
        splitter = self.card.splitter
        return self.tag_sentences(cut_text(_text(t), splitter, "<texts>", n) for n, t in numbered)

    def tag_sentences(self, sentences: Iterable[Sentence], threads: int = 0) -> list[Prediction]:
        wholes = list(sentences)
        parts = [part for whole in wholes for part in whole.parts()]
        windows = list(self._windows(parts))
        threads = min(threads or self.threads, max(len(windows), 1))
        tags = list(chain.from_iterable(map_in_order(self._decode, windows, threads)))
        scheme, joiner = self.card.tagset.scheme, "" if self.card.splitter.characters else " "
        predictions = []
        low = 0
        for whole in wholes:
            own = tags[low : low + len(whole.tokens)]
            low += len(own)
            if whole.ends:
                own = scheme.rejoined(own, whole.ends)
            predictions.append(Prediction(whole.tokens, own, scheme, whole.text, joiner))
        return predictions

    @property
    def _window_tokens(self) -> int:
        return min(_WINDOW_TOKENS, _WINDOW_SCORES // len(self.card.tagset))

    def _windows(self, sentences: list[Sentence]) -> Iterator[list[Sentence]]:
        """Runs of sentences with about equally many tokens."""
        tags = len(self.card.tagset)
        lengths = [len(sentence.tokens) for sentence in sentences]
        if (longest := max(lengths, default=0)) > limits.longest_sentence(tags):
            limits.check_sentence(sentences[lengths.index(longest)].where(), longest, tags)
        totals = list(accumulate(lengths, initial=0))
        count = -(-totals[-1] // self._window_tokens)
        cuts = [bisect(totals, part * totals[-1] / count) - 1 for part in range(1, count)]
        for low, high in pairwise([0, *cuts, len(sentences)]):
            if low < high:
                yield sentences[low:high]

    def _decode(self, sentences: list[Sentence]) -> list[str]:
        tokens = [sentence.tokens for sentence in sentences]
        is_huge = sum(map(len, tokens)) > 2 * self._window_tokens
        with _ONE_HUGE_WINDOW if is_huge else nullcontext():
            scores = self.model.chain(tokens)
            best = scores.viterbi()
        if not np.isfinite(best.scores).all():
            raise TaggerError(
                "the model's scores are not finite: its weights are damaged, or its training "
                "diverged. Train it again with a lower train.lr."
            )
        return self.card.tagset.decode(best.tags, scores.offsets)


def _tokens(sentence: Sequence[str]) -> list[str]:
    tokens = None if isinstance(sentence, (str, bytes, Mapping, Set)) else list(sentence)
    try:
        "".join(tokens)  # type: ignore[arg-type]  # the quickest check that all are strings
    except TypeError:
        raise TypeError(
            'tag takes lists of tokens, as in tag([["Ada", "left"]]). For raw text use tag_text.'
        ) from None
    return tokens or []


def _text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"tag_text takes strings, not {type(text).__name__}. For tokens use tag.")
    return text
