"""Read files for `check`, going on past their errors to find more."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from tagger.errors import Notify, TaggerError
from tagger.evaluation.checks import Problem, describe, find_problems
from tagger.formats import Reader, Request, Want, read_labelled
from tagger.reading import ReadOptions
from tagger.scheme_detection import foreign_tags, likeliest_scheme, mark_unknown
from tagger.schemes import Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_MOST_ERRORS = 100  # in a file; by then it is not what it was taken for
_PLACE = re.compile(r"(.*?(?::\d+)?): (.*)", re.DOTALL)


def survey(paths: Sequence[str], options: ReadOptions, notify: Notify) -> dict[str, Any]:
    """What `check --json` prints."""
    errors: list[Problem] = []
    files: dict[str, tuple[Reader, list[Sentence]]] = {}
    for path in dict.fromkeys(paths):
        found, failures = _read(path, options, notify)
        errors += map(_as_problem, failures)
        if found and not failures:
            files[found[0].source.name] = found
    everything = [sentence for _, sentences in files.values() for sentence in sentences]
    try:
        mark_unknown(everything, options.unknown_tag, options.scheme)
    except TaggerError as error:
        errors.append(_as_problem(error))
    scheme = likeliest_scheme(everything, options.scheme)
    warnings: list[Problem] = []
    sound: dict[str, list[Sentence]] = {}
    for name, (_, sentences) in files.items():
        if all(sentence.tags is None for sentence in sentences):
            warnings.append(Problem("no_tags", name, "there are no tags to train on or score"))
        if faults := list(islice(_tag_errors(sentences, scheme), _MOST_ERRORS)):
            errors += faults
        else:
            sound[name] = sentences
    warnings += find_problems(sound, scheme)
    return {
        "files": [_description(*files[name], scheme) for name in sound],
        "errors": [problem._asdict() for problem in errors],
        "warnings": [problem._asdict() for problem in warnings],
    }


def _read(
    path: str, options: ReadOptions, notify: Notify
) -> tuple[tuple[Reader, list[Sentence]] | None, list[TaggerError]]:
    failures: list[TaggerError] = []

    def collect(error: TaggerError) -> None:
        if len(failures) + 1 >= _MOST_ERRORS:
            raise TaggerError(f"{error} The file is read no further.")
        failures.append(error)

    try:
        request = Request(Want.GOLD_IF_ANY, options, notify=notify, on_bad_row=collect)
        return read_labelled(path, request), failures
    except TaggerError as error:
        return None, [*failures, error]


def _tag_errors(sentences: list[Sentence], scheme: Scheme) -> Iterator[Problem]:
    if all(sentence.tags is None for sentence in sentences):
        return
    for sentence in sentences:
        if sentence.tags is None:
            yield Problem("missing_tags", sentence.where(), "this sentence has no tags. Add them.")
    try:
        TagSet.fit(sentences, scheme)
    except TaggerError as error:
        yield _as_problem(error)
        return
    yield from (Problem("foreign_tag", *fault) for fault in foreign_tags(sentences, scheme))


def _as_problem(error: TaggerError) -> Problem:
    match = _PLACE.fullmatch(str(error))
    return Problem("unreadable", *(match.groups() if match else ("", str(error))))


def _description(reader: Reader, sentences: list[Sentence], scheme: Scheme) -> dict[str, Any]:
    return {
        "file": reader.source.name,
        "format": reader.layout.format,
        "layout": reader.layout.description,
        "scheme": scheme.name if sentences[0].tags else None,
        **describe(sentences, scheme),
    }
