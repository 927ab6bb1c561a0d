"""The HTML pages, in Chromium."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = ["<script>alert(1)</script>", '"><img/src=x/onerror=alert(1)>', "&amp;", "{{7*7}}"]
_QUIET = ("background-networking", "component-update", "sync", "quic", "gpu")


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path,
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=[f"--disable-{name}" for name in _QUIET],
        )


@pytest.fixture
def visit(browser):
    """Open a file. The page may ask for nothing else, and may raise no error or dialog."""
    page, events = browser.new_page(), []
    page.on("request", lambda r: r.is_navigation_request() or events.append(r.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))

    def visit(name):
        page.goto(Path(name).absolute().as_uri())
        return page

    yield visit
    page.close()
    assert events == []


def labels(locator):
    return [mark.get_attribute("data-label") for mark in locator.locator("mark").all()]


def test_the_report_has_its_parts_and_filters(run, ner_model, visit):
    report = json.loads(run("eval", "-m", ner_model, "--html", "r.html", "--errors", "--json").out)
    page = visit("r.html")
    assert f"{100 * report['f1']:.2f}" in page.inner_text("#scores")
    assert page.locator("#learning circle").count() == 12
    assert page.locator("#calibration circle").count() == len(report["calibration"]["bins"])
    assert page.locator("#transitions tr").count() == 2 + 13
    assert "(none)" in page.inner_text("#confusion")
    shown, everything = page.locator("article:not([hidden])"), page.locator("article").count()
    page.select_option("#label", label="LOC")
    assert 0 < shown.count() < everything and page.inner_text("#shown") == f"{shown.count()} shown"
    assert all("LOC" in labels(article) for article in shown.all())
    page.select_option("#kind", "missed")
    missed = [
        e for e in report["error_list"] if e["kind"] == "missed" and e["gold"]["label"] == "LOC"
    ]
    assert shown.count() <= len(missed) and bool(shown.count()) == bool(missed)


def test_tokens_labels_and_file_names_stay_text_in_the_report(run, visit):
    rows = [
        f"{token}\tB-{HOSTILE[1]}\tB-{HOSTILE[index % 2]}\n" for index, token in enumerate(HOSTILE)
    ]
    Path("<b>.conll").write_text("".join(rows))
    assert run("score", "<b>.conll", "--html", "r.html", "--token-column", "1").status == 0
    page = visit("r.html")
    assert page.locator("article p").first.text_content() == " ".join(HOSTILE)
    assert labels(page.locator("article p").last)[:2] == HOSTILE[:2]
    assert "<b>.conll" in page.inner_text("h1") and page.locator("img").count() == 0


@pytest.mark.parametrize("flags", [[], ["--confidence"]])
def test_predict_highlights_the_entities_in_the_text(run, ner_model, visit, flags):
    lines = ["Ingrid Solberg  moved to Lisbon.", " ".join(HOSTILE)] * 120
    Path("a.txt").write_text("\n".join(lines))
    arguments = ("predict", "a.txt", "-m", ner_model, "--from", "text")
    run(*arguments, "--to", "html", "-o", "p.html", *flags)
    page = visit("p.html")
    assert page.locator("p").all_text_contents() == lines
    entities = json.loads(run(*arguments).out.split("\n")[0])["entities"]
    first = page.locator("p").first
    assert entities and first.locator("mark").all_text_contents() == [e["text"] for e in entities]
    assert [label.split()[0] for label in labels(first)] == [e["label"] for e in entities]


def test_convert_shows_gold_tags_and_nothing_is_a_page_too(run, ner_model, visit):
    Path("a.conll").write_text("Ada B-PER\nMoen I-PER\nleft O\nOslo B-LOC\n\nNo O\n")
    run("convert", "a.conll", "--to", "html", "-o", "a.html")
    page = visit("a.html")
    assert page.locator("p").all_text_contents() == ["Ada Moen left Oslo", "No"]
    assert labels(page) == ["PER", "LOC"]
    Path("empty.conll").touch()
    run("predict", "empty.conll", "-m", ner_model, "--to", "html", "-o", "e.html")
    assert visit("e.html").title() == "Tagged text"


def test_a_page_never_replaces_its_input(run, ner_model):
    Path("a.conll").write_text("Ada B-PER B-PER\n")
    assert run("score", "a.conll", "--html", "a.conll").status == 1
    assert run("convert", "a.conll", "--to", "html", "-o", "a.conll").status == 1
    assert run("predict", "a.conll", "-m", ner_model, "--to", "html", "-o", "a.conll").status == 1
    assert Path("a.conll").read_text() == "Ada B-PER B-PER\n"
