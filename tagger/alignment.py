"""Move tags to another cut of the same text, so that spans are compared by their characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

from tagger.schemes import UNKNOWN, Scheme, Span
from tagger.sentence import Prediction, Sentence


def aligned(
    gold: Sequence[Sentence],
    gold_scheme: Scheme,
    predicted: Sequence[Sentence],
    predicted_scheme: Scheme,
) -> tuple[list[Sentence], list[Sentence]]:
    """Both sides with the same tokens and sentences. Where their text differs, they stay."""
    our_side: list[Sentence] = []
    their_side: list[Sentence] = []
    for ours, theirs in _stretches(gold, predicted):
        our_tokens, their_tokens = _tokens(ours), _tokens(theirs)
        text = "".join(our_tokens)
        is_same = len(ours) == len(theirs) and our_tokens == their_tokens
        if is_same or text != "".join(their_tokens):
            our_side += ours
            their_side += theirs
            continue
        edges = sorted({*_edges(our_tokens), *_edges(their_tokens)})
        pieces = [text[start:end] for start, end in pairwise(edges)]
        our_side.append(_joined(ours, gold_scheme, pieces))
        their_side.append(_joined(theirs, predicted_scheme, pieces))
    return our_side, their_side


def on_pieces(prediction: Prediction, pieces: list[str]) -> Prediction:
    """The same prediction, on tokens that are cut further."""
    if prediction.tokens == pieces:
        return prediction
    whole = _joined([Sentence(prediction.tokens, prediction.tags)], prediction.scheme, pieces)
    moved = replace(prediction, tokens=pieces, tags=whole.tags or [], n_best=None)
    if prediction.confidence and prediction.span_confidence:
        owners = _owners(prediction.tokens, pieces)
        moved.confidence = [prediction.confidence[owner] for owner in owners]
        moved.span_confidence = [prediction.span_confidence[owner] for owner in owners]
    return moved


def _stretches(
    gold: Sequence[Sentence], predicted: Sequence[Sentence]
) -> Iterator[tuple[Sequence[Sentence], Sequence[Sentence]]]:
    """The sentences of each side, up to each place where both end one."""
    our_ends, their_ends = (
        list(accumulate(len("".join(sentence.tokens)) for sentence in side))
        for side in (gold, predicted)
    )
    ours = theirs = 0
    for end in sorted(set(our_ends).intersection(their_ends)):
        our_next, their_next = bisect_right(our_ends, end), bisect_right(their_ends, end)
        yield gold[ours:our_next], predicted[theirs:their_next]
        ours, theirs = our_next, their_next
    yield gold[ours:], predicted[theirs:]


def _joined(sentences: Sequence[Sentence], scheme: Scheme, pieces: list[str]) -> Sentence:
    """One sentence with these tokens, which are those of the sentences or parts of them."""
    old = list(chain.from_iterable(sentence.tags or () for sentence in sentences))
    owners = _owners(_tokens(sentences), pieces)
    tags = [old[owner] for owner in owners]
    if scheme.has_spans:
        firsts = accumulate((len(sentence.tokens) for sentence in sentences), initial=0)
        spans = [
            Span(label, bisect_left(owners, first + start), bisect_left(owners, first + end))
            for first, sentence in zip(firsts, sentences, strict=False)
            for label, start, end in scheme.spans(sentence.tags or ())
        ]
        spelt = scheme.tags(spans, len(pieces))
        tags = [tag if tag == UNKNOWN else new for tag, new in zip(tags, spelt, strict=True)]
    return Sentence(pieces, tags, sentences[0].source, sentences[0].line())


def _owners(tokens: list[str], pieces: list[str]) -> list[int]:
    """For each piece, the index of the token that it is part of."""
    edges = _edges(tokens)
    return [bisect_right(edges, start) - 1 for start in _edges(pieces)[:-1]]


def _edges(tokens: list[str]) -> list[int]:
    """In the text without its spaces."""
    return list(accumulate(map(len, tokens), initial=0))


def _tokens(sentences: Sequence[Sentence]) -> list[str]:
    return list(chain.from_iterable(sentence.tokens for sentence in sentences))
