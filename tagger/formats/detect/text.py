"""Raw and tokenised text, which have a line for a record and no columns to choose."""

from itertools import pairwise

from tagger.errors import NoTagsError
from tagger.formats.detect.evidence import missing_evidence
from tagger.formats.detect.sample import Sample
from tagger.formats.layouts import Layout
from tagger.formats.request import Request
from tagger.reading import Format, setting

_WIDTHS = range(40, 133)  # that text is wrapped at
_FEWEST_BREAKS = 3
_UNWRAP = r"perl -0777 -pe 's/(?<=\S)[ \t]*\r?\n[ \t]*(?=\S)/ /g'"


def text_layout(sample: Sample, request: Request) -> Layout:
    layout = _without_columns("text", sample, request)
    if request.options.format is None and _is_hard_wrapped(sample.lines):
        raise sample.error(
            "its lines break off in the middle of sentences, which would cut names in two. Join "
            f"each paragraph's lines with: {_UNWRAP}. To tag each line apart, give --from text."
        )
    return layout


def tokens_layout(sample: Sample, request: Request) -> Layout:
    return _without_columns("tokens", sample, request)


def _is_hard_wrapped(lines: list[str]) -> bool:
    """Whether lines break where the next word would not fit, and sentences run on over them."""
    lines = [line.rstrip() for line in lines]
    breaks = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    if len(breaks) < _FEWEST_BREAKS or not any(line.endswith((".", "?", "!")) for line in lines):
        return False
    lengths = sorted(len(line) for line, _ in breaks)
    width = lengths[int(0.9 * len(lengths))]
    running_on = [
        word
        for line, word in breaks
        if 0.9 * width < len(line) + 1 + len(word) and len(line) <= width and line[-1] not in ".?!"
    ]
    has_small_starts = 3 * sum(word[0].islower() for word in running_on) > len(running_on)
    has_inner_stops = 4 * sum(". " in line for line, _ in breaks) > len(breaks)
    is_prose = has_small_starts or has_inner_stops
    return is_prose and width in _WIDTHS and len(running_on) > 0.6 * len(breaks)


def _without_columns(format: Format, sample: Sample, request: Request) -> Layout:
    if request.want.needs_tags and any(line.strip() for line in sample.lines):
        raise NoTagsError(
            f"{sample.name}: read as {format}, which holds no tags. Give a token and its tag a "
            f"line, or name the format with {setting('format')}."
        )
    if request.evidence:
        why = f"this is read as {format}, which has no columns"
        raise missing_evidence(sample.name, request.evidence[0], why)
    return Layout(format=format)
