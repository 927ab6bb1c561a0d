"""The facts of `inspect`, as text."""

from typing import Any

from tagger.errors import counted, printable, some
from tagger.evaluation.scores import measure_of
from tagger.reports.tables import aligned, transition_rows

_WIDEST_TABLE = 20  # tags; beyond that, each tag's likeliest successors are listed
_SUCCESSORS = 5


def model_report(facts: dict[str, Any]) -> str:
    sections = [aligned(_summary(facts), left=2), _transitions(facts["transitions"])]
    if words := facts.get("likeliest_words"):
        rows = [
            [tag, "  ".join(f"{w['word']} {w['probability']:.3g}" for w in found)]
            for tag, found in words.items()
        ]
        sections.append(["likeliest words, with P(word | tag)", *aligned(rows, left=2)])
    if features := facts.get("strongest_features"):
        rows = [
            [tag * (rank == 0), f"{feature['weight']:+6.2f}", feature["feature"]]
            for tag, found in features.items()
            for rank, feature in enumerate(found)
        ]
        sections.append(["strongest features", *aligned(rows, left=3)])
    return "\n\n".join(map("\n".join, sections)) + "\n"


def _summary(facts: dict[str, Any]) -> list[list[str]]:
    settings, data = facts.get("model", {}), facts.get("data", {})
    kind = [
        f"{key} {settings[key]}" for key in ("encoder", "pretrained", "head") if key in settings
    ]
    sizes = [
        counted(facts[f"{n}s"], n)
        for n in ("parameter", "word", "feature", "vector")
        if f"{n}s" in facts
    ]
    scheme = "plain" if facts["scheme"] == "none" else facts["scheme"].upper()
    rows = [
        ["model", facts["folder"]],
        ["type", ", ".join([facts["type"], *kind])],
        ["size", ", ".join([*sizes, f"{facts['bytes'] / 1e3:,.0f} kB"])],
        ["tags", f"{scheme}: {some(facts['tags'], 60)}"],
        ["state", "interrupted; `tagger train --resume` goes on" * facts.get("interrupted", False)],
        ["reads columns", ", ".join(map(str, facts["columns"]))],
        [
            "context",
            f"up to {counted(facts['context'], 'earlier sentence')}" * bool(facts["context"]),
        ],
        ["gazetteers", ", ".join(settings.get("gazetteers", ()))],
        ["teacher", facts.get("teacher") or ""],
    ]
    rows += [
        [part, ", ".join(data.get(part, ()))] for part in ("train", "unlabelled", "dictionary")
    ]
    if (training := facts.get("training")) and training["tokens"]:
        amounts = [
            counted(training[f"{n}s"], n) for n in ("token", "sentence") if training[f"{n}s"]
        ]
        rows.append(["trained on", " in ".join(amounts)])
    for part, report in facts.get("metrics", {}).items():
        source = ", ".join(data.get(part, ())) or "a tenth of train"
        rows.append([part, f"{measure_of(report)} {100 * facts['scores'][part]:.2f} on {source}"])
    return [row for row in rows if row[1]]


def _transitions(table: dict[str, Any]) -> list[str]:
    tags, rows = transition_rows(table)
    digits = 3 if table["kind"] == "probabilities" else 2
    title = f"transition {table['kind']}"
    if len(tags) <= _WIDEST_TABLE:
        cells = [
            [t, *("-" if x is None else f"{x:.{digits}f}" for x in r)] for t, r in rows.items()
        ]
        return [f"{title}, from row to column (- is forbidden)", *aligned([["", *tags], *cells])]
    lines = []
    for tag, row in rows.items():
        best = sorted(
            ((x, t) for x, t in zip(row, tags, strict=True) if x is not None), reverse=True
        )
        lines.append([tag, "  ".join(f"{t} {x:.{digits}f}" for x, t in best[:_SUCCESSORS])])
    return [printable(f"{title}: the highest from each tag; --json has all"), *aligned(lines, 2)]
