"""Check what a Python caller passes, and make sentences of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress

from tagger.formats import Landmark
from tagger.formats.column import Column
from tagger.formats.detect.evidence import fits, missing_evidence
from tagger.formats.text import cut_text
from tagger.models.base import Card
from tagger.reading import ColumnKey
from tagger.schemes import UNKNOWN
from tagger.sentence import Document, Sentence

Lists = Iterable[Sequence[str]]


def sentences_of(
    sentences: Lists,
    card: Card,
    columns: Mapping[ColumnKey, Lists] | None,
    context: Lists | None,
    known_tags: Iterable[Sequence[str | None]] | None,
) -> list[Sentence]:
    wholes = [Sentence(_tokens(s), None, "<sentences>", n) for n, s in enumerate(sentences, 1)]
    for landmark in card.evidence:
        _add_column(wholes, landmark, {} if columns is None else columns)
    if context is not None:
        document = Document(card.context, list(map(_tokens, context)))
        for sentence in wholes:
            document.add(sentence)
    if known_tags is not None:
        marked = ([UNKNOWN if tag is None else tag for tag in tags] for tags in known_tags)
        for sentence, tags in zip(wholes, _beside(wholes, marked, "known_tags"), strict=True):
            sentence.tags = tags
    return wholes


def sentences_in(texts: Iterable[str], card: Card) -> Iterator[Sentence]:
    if isinstance(texts, str | Mapping):
        raise TypeError('tag_text takes a list of texts, as in tag_text(["Ada left Oslo."])')
    for landmark in card.evidence:
        raise missing_evidence("<texts>", landmark, "raw text has no columns")
    splitter = card.splitter
    return (cut_text(_text(t), splitter, "<texts>", n) for n, t in enumerate(texts, 1))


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
