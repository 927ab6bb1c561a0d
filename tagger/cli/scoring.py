"""The output that `eval` and `score` share."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import typer

from tagger.cli.console import as_json, emit
from tagger.errors import TaggerError
from tagger.files.output import Output
from tagger.reading import HTML_SUFFIXES, suffix_of

if TYPE_CHECKING:
    from tagger.evaluation.scores import Comparison, Report


def places(
    output: str | None, html: str | None, inputs: Sequence[str | None]
) -> tuple[Output, Output | None]:
    """For the scores, and for the page if there is to be one."""
    scores = Output.of_report(output, inputs)
    if not html:
        return scores, None
    if os.path.realpath(html) == os.path.realpath(scores.path) or scores.replaces(html):
        raise typer.BadParameter("the page needs a file of its own", param_hint="--html")
    if html.startswith("--"):
        raise typer.BadParameter("name the file for the page", param_hint="--html")
    page = Output.of_report(html, inputs, "--html")
    if suffix_of(html) not in HTML_SUFFIXES and page.replaces(html):
        raise TaggerError(  # `eval --html test.conll` is an easy slip
            f"{html}: --html would replace this file. Name a new one, or an .html file."
        )
    return scores, page


def emit_scores(
    output: Output, comparison: "Comparison", report: "Report", json: bool, lists_errors: bool
) -> None:
    from tagger.reports.scores import error_report, score_table

    if lists_errors:
        report = report | {"error_list": comparison.error_list()}
    if json:
        emit([as_json(report)], output)
    else:
        emit([score_table(report), error_report(report) if lists_errors else ""], output)


def emit_page(
    output: Output,
    title: str,
    comparison: "Comparison",
    report: "Report",
    model: dict[str, Any] | None = None,
) -> None:
    from tagger.reports.page import report_page

    emit(report_page(title, comparison, report, model), output)
