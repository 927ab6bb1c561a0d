"""Scores as a table."""

import textwrap

from tagger.errors import counted, printable
from tagger.evaluation.scores import Report

_RATES = ("precision", "recall", "f1")


def score_table(report: Report) -> str:
    rows = {printable(label) or "(spans)": row for label, row in report["per_label"].items()}
    width = max([len("overall"), *map(len, rows)])

    def line(name: str, row: Report, support: int) -> str:
        return (
            f"{name:<{width}}" + "".join(f"{100 * row[r]:11.2f}" for r in _RATES) + f"{support:11,}"
        )

    lines = [
        " " * width + "".join(f"{title:>11}" for title in ("precision", "recall", "F1", "gold"))
    ]
    lines += [line(name, row, row["support"]) for name, row in rows.items()]
    if "f1" in report:
        lines.append(line("overall", report, sum(row["support"] for row in rows.values())))
    size = f"{counted(report['tokens'], 'token')} in {counted(report['sentences'], 'sentence')}"
    lines += ["", f"accuracy {100 * report['accuracy']:.2f} on {size}"]
    if mapping := report.get("many_to_one"):
        pairs = ", ".join(f"{state} {printable(tag)}" for state, tag in mapping.items())
        lines[-1] = f"many-to-one {lines[-1]}"
        lines += textwrap.wrap(f"each state stands for its commonest gold tag here: {pairs}", 100)
    for name in ("seen", "unseen"):
        if (part := report.get(name)) and part["tokens"]:
            size = counted(part["tokens"], "token")
            lines.append(f"accuracy {100 * part['accuracy']:.2f} on {size} {name} in training")
    return "\n".join([*lines, ""])
