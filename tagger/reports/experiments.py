"""Sweeps, comparisons and audits as text."""

from typing import Any

from tagger.errors import counted, printable
from tagger.reports.scores import label_name
from tagger.reports.tables import aligned

_SIGNIFICANT = 0.05
_LONGEST_CELL = 36


def sweep_table(results: dict[str, Any]) -> str:
    groups = results["groups"]
    parts = [part for part in ("dev", "test") if all(part in group for group in groups)]
    keys = list(groups[0]["settings"])
    rows = [[*keys, "runs", *(f"{part} {groups[0][part]['measure']}" for part in parts)]]
    rows += [
        [*group["settings"].values(), str(len(group["runs"])), *(_spread(group[p]) for p in parts)]
        for group in groups
    ]
    return "\n".join([*aligned(rows, left=len(keys)), ""])


def comparison_table(report: dict[str, Any]) -> str:
    systems = report["systems"]
    letters = [f"({number})" for number in range(1, len(systems) + 1)]
    names = [
        printable(f"{letter} {s['name']}") + f", {len(s['members'])} runs" * (len(s["members"]) > 1)
        for letter, s in zip(letters, systems, strict=True)
    ]
    labels = sorted({label for system in systems for label in system["per_label"]})
    blank = [""] * (len(systems) + 1)
    rows = [["", *letters]]
    rows += [[key, *(_setting(s["config"][key]) for s in systems)] for key in systems[0]["config"]]
    rows += [blank] * bool(systems[0]["config"])
    for label in labels:
        scores = (system["per_label"].get(label, {"f1": 0})["f1"] for system in systems)
        rows.append([f"F1 {label_name(label)}", *(f"{100 * score:.2f}" for score in scores)])
    tests = [system["difference"] for system in systems[1:]]
    rows += [
        blank,
        [report["measure"], *map(_spread, systems)],
        ["against (1)", "", *(f"{100 * t['value']:+.2f}" for t in tests)],
        ["95% interval", "", *(f"{100 * t['low']:+.2f} to {100 * t['high']:+.2f}" for t in tests)],
        ["p", "", *(f"{t['p_value']:.4f}" for t in tests)],
        ["significant", "", *("yes" if t["p_value"] < _SIGNIFICANT else "no" for t in tests)],
    ]
    method = (
        f"paired bootstrap: {counted(report['resamples'], 'resample')} of the "
        f"{counted(report['sentences'], 'sentence')} of {report['gold']}"
    )
    return "\n".join([*names, "", *aligned(rows), "", method, ""])


def audit_list(report: dict[str, Any]) -> str:
    lines = []
    for suspect in report["suspects"]:
        given, proposed, tokens, before, after = (
            " ".join(suspect[key]) for key in ("given", "proposed", "tokens", "before", "after")
        )
        change = f"{given} -> {proposed} ({suspect['probability']:.3f})"
        lines.append(
            printable(f"{suspect['where']}: {change}: " + f"{before} [{tokens}] {after}".strip())
        )
    return "".join(f"{line}\n" for line in lines)


def _spread(scores: dict[str, Any]) -> str:
    deviation = "" if scores["deviation"] is None else f" ± {100 * scores['deviation']:.2f}"
    return f"{100 * scores['mean']:.2f}{deviation}"


def _setting(value: Any) -> str:
    text = (
        "-"
        if value is None
        else ", ".join(map(str, value))
        if isinstance(value, list)
        else str(value)
    )
    return text if len(text) <= _LONGEST_CELL else "…" + text[1 - _LONGEST_CELL :]
