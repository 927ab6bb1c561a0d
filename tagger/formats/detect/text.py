"""Raw and tokenised text, which have a line for a record and no columns to choose."""

from tagger.errors import NoTagsError
from tagger.formats.detect.evidence import missing_evidence
from tagger.formats.detect.sample import Sample
from tagger.formats.layouts import Layout
from tagger.formats.request import Request
from tagger.reading import Format, setting


def text_layout(sample: Sample, request: Request) -> Layout:
    return _without_columns("text", sample, request)


def tokens_layout(sample: Sample, request: Request) -> Layout:
    return _without_columns("tokens", sample, request)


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
