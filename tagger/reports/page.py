"""Scores, errors and a model's curves as one HTML page."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from tagger import pages
from tagger.errors import file_name
from tagger.evaluation.scores import Comparison, Report
from tagger.reports.charts import Grid, Plot, plot, shaded
from tagger.reports.scores import confused_labels, label_name, score_rows, summary
from tagger.reports.tables import transition_rows
from tagger.schemes import Span

_WIDEST_GRID = 60
_CURVES = {
    "dev_f1": ("dev F1", 100),
    "dev_accuracy": ("dev accuracy", 100),
    "loss": ("loss", 1),
    "log_likelihood": ("log-likelihood", 1),
}


class Example(NamedTuple):
    where: str
    keys: str  # for the filter
    sides: list[tuple[list[pages.Piece], set[int]]]  # gold and predicted, with the wrong pieces


def report_page(
    title: str, comparison: Comparison, report: Report, model: dict[str, Any] | None = None
) -> Iterator[str]:
    """`model` is what `inspect` knows, where the tags came from a model."""
    labels = list(report["per_label"])
    stream = (
        pages.templates()
        .get_template("report.html")
        .stream(
            title=title,
            parts=pages.parts(),
            rows=score_rows(report),
            summary=summary(report),
            confusion=_confusion(report["confusion"]),
            calibration=_calibration(report),
            learning=model and _learning(model.get("history", [])),
            transitions=model and _transitions(model["transitions"]),
            labels=list(map(label_name, labels)),
            kinds=report["errors"],
            colours=pages.colours(labels),
            section=pages.SECTION,
            examples=_examples(comparison, {label: n for n, label in enumerate(labels)}),
        )
    )
    stream.enable_buffering(2000)
    yield from stream


def _examples(comparison: Comparison, numbers: dict[str, int]) -> Iterator[Example]:
    for index, mistakes in comparison.mistakes():
        sentence, sides = comparison.sentences[index], []
        keys = {f"{numbers[span.label]}/{m.kind}" for m in mistakes for span in m[1:] if span}
        for side, spans in enumerate(comparison.spans(index), 1):
            wrong: set[Span | Any] = {mistake[side] for mistake in mistakes}
            # With a label on every token, the right ones would hide the wrong.
            shown = spans if comparison.scheme.has_spans else [s for s in spans if s in wrong]
            places = {2 * number + 1 for number, span in enumerate(shown) if span in wrong}
            sides.append((pages.pieces(sentence.tokens, shown, " "), places))
        yield Example(
            file_name(sentence.where(mistakes[0].extent[0])), " ".join(sorted(keys)), sides
        )


def _confusion(confusion: Report) -> Grid:
    everything = confused_labels(confusion)
    totals = {label: sum(confusion.get(label, {}).values()) for label in everything}
    kept = set(sorted(everything, key=totals.__getitem__, reverse=True)[:_WIDEST_GRID])
    labels = [label for label in everything if label in kept]
    rows = []
    for gold in labels:
        counts = [confusion.get(gold, {}).get(guess, 0) for guess in labels]
        cells = [
            shaded(f"{n:,}" if n else "", math.sqrt(n / max(totals[gold], 1)), guess == gold)
            for guess, n in zip(labels, counts, strict=True)
        ]
        rows.append((label_name(gold), cells))
    return Grid(list(map(label_name, labels)), rows, len(everything) - len(labels))


def _transitions(table: dict[str, Any]) -> Grid:
    columns, rows = transition_rows(table)
    shown = {tag: row[:_WIDEST_GRID] for tag, row in list(rows.items())[: _WIDEST_GRID + 1]}
    peak = max((abs(x) for row in shown.values() for x in row if x), default=1)
    cells = [
        (
            tag,
            [
                shaded("", 0, True) if x is None else shaded(f"{x:.2f}", abs(x) / peak, x > 0)
                for x in row
            ],
        )
        for tag, row in shown.items()
    ]
    return Grid(columns[:_WIDEST_GRID], cells, max(0, len(table["tags"]) - _WIDEST_GRID))


def _calibration(report: Report) -> Plot | None:
    points = [
        (b["confidence"], b["precision"], f"{b['precision']:.1%} of {b['count']:,} are right")
        for b in report.get("calibration", {}).get("bins", ())
    ]
    return plot("confidence", "share that is right", points, both=(0, 1)) if points else None


def _learning(epochs: list[dict[str, float]]) -> Plot | None:
    for key, (name, scale) in _CURVES.items():
        points = [(e["epoch"], scale * e[key], f"{scale * e[key]:.2f}") for e in epochs if key in e]
        if len(points) > 1:
            return plot("epoch", name, points)
    return None
