"""What `check` found, as text."""

from collections import Counter
from typing import Any

from tagger.errors import counted, printable, some

_SHOWN = 10  # warnings of each kind


def corpus_report(report: dict[str, Any], shows_all: bool) -> str:
    lines = []
    for file in report["files"]:
        lengths = file["lengths"]
        labels = [f"{printable(x) or '(spans)'} {n:,}" for x, n in file["labels"].items()]
        size = ", ".join(counted(file[f"{unit}s"], unit) for unit in ("sentence", "token"))
        if file["unknown_tags"]:
            size += f", {counted(file['unknown_tags'], 'unknown tag')}"
        if file["spans_inside_tokens"]:
            size += f", {counted(file['spans_inside_tokens'], 'span')} with an edge inside a word"
        lines += [
            file["file"],
            f"  format     {', '.join(filter(None, [file['format'], printable(file['layout'])]))}",
            f"  scheme     {file['scheme'] or 'no tags'}",
            f"  size       {size}",
            f"  lengths    {lengths['min']:,} to {lengths['max']:,}, median {lengths['median']:g}",
            f"  labels     {some(labels, 30) or 'none'}",
            "",
        ]
    kinds: Counter[str] = Counter()
    for warning in report["warnings"]:
        kinds[warning["kind"]] += 1
        if shows_all or kinds[warning["kind"]] <= _SHOWN:
            lines.append(f"warning: {warning['where']}: {warning['message']}")
    for kind, count in kinds.items():
        if count > _SHOWN and not shows_all:
            lines.append(f"{count - _SHOWN:,} more of the kind {kind}; --all lists them")
    lines += [f"error: {error['where']}: {error['message']}" for error in report["errors"]]
    totals = (counted(len(report[f"{kind}s"]), kind) for kind in ("error", "warning"))
    return "\n".join([*lines, ", ".join(totals), ""])
