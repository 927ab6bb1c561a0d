"""The layout of a column file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from tagger.formats.cells import has_bare_quotes
from tagger.formats.column import columns_of, looks_prefixed
from tagger.formats.conll_lines import (
    COLUMN_NAMES,
    EMPTY_CELLS,
    METADATA,
    RANGE,
    WORDS,
    Dialect,
    is_document_mark,
    sample_rows,
)
from tagger.formats.detect.sample import Sample
from tagger.formats.detect.table import is_header, with_roles
from tagger.formats.layouts import ConllLayout
from tagger.formats.names import DOCUMENT_NAMES, plain_name
from tagger.formats.paragraphs import is_blank
from tagger.formats.request import Request

_HEADER_LINES = 2000  # enough to tell a header from the rows below it


def conll_layout(sample: Sample, request: Request) -> ConllLayout:
    dialect = _dialect(sample.lines, request)
    sentences = sample_rows(sample.lines, dialect)
    if not sentences:
        return ConllLayout(dialect=dialect)
    is_declared = request.options.format or request.options.token_column
    is_one_line = dialect.separator == " " and sum(map(len, sentences)) == 1
    if is_one_line and not is_declared and has_several_words(sentences[0][0]):
        as_prose = ", which holds no tags" if request.want.needs_tags else " (--from text)"
        raise sample.error(
            f"its one line looks like prose{as_prose}. If it is a token and its columns, say so "
            "with --from conll."
        )
    columns = columns_of(sentences, dialect.header or dialect.declared)
    documents = tuple(c.index for c in columns if plain_name(c.name) in DOCUMENT_NAMES)
    layout = ConllLayout(dialect=dialect, documents=documents)
    return with_roles(layout, sample.name, columns, request)


def usual_dialect(lines: Sequence[str]) -> Dialect:
    """The separator and the width that most rows have."""
    rows = [r for r in lines if not (is_blank(r) or EMPTY_CELLS.fullmatch(r))]
    rows = [row for row in rows if not is_document_mark(row)]
    rows = [r for r in rows if r[0] != "#"] or [r for r in rows if not METADATA.match(r)]
    if not rows:
        return Dialect()
    tabbed = [row for row in rows if "\t" in row.rstrip(" \t").lstrip("\t")]
    if 2 * len(tabbed) < len(rows):
        widths = Counter(len(WORDS.findall(row)) for row in rows)
        width = max(widths, key=lambda w: (widths[w], w))
        return Dialect(" " if width > 1 else "\t", width)
    # Cells at the end of a row may be empty, and rows may end in stray tabs.
    ranges = Counter((r.rstrip(" \t").count("\t") + 1, r.count("\t") + 1) for r in tabbed)
    fits = {w: sum(n for (low, high), n in ranges.items() if low <= w <= high) for w, _ in ranges}
    width = max(fits, key=lambda w: (fits[w], w))
    return Dialect("\t", width, may_quote=not has_bare_quotes(rows))


def _dialect(lines: list[str], request: Request) -> Dialect:
    dialect = usual_dialect(lines)
    certain = [line for line in lines if not line.startswith("#")]  # neither comments nor hashtags
    if lines and lines[0].startswith(COLUMN_NAMES):
        names = tuple(lines[0].removeprefix(COLUMN_NAMES).split())
        dialect = replace(dialect, declared=names if len(names) == dialect.width else ())
    if dialect.declared or any(map(RANGE.match, certain)):
        words = sample_rows(certain, with_ranges := replace(dialect, has_ranges=True))
        if dialect.width > 1 and words and columns_of(words, None)[0].is_index:
            dialect = with_ranges
    rows = list(chain.from_iterable(sample_rows(certain[:_HEADER_LINES], dialect)))
    if rows and not dialect.declared and is_header(rows[0], rows[1:], request.options):
        dialect = replace(dialect, header=tuple(rows[0]))
    labels = [
        (column.index, frozenset(column.counts))
        for column in columns_of(sample_rows(certain, dialect), None)
        if column.is_closed and not column.is_index
    ]
    return replace(dialect, labels=tuple(labels))


def has_several_words(cells: Sequence[str]) -> bool:
    """A row has one word, and perhaps its lemma, among tags and numbers."""
    words = [cell for cell in cells if cell != cell.upper() and not looks_prefixed(cell)]
    return len({word[:2].lower() for word in words}) > 1
