"""Accuracy, precision, recall and F1 of predicted tags against gold ones."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import Any

from tagger.schemes import Scheme, Span
from tagger.sentence import Sentence

Report = dict[str, Any]  # as `--json` prints it
Tags = Sequence[str]


class Comparison:
    """Gold sentences, and a list of predicted tags for each."""

    def __init__(
        self,
        gold: Sequence[Sentence],
        predicted: Sequence[Tags],
        scheme: Scheme,
        predicted_scheme: Scheme | None = None,
        strict: bool = False,
    ) -> None:
        """`strict`: count only the spans that are spelt as their scheme requires."""
        self._sentences = gold
        self._gold = [sentence.tags or [] for sentence in gold]
        self._predicted = predicted
        self._scheme = scheme
        self._predicted_scheme = predicted_scheme or scheme
        self._gold_spans = [_spans(tags, scheme, strict) for tags in self._gold]
        self._predicted_spans = [_spans(t, self._predicted_scheme, strict) for t in predicted]

    def headline(self) -> float:
        """F1 for spans, accuracy for plain labels."""
        return self._span_scores()["f1"] if self._scheme.has_spans else _mean(self._hits())

    def report(self, training_words: Container[str] | None = None) -> Report:
        hits = self._hits()
        report: Report = {"tokens": len(hits), "sentences": len(self._gold)}
        report |= {"scheme": self._scheme.name, "accuracy": _mean(hits)}
        if self._scheme.has_spans:
            return report | self._span_scores() | {"per_label": self._per_span_label()}
        if training_words is not None:
            tokens = chain.from_iterable(sentence.tokens for sentence in self._sentences)
            is_seen = [token in training_words for token in tokens]
            for name, kind in (("seen", True), ("unseen", False)):
                chosen = [hit for hit, seen in zip(hits, is_seen, strict=True) if seen is kind]
                report[name] = {
                    "tokens": len(chosen),
                    "accuracy": _mean(chosen) if chosen else None,
                }
        return report | {"per_label": self._per_plain_label()}

    def _hits(self) -> list[bool]:
        predicted: Iterable[Tags] = self._predicted
        if self._predicted_scheme.name != self._scheme.name:
            read, spell = self._predicted_scheme.spans, self._scheme.tags
            predicted = (spell(read(tags), len(tags)) for tags in predicted)
        pairs = zip(chain.from_iterable(self._gold), chain.from_iterable(predicted), strict=True)
        standard = self._scheme.standard
        return [gold == guess or standard(gold) == standard(guess) for gold, guess in pairs]

    def _span_scores(self) -> dict[str, float]:
        pairs = zip(self._gold_spans, self._predicted_spans, strict=True)
        right = sum(len(set(gold).intersection(found)) for gold, found in pairs)
        return _rates(right, sum(map(len, self._predicted_spans)), sum(map(len, self._gold_spans)))

    def _per_span_label(self) -> Report:
        from seqeval.metrics.sequence_labeling import precision_recall_fscore_support  # slow

        sides = (self._gold_spans, self._predicted_spans)
        labels = sorted({span.label for side in sides for spans in side for span in spans})
        if not labels:
            return {}
        # seqeval misreads other schemes and some labels, so it gets IOB2 and numbers that sort.
        code = {label: f"L{number:07}" for number, label in enumerate(labels)}
        gold, predicted = (
            [
                Scheme("iob2").tags([Span(code[x], a, b) for x, a, b in spans], len(tags))
                for spans, tags in zip(side, self._gold, strict=True)
            ]
            for side in sides
        )
        columns = precision_recall_fscore_support(gold, predicted, average=None, zero_division=0)
        return {
            label: {"precision": float(p), "recall": float(r), "f1": float(f), "support": int(n)}
            for label, p, r, f, n in zip(labels, *columns, strict=True)
        }

    def _per_plain_label(self) -> Report:
        gold, predicted = (
            list(chain.from_iterable(side)) for side in (self._gold, self._predicted)
        )
        right = Counter(tag for tag, guess in zip(gold, predicted, strict=True) if tag == guess)
        wanted, found = Counter(gold), Counter(predicted)
        return {
            label: _rates(right[label], found[label], wanted[label]) | {"support": wanted[label]}
            for label in sorted(wanted | found)
        }


def _spans(tags: Tags, scheme: Scheme, strict: bool) -> list[Span]:
    spans = scheme.spans(tags)
    ill_formed = {span for span, _ in scheme.faults(tags)} if strict else ()
    return [span for span in spans if span not in ill_formed] if ill_formed else spans


def _rates(right: int, found: int, wanted: int) -> dict[str, float]:
    return {
        "precision": right / max(found, 1),
        "recall": right / max(wanted, 1),
        "f1": 2 * right / max(found + wanted, 1),
    }


def _mean(hits: Sequence[bool]) -> float:
    return sum(hits) / max(len(hits), 1)
