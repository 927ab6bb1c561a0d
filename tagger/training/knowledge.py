"""Fetch what a config names beside its corpus, and check that it suits the corpus."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tagger.arrays import Floats, Ints
from tagger.config.schema import Config
from tagger.errors import Notify, TaggerError
from tagger.features.marks import Marker
from tagger.features.spelling import clean
from tagger.hub import is_on_hub, name_of
from tagger.training.corpus import Corpus
from tagger.training.gazetteers import load_gazetteer
from tagger.vectors import Pretrained
from tagger.vectors.files import read_vectors
from tagger.vectors.hub import read_pieces
from tagger.vectors.rows import Rows
from tagger.vectors.tables import PieceTable, Table, WordTable, digests

_LEAST_COVERAGE = 0.02  # of the distinct words


def with_knowledge(corpus: Corpus, config: Config, path: Path, say: Notify) -> Corpus:
    """With gazetteers and vectors, or a transformer. `path` is for the file of the vectors."""
    model, card = config.model, corpus.card
    if model.type != "neural" or corpus.base:  # a base model has its own
        return corpus
    if model.kind == "transformer" and model.pretrained:
        from tagger.models.transformer import open_encoder  # torch is slow to import

        cutter, encoder = open_encoder(model.pretrained, card.context)
        found = _coverage(
            name_of(model.pretrained), cutter.known, corpus.words, "a model of this language"
        )
        say(f"encoder: {name_of(model.pretrained)}, covers {found}")
        return replace(corpus, encoder=(cutter, encoder))
    lists = [load_gazetteer(p, config.data.encoding, corpus, say) for p in model.gazetteers]
    marker = Marker(len(card.evidence), lists, card.context)
    vectors = _gather(model.vectors, corpus.words, path, say) if model.vectors else None
    return replace(corpus, marker=marker, pretrained=vectors)


def _gather(sources: Sequence[str], words: Counter[str], path: Path, say: Notify) -> Pretrained:
    path.unlink(missing_ok=True)
    tables = []
    for source in sources:
        tables.append(table := load_table(source, path))
        found = _coverage(
            name_of(source), partial(_known, table), words, "vectors of this language, in UTF-8"
        )
        rows, width = table.rows.numbers.shape
        say(f"vectors: {name_of(source)}, {rows:,} of width {width}, covers {found}")
    return Pretrained(tables)


def _known(table: Table, words: Sequence[str]) -> Ints:
    return np.unique(table.find(words)[1])


def _coverage(
    name: str, known: Callable[[Sequence[str]], Ints], words: Counter[str], thing: str
) -> str:
    """In words. `known` gives the indices of the words that the source has."""
    # Digits and punctuation are in the vectors of any language, so they say nothing.
    worded = Counter({w: n for w, n in words.items() if any(map(str.isalpha, w))}) or words
    covered, counts = known(list(map(clean, worded))), np.array(list(worded.values()))
    share, of_tokens = len(covered) / len(worded), counts[covered].sum() / counts.sum()
    found = f"{share:.1%} of the distinct training words, and {of_tokens:.1%} of the running ones"
    if share < _LEAST_COVERAGE:
        raise TaggerError(f"{name}: it has only {found}. Name {thing}.")
    return found


def load_table(source: str, path: Path) -> Table:
    if is_on_hub(source) or Path(source).is_dir():
        tokenizer, unknown, vectors = read_pieces(source)
        return PieceTable(Rows.append(path, [vectors]), tokenizer, unknown)
    keys: list[Ints] = []

    def blocks() -> Iterator[Floats]:
        with tqdm(desc="vectors", unit="", unit_scale=True, leave=False, disable=None) as bar:
            for words, vectors in read_vectors(Path(source)):
                keys.append(digests(clean(word.decode(errors="replace")) for word in words))
                bar.update(len(words))
                yield vectors

    rows = Rows.append(path, blocks())
    return WordTable(rows, *np.unique(np.concatenate(keys), return_index=True))  # the first wins
