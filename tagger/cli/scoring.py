"""The output that `eval` and `score` share."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from tagger.cli.console import as_json, emit, require_other_file
from tagger.errors import TaggerError

if TYPE_CHECKING:
    from tagger.evaluation.scores import Comparison, Report


def require_places(output: str | None, html: str | None, inputs: Sequence[str | None]) -> None:
    if html and Path(html).resolve() == Path(output or "-").resolve():
        raise typer.BadParameter("the page needs a file of its own", param_hint="--html")
    if html and html.startswith("--"):
        raise typer.BadParameter("name the file for the page", param_hint="--html")
    require_other_file(output, inputs)
    require_other_file(html, inputs, "--html")
    with suppress(OSError):  # `eval --html test.conll` is an easy slip
        if html and Path(html).is_file() and Path(html).suffix.lower() not in (".html", ".htm"):
            raise TaggerError(
                f"{html}: --html would replace this file. Name a new one, or an .html file."
            )


def emit_scores(
    path: str | None, comparison: "Comparison", report: "Report", json: bool, lists_errors: bool
) -> None:
    from tagger.reports.scores import error_report, score_table

    if lists_errors:
        report = report | {"error_list": comparison.error_list()}
    if json:
        emit([as_json(report)], path)
    else:
        emit([score_table(report), error_report(report) if lists_errors else ""], path)


def emit_page(
    path: str,
    title: str,
    comparison: "Comparison",
    report: "Report",
    model: dict[str, Any] | None = None,
) -> None:
    from tagger.reports.page import report_page

    emit(report_page(title, comparison, report, model), path)
