"""Tag sentences with a model: cut them into windows, score each, and decode."""

import os
import threading
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import nullcontext, suppress
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from tagger import limits
from tagger.conversion import require_convertible
from tagger.decoding import PLAIN, Decoded, Decoder, Decoding
from tagger.decoding.assembly import assemble
from tagger.errors import TaggerError
from tagger.formats import Landmark
from tagger.formats.column import Column
from tagger.formats.evidence import fits, missing_evidence
from tagger.formats.text import cut_text
from tagger.models.base import Card, Model, Parts
from tagger.models.folder import load_card, load_parts, model_of
from tagger.models.hmm import HmmModel
from tagger.parallel import default_threads, map_in_order
from tagger.reading import ColumnKey
from tagger.schemes import UNKNOWN
from tagger.sentence import Document, Prediction, Sentence

Lists = Iterable[Sequence[str]]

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
        self.decoder = lru_cache(maxsize=8)(self._decoder)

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
        wholes = [Sentence(_tokens(s), None, "<sentences>", n) for n, s in enumerate(sentences, 1)]
        for landmark in self.card.evidence:
            _add_column(wholes, landmark, {} if columns is None else columns)
        if context is not None:
            document = Document(self.card.context, list(map(_tokens, context)))
            for sentence in wholes:
                document.add(sentence)
        if known_tags is not None:
            marked = ([UNKNOWN if tag is None else tag for tag in tags] for tags in known_tags)
            for sentence, tags in zip(wholes, _beside(wholes, marked, "known_tags"), strict=True):
                sentence.tags = tags
            options["kept_scheme"] = self.card.tagset.scheme.name
        return self.tag_sentences(wholes, Decoding(**options) if options else PLAIN)

    def tag_text(self, texts: Iterable[str], **options: Any) -> list[Prediction]:
        """A prediction for each raw text, which may hold several sentences."""
        if isinstance(texts, str | Mapping):
            raise TypeError('tag_text takes a list of texts, as in tag_text(["Ada left Oslo."])')
        for landmark in self.card.evidence:
            raise missing_evidence("<texts>", landmark, "raw text has no columns")
        splitter = self.card.splitter
        wholes = (cut_text(_text(t), splitter, "<texts>", n) for n, t in enumerate(texts, 1))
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
        windows = list(self.windows([part for whole in wholes for part in whole.parts()]))
        threads = min(threads or self.threads, max(len(windows), 1))
        decoded = Decoded([], [], [], [], [])
        for more in map_in_order(partial(self._decode, decoder), windows, threads):
            decoded.extend(more)
        return assemble(wholes, decoded, decoder, "" if self.card.splitter.characters else " ")

    def windows(self, sentences: list[Sentence]) -> Iterator[list[Sentence]]:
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

    @property
    def _window_tokens(self) -> int:
        return min(_WINDOW_TOKENS, _WINDOW_SCORES // len(self.card.tagset))

    def _decoder(self, decoding: Decoding) -> Decoder:
        for scheme in filter(None, (decoding.scheme, decoding.kept_scheme)):
            require_convertible("the model", self.card.tagset.scheme, scheme)
        if decoding.log_probability:
            self._hmm("give the probability of the words")
        return Decoder(self.card.tagset, decoding, self.card.temperature)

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


def _tokens(sentence: Sequence[str]) -> list[str]:
    tokens = None if isinstance(sentence, (str, bytes, Mapping, Set)) else list(sentence)
    try:
        "".join(tokens)  # type: ignore[arg-type]  # the quickest check that all are strings
    except TypeError:
        raise TypeError(
            'tag takes lists of tokens, as in tag([["Ada", "left"]]). For raw text use tag_text.'
        ) from None
    return tokens or []


def _add_column(
    sentences: list[Sentence], landmark: Landmark, columns: Mapping[ColumnKey, Lists]
) -> None:
    if not isinstance(columns, Mapping):
        raise TypeError(f"columns is a dict, as in columns={{{landmark.key!r}: [[...], ...]}}")
    given = {str(key): cells for key, cells in columns.items()}.get(str(landmark.key))
    if given is None:
        raise missing_evidence("<sentences>", landmark, "`columns` lacks it")
    lists = _beside(sentences, given, "each of columns")
    if any(lists) and not fits(Column(None, None, lists), landmark):
        raise missing_evidence("<sentences>", landmark, "in `columns` it holds other values")
    for sentence, cells in zip(sentences, lists, strict=True):
        sentence.evidence = [*sentence.evidence, cells]


def _beside(sentences: list[Sentence], lists: Lists, name: str) -> list[list[str]]:
    with suppress(TypeError):
        cells = list(map(_tokens, lists))
        if list(map(len, cells)) == [len(sentence.tokens) for sentence in sentences]:
            return cells
    raise ValueError(f"{name} must hold a list for each sentence, with a string for each token")


def _text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"tag_text takes strings, not {type(text).__name__}. For tokens use tag.")
    return text
