"""Scores and errors as text."""

import textwrap

from tagger.errors import counted, printable, quote
from tagger.evaluation.scores import NO_SPAN, Report, measure_of
from tagger.reports.tables import aligned

_RATES = ("precision", "recall", "f1")
_WIDEST_MATRIX = 20  # labels; beyond that, the commonest confusions are listed
_CONFUSIONS = 30


def label_name(label: str) -> str:
    return label or "(spans)"


def score_rows(report: Report) -> list[tuple[str, Report]]:
    rows = [(label_name(label), row) for label, row in report["per_label"].items()]
    if "f1" in report:
        rows.append(("overall", report | {"support": sum(row["support"] for _, row in rows)}))
        rows += [
            (f"  {name}", report[name])
            for name in ("seen", "unseen")
            if report.get(name, {}).get("support")
        ]
    return rows


def score_table(report: Report) -> str:
    cells = [
        [name, *(f"{100 * row[rate]:9.2f}" for rate in _RATES), f"{row['support']:9,}"]
        for name, row in score_rows(report)
    ]
    lines = [*aligned([["", "precision", "recall", "F1", "gold"], *cells]), ""]
    return "\n".join([*lines, *summary(report), ""])


def summary(report: Report) -> list[str]:
    size = f"{counted(report['tokens'], 'token')} in {counted(report['sentences'], 'sentence')}"
    mapping = report.get("many_to_one")
    lines = [f"{'many-to-one ' * bool(mapping)}accuracy {100 * report['accuracy']:.2f} on {size}"]
    for name in ("seen", "unseen"):
        if (part := report.get(name, {})).get("tokens"):
            size = counted(part["tokens"], "token")
            lines.append(f"accuracy {100 * part['accuracy']:.2f} on {size} {name} in training")
    if report["interval"]:
        low, high = (f"{100 * edge:.2f}" for edge in report["interval"])
        lines.append(f"95% interval of the {measure_of(report)}: {low} to {high}")
    if "f1" in report:
        kinds = (f"{count:,} {kind.replace('_', ' ')}" for kind, count in report["errors"].items())
        lines.append(f"errors: {', '.join(kinds)}")
    if mapping:
        pairs = ", ".join(f"{state} {printable(tag)}" for state, tag in mapping.items())
        lines += textwrap.wrap(f"each state stands for its commonest gold tag here: {pairs}", 100)
    if (calibration := report.get("calibration")) and calibration["count"]:
        error = calibration["expected_calibration_error"]
        lines.append(
            f"confidence: expected calibration error {error:.3f}"
            f"; the surer half is {100 * calibration['precision_of_surer_half']:.2f}% right"
        )
    return lines


def error_report(report: Report) -> str:
    """The confusion matrix, then each error."""
    lines = ["", *_confusion(report["confusion"]), ""]
    for error in report["error_list"]:
        sides = (
            f"{side} {printable(span['label'])} {quote(span['text'])}"
            for side in ("gold", "predicted")
            if (span := error[side])
        )
        lines.append(f"{error['where']}: {error['kind'].replace('_', ' ')}: {', '.join(sides)}")
    return "\n".join([*lines, ""])


def confused_labels(confusion: Report) -> list[str]:
    labels = {*confusion, *(label for row in confusion.values() for label in row)}
    return sorted(labels, key=lambda label: (label == NO_SPAN, label))


def _commonest(confusion: Report) -> list[tuple[str, str, int]]:
    pairs = [(a, b, count) for a, row in confusion.items() for b, count in row.items() if a != b]
    return sorted(pairs, key=lambda pair: -pair[2])[:_CONFUSIONS]


def _confusion(confusion: Report) -> list[str]:
    labels = confused_labels(confusion)
    if len(labels) > _WIDEST_MATRIX:
        rows = [[gold, guess, f"{count:,}"] for gold, guess, count in _commonest(confusion)]
        return ["the commonest confusions", *aligned([["gold", "predicted", ""], *rows], left=2)]
    rows = [
        [label_name(gold), *(f"{confusion.get(gold, {}).get(guess, 0):,}" for guess in labels)]
        for gold in labels
    ]
    return ["gold by row, predicted by column", *aligned([["", *map(label_name, labels)], *rows])]
