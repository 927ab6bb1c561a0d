"""Accuracy, precision, recall and F1 of predicted tags against gold ones."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import eq
from typing import Any, NamedTuple

import numpy as np

from tagger.arrays import Ints
from tagger.evaluation import bootstrap
from tagger.evaluation.mistakes import KINDS, Mistake, mistakes
from tagger.schemes import UNKNOWN, Scheme, Span
from tagger.sentence import Sentence

Report = dict[str, Any]  # as `--json` prints it
Tags = Sequence[str]

NO_SPAN = "(none)"  # in a confusion matrix


def headline(report: Report) -> float:
    return float(report["f1" if "f1" in report else "accuracy"])


def measure_of(report: Report) -> str:
    return "F1" if "f1" in report else "many-to-one " * ("many_to_one" in report) + "accuracy"


def entity_texts(sentences: Iterable[Sentence], scheme: Scheme) -> set[str]:
    return {_text(s, span) for s in sentences for span in scheme.spans(s.tags or ())}


class Comparison:
    """Gold sentences, and a list of predicted tags for each.

    Tokens whose gold tag is unknown are not scored, nor are spans that hold or touch one.
    """

    def __init__(
        self,
        gold: Sequence[Sentence],
        predicted: Sequence[Tags],
        scheme: Scheme,
        predicted_scheme: Scheme | None = None,
        strict: bool = False,
    ) -> None:
        """`strict`: count only the spans that are spelt as their scheme requires."""
        self.sentences, self.scheme, self._is_strict = gold, scheme, strict
        self._gold = [sentence.tags or [] for sentence in gold]
        self._predicted = predicted
        self._predicted_scheme = predicted_scheme or scheme
        self._all_found = [_spans(tags, self._predicted_scheme, strict) for tags in predicted]
        self._found = list(map(_judged, self._all_found, self._gold))
        self._wanted = [_judged(_spans(tags, scheme, strict), tags) for tags in self._gold]

    def headline(self) -> float:
        """F1 for spans, accuracy for plain labels."""
        return float(bootstrap.score_of(self.tallies.sum(axis=0)))

    @cached_property
    def tallies(self) -> Ints:
        """(sentences, 3): right, found and wanted spans; or tokens, for plain labels."""
        if self.scheme.has_spans:
            pairs = zip(self._wanted, self._found, strict=True)
            rows = [(len(set(a).intersection(b)), len(b), len(a)) for a, b in pairs]
        else:
            known = [len(tags) - tags.count(UNKNOWN) for tags in self._gold]
            hits = (sum(map(eq, a, b)) for a, b in zip(self._gold, self._predicted, strict=True))
            rows = list(zip(hits, known, known, strict=True))
        return np.array(rows, np.int64).reshape(-1, 3)

    def verdicts(self) -> list[bool | None]:
        """For each predicted span, or each token of plain labels: whether it is right, if known."""
        if not self.scheme.has_spans:
            return [None if a == UNKNOWN else a == b for a, b in self._token_pairs()]
        return [
            span in wanted if span in judged else None
            for spans, judged, wanted in zip(
                self._all_found, map(set, self._found), map(set, self._wanted), strict=True
            )
            for span in spans
        ]

    def mistakes(self) -> Iterator[tuple[int, list[Mistake]]]:
        """Those of each sentence that has any, with its index. A plain label is a span of one."""
        for index in (self.tallies.min(axis=1) < self.tallies.max(axis=1)).nonzero()[0].tolist():
            if self.scheme.has_spans:
                yield index, mistakes(*self.spans(index))
            else:
                pairs = zip(*self.spans(index), strict=True)
                yield index, [Mistake("wrong_label", a, b) for a, b in pairs if a != b]

    def spans(self, index: int) -> tuple[list[Span], list[Span]]:
        """The gold and the predicted ones of a sentence, as far as they are scored."""
        if self.scheme.has_spans:
            return self._wanted[index], self._found[index]
        known = [i for i, tag in enumerate(self._gold[index]) if tag != UNKNOWN]
        wanted, found = (
            [Span(side[index][i], i, i + 1) for i in known]
            for side in (self._gold, self._predicted)
        )
        return wanted, found

    def report(self, training: Container[str] | None = None) -> Report:
        """`training` holds the entities of the training data; for plain labels, the words."""
        pairs = Counter(self._token_pairs())
        known = {pair: count for pair, count in pairs.items() if pair[0] != UNKNOWN}
        standard, tokens = self.scheme.standard, sum(known.values())
        hits = sum(count for (a, b), count in known.items() if standard(a) == standard(b))
        report: Report = {"tokens": tokens, "sentences": len(self._gold)}
        report |= {"scheme": self.scheme.name, "strict": self._is_strict}
        report["accuracy"] = hits / max(tokens, 1)
        if self.scheme.has_spans:
            report |= _rates(*self.tallies.sum(axis=0).tolist())
            confusion, per_label = self._span_confusion(), self._per_span_label()
            kinds = Counter(m.kind for _, found in self.mistakes() for m in found)
            errors = {kind: kinds[kind] for kind in KINDS}
        else:
            confusion, per_label = Counter(known), _per_plain_label(known)
            errors = {"wrong_label": tokens - hits}
        report["interval"] = bootstrap.interval(self.tallies)
        if training is not None:
            by_novelty = (
                self._spans_by_novelty if self.scheme.has_spans else self._tokens_by_novelty
            )
            report |= {"seen": by_novelty(training, True), "unseen": by_novelty(training, False)}
        table: Report = {}
        for (wanted, found), count in sorted(confusion.items()):
            table.setdefault(wanted, {})[found] = count
        return report | {"per_label": per_label, "errors": errors, "confusion": table}

    def error_list(self) -> list[Report]:
        def described(sentence: Sentence, span: Span | None) -> Report | None:
            return span and {"text": _text(sentence, span), **span._asdict()}

        return [
            {
                "where": (sentence := self.sentences[index]).where(mistake.extent[0]),
                "kind": mistake.kind,
                "gold": described(sentence, mistake.gold),
                "predicted": described(sentence, mistake.predicted),
            }
            for index, found in self.mistakes()
            for mistake in found
        ]

    def _token_pairs(self) -> Iterator[tuple[str, str]]:
        """Gold and predicted, both in the gold scheme."""
        predicted: Iterable[Tags] = self._predicted
        if self._predicted_scheme.name != self.scheme.name:
            read, spell = self._predicted_scheme.spans, self.scheme.tags
            predicted = (spell(read(tags), len(tags)) for tags in predicted)
        return zip(chain.from_iterable(self._gold), chain.from_iterable(predicted), strict=True)

    def _span_confusion(self) -> Counter[tuple[str, str]]:
        """The two labels of each stretch of tokens that is a span on either side."""
        pairs = []
        for wanted, found in zip(self._wanted, self._found, strict=True):
            labels = {(start, end): label for label, start, end in found}
            pairs += [(label, labels.pop((start, end), NO_SPAN)) for label, start, end in wanted]
            pairs += [(NO_SPAN, label) for label in labels.values()]
        return Counter(pairs)

    def _spans_by_novelty(self, training: Container[str], is_seen: bool) -> Report:
        wanted, found = (
            {
                (index, span)
                for index, spans in enumerate(side)
                for span in spans
                if (_text(self.sentences[index], span) in training) is is_seen
            }
            for side in (self._wanted, self._found)
        )
        return _rates(len(wanted & found), len(found), len(wanted)) | {"support": len(wanted)}

    def _tokens_by_novelty(self, training: Container[str], is_seen: bool) -> Report:
        tokens = list(chain.from_iterable(sentence.tokens for sentence in self.sentences))
        # Each word is looked up once, since that may mean hashing it.
        words = {word for word in set(tokens) if (word in training) is is_seen}
        hits = [
            gold == guess
            for token, (gold, guess) in zip(tokens, self._token_pairs(), strict=True)
            if token in words and gold != UNKNOWN
        ]
        return {"tokens": len(hits), "accuracy": sum(hits) / len(hits) if hits else None}

    def _per_span_label(self) -> Report:
        from seqeval.metrics.sequence_labeling import precision_recall_fscore_support  # slow

        sides = (self._wanted, self._found)
        labels = sorted({span.label for side in sides for spans in side for span in spans})
        if not labels:
            return {}
        # seqeval misreads other schemes and some labels, so it gets IOB2 and numbers that sort.
        code = {label: f"L{number:07}" for number, label in enumerate(labels)}
        gold: list[Tags] = []
        predicted: list[Tags] = []
        for wanted, found in filter(any, zip(*sides, strict=True)):
            # It is slow for each token, so a stretch with no edge in it is given as one.
            edges = sorted({edge for span in (*wanted, *found) for edge in span[1:]})
            place = {edge: index for index, edge in enumerate(edges)}
            for spans, out in ((wanted, gold), (found, predicted)):
                moved = [Span(code[label], place[a], place[b]) for label, a, b in spans]
                out.append(Scheme("iob2").tags(moved, len(edges) - 1))
        columns = precision_recall_fscore_support(gold, predicted, average=None, zero_division=0)
        return {
            label: {"precision": float(p), "recall": float(r), "f1": float(f), "support": int(n)}
            for label, p, r, f, n in zip(labels, *columns, strict=True)
        }


class Assessment(NamedTuple):
    comparison: Comparison
    report: Report


def _per_plain_label(pairs: dict[tuple[str, str], int]) -> Report:
    wanted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for (gold, guess), count in pairs.items():
        wanted[gold] += count
        found[guess] += count
    return {
        label: _rates(pairs.get((label, label), 0), found[label], wanted[label])
        | {"support": wanted[label]}
        for label in sorted(wanted | found)
    }


def _spans(tags: Tags, scheme: Scheme, strict: bool) -> list[Span]:
    spans = scheme.spans(tags)
    ill_formed = {span for span, _ in scheme.faults(tags)} if strict else ()
    return [span for span in spans if span not in ill_formed] if ill_formed else spans


def _judged(spans: list[Span], gold: Tags) -> list[Span]:
    if not spans or UNKNOWN not in gold:
        return spans
    return [span for span in spans if UNKNOWN not in gold[max(span.start - 1, 0) : span.end + 1]]


def _text(sentence: Sentence, span: Span) -> str:
    return " ".join(sentence.tokens[span.start : span.end])


def _rates(right: int, found: int, wanted: int) -> dict[str, float]:
    return {
        "precision": right / max(found, 1),
        "recall": right / max(wanted, 1),
        "f1": 2 * right / max(found + wanted, 1),
    }
