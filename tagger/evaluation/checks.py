"""Describe corpora and find what is doubtful in them. Published corpora have all of these."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from statistics import median
from typing import Any, NamedTuple

from tagger import limits
from tagger.errors import counted, quote, some
from tagger.scheme_detection import illegal_sequences
from tagger.schemes import UNKNOWN, Scheme
from tagger.sentence import Sentence

Parts = Mapping[str, Sequence[Sentence]]  # by file, or by train, dev and test

_RARE = 2  # a label seen at most this often may be a typing error...
_ENOUGH_FOR_RARE = 100  # ...once there are so many labels in all

SUMMARIES = {
    "illegal_sequence": "illegal tag sequence{s}, repaired as conlleval does",
    "case_variant": "label{s} spelt like another but for case",
    "rare_label": "rare label{s}",
    "unseen_label": "label{s} that training lacks, which will count against the model",
    "conflicting_tags": "repeated sentence{s} with different tags",
    "shared_sentence": "sentence{s} shared between the files",
    "span_inside_token": "span{s} with an edge inside a token, which `predict` cannot find",
    "long_sentence": f"sentence{{s}} of over {limits.LONG_SENTENCE:,} tokens, used whole "
    "(are blank lines missing?)",
}


class Problem(NamedTuple):
    kind: str
    where: str
    message: str


def describe(sentences: Sequence[Sentence], scheme: Scheme) -> dict[str, Any]:
    lengths = [len(sentence.tokens) for sentence in sentences]
    labels = Counter(label for label, _, _ in _labels(sentences, scheme))
    return {
        "sentences": len(sentences),
        "tokens": sum(lengths),
        "lengths": {"min": min(lengths), "median": median(lengths), "max": max(lengths)},
        "unknown_tags": sum((sentence.tags or []).count(UNKNOWN) for sentence in sentences),
        "spans_inside_tokens": len(list(_spans_inside_tokens(sentences, scheme))),
        "labels": dict(labels.most_common()),
    }


def find_problems(parts: Parts, scheme: Scheme, training: str | None = None) -> list[Problem]:
    """`training` names the part that the labels of the others should occur in."""
    everything = list(chain.from_iterable(parts.values()))
    return [
        *(Problem("illegal_sequence", *fault) for fault in illegal_sequences(everything, scheme)),
        *_label_problems(parts, scheme, training),
        *_repeats(parts, scheme),
        *_spans_inside_tokens(everything, scheme),
        *_long_sentences(everything),
    ]


def summarise(problems: Sequence[Problem]) -> Iterator[str]:
    """A line for each kind of problem."""
    for kind, summary in SUMMARIES.items():
        if found := [problem for problem in problems if problem.kind == kind]:
            names_label = kind.endswith(("_label", "_variant"))
            places = [f"{p.where} ({p.message})" if names_label else p.where for p in found]
            what = summary.format(s="s" * (len(found) > 1))
            yield f"{len(found):,} {what}: {some(places)}"


def _labels(sentences: Sequence[Sentence], scheme: Scheme) -> Iterator[tuple[str, Sentence, int]]:
    for sentence in sentences:
        tags = sentence.tags or []
        if scheme.has_spans:
            yield from ((span.label, sentence, span.start) for span in scheme.spans(tags))
        else:
            yield from ((tag, sentence, i) for i, tag in enumerate(tags) if tag != UNKNOWN)


def _label_problems(parts: Parts, scheme: Scheme, training: str | None) -> Iterator[Problem]:
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}
    trained: set[str] = set()
    for name, sentences in parts.items():
        for label, sentence, index in _labels(sentences, scheme):
            counts[label] += 1
            if label not in first:
                first[label] = sentence.where(index)
            if name == training:
                trained.add(label)
    commonest: dict[str, str] = {}
    has_enough = counts.total() >= _ENOUGH_FOR_RARE
    for label, count in counts.most_common():
        seen = f"{quote(label)} occurs {counted(count, 'time')}"
        usual = commonest.setdefault(label.casefold(), label)
        if usual != label:
            yield Problem("case_variant", first[label], f"{seen}, {quote(usual)} {counts[usual]:,}")
        if training and label not in trained:
            yield Problem("unseen_label", first[label], seen)
        elif count <= _RARE and has_enough and usual == label:
            yield Problem("rare_label", first[label], seen)


def _repeats(parts: Parts, scheme: Scheme) -> Iterator[Problem]:
    earlier: defaultdict[tuple[str, ...], dict[str, Sentence]] = defaultdict(dict)
    for name, sentences in parts.items():
        for sentence in sentences:
            copies = earlier[tuple(sentence.tokens)]
            first = next(iter(copies.values()), sentence)
            if first.tags != sentence.tags and (index := _difference(first, sentence, scheme)) >= 0:
                here, there = ((s.tags or [])[index] for s in (sentence, first))
                message = f"{quote(here)} is {quote(there)} in the same sentence at "
                message += first.where(index)
                yield Problem("conflicting_tags", sentence.where(index), message)
            if copies and next(iter(copies)) != name:
                message = f"this sentence is also at {first.where()}"
                yield Problem("shared_sentence", sentence.where(), message)
            copies.setdefault(name, sentence)


def _difference(one: Sentence, other: Sentence, scheme: Scheme) -> int:
    pairs = enumerate(zip(one.tags or (), other.tags or (), strict=False))
    known = ((i, a, b) for i, (a, b) in pairs if UNKNOWN not in (a, b))
    return next((i for i, a, b in known if scheme.standard(a) != scheme.standard(b)), -1)


def _spans_inside_tokens(sentences: Sequence[Sentence], scheme: Scheme) -> Iterator[Problem]:
    for sentence in sentences:
        if sentence.model_input is None:
            continue
        edges = set(accumulate(map(len, sentence.model_input.tokens), initial=0))
        offsets = list(accumulate(map(len, sentence.tokens), initial=0))
        for _, start, end in scheme.spans(sentence.tags or ()):
            if not edges.issuperset((offsets[start], offsets[end])):
                text = quote(" ".join(sentence.tokens[start:end]))
                message = f"the span {text} starts or ends inside a word, which is split there"
                yield Problem("span_inside_token", sentence.where(start), message)


def _long_sentences(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    for sentence in sentences:
        if len(sentence.tokens) > limits.LONG_SENTENCE:
            message = f"a sentence of {len(sentence.tokens):,} tokens. Are blank lines missing?"
            yield Problem("long_sentence", sentence.where(), message)
