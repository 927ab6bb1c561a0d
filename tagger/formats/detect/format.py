"""Tell a file's format from its name and its first lines."""

import re

from tagger.formats import unsupported
from tagger.formats.column import Column, Likeness, columns_of, landmark_column, looks_prefixed
from tagger.formats.conll_lines import COLUMN_NAMES, is_document_mark, outline, sample_rows
from tagger.formats.conllu_fields import NAMES
from tagger.formats.detect.conll import has_several_words, usual_dialect
from tagger.formats.detect.content import (
    holds_foreign_notation,
    holds_sentences,
    is_phrase,
    is_small_set,
    share,
    shows_tags,
)
from tagger.formats.detect.sample import Sample
from tagger.formats.detect.sheet import find_header, groups_rows
from tagger.formats.detect.table import is_header
from tagger.formats.names import SENTENCE_NAMES, TOKEN_NAMES, plain_name
from tagger.formats.paragraphs import is_blank
from tagger.formats.request import Request
from tagger.reading import SUFFIXES, UNTAGGED, Format, ReadOptions

_JSON = re.compile(r'\s*\{\s*"')
_CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}\t*")
_SHEET_ROW = re.compile(r"[^ ]*[,;](?:O|[BIMELSU]-[\w-]+)|.*[,;](?:O|[BIMELSU]-[A-Z_]+)")
_CELLS = re.compile(r"(?=.*[^\W\d])[^\s,;]*(?:[,;][^\s,;]+)+")
_MOST, _ALMOST_ALL = 0.8, 0.95
_MANY_ROWS = 6  # prose does not have so many lines of one length
_LINES_TO_JUDGE = 2000


def detect_format(sample: Sample, request: Request) -> Format:
    declared, found = request.options.format, _format(sample, request)
    other = None
    if declared in (None, "jsonl"):
        other = unsupported.json_format(sample.lines)
    if declared is None and found in (None, "text", "conll"):
        other = other or unsupported.annotation_format(sample.lines)
    if other:
        raise sample.error(unsupported.refusal(other))
    if found is None:
        raise sample.error(
            "its lines could be columns or prose. Say which with --from conll or --from text."
        )
    return found


def shows_format(sample: Sample, request: Request) -> bool:
    """Whether these first lines of a live pipe are enough to start on."""
    lines = sample.lines
    filled = [line for line in lines if not is_blank(line)]
    found = _format(sample, request)
    if not filled or found == "jsonl" or found == request.options.format in UNTAGGED:
        return bool(filled)
    if found == "csv":
        return len(filled) > 2
    has_header = _is_sheet(lines, request.options) or is_header(
        filled[0].split(), [], request.options
    )
    if found == "text" and not has_header and not all(map(_could_open_columns, filled)):
        return True
    rows = outline(lines, usual_dialect(lines)).rows
    return bool(rows) and any(map(is_blank, lines[rows[0] :]))


def _format(sample: Sample, request: Request) -> Format | None:
    """None where columns and prose both fit."""
    options, lines = request.options, sample.lines[:_LINES_TO_JUDGE]
    if options.format:
        return options.format
    filled = [line for line in lines if not is_blank(line)]
    if filled and filled[0].startswith(COLUMN_NAMES):
        names = filled[0].removeprefix(COLUMN_NAMES).lower().split()
        return "conllu" if tuple(names) == NAMES else "conll"
    by_suffix = SUFFIXES.get(sample.suffix)
    if by_suffix not in (None, "conll"):  # people give the suffixes of columns to any table
        return by_suffix
    if filled and _JSON.match(filled[0]):
        return "jsonl"
    rows = [line for line in filled if not line.startswith("#")]
    if rows and 2 * sum(bool(_CONLLU_ROW.fullmatch(row)) for row in rows) > len(rows):
        # MISC holds keys with values, so bare tags there are a column of another format.
        ends_in_tags = Column(None, None, [[row.split("\t")[-1] for row in rows]]).has_spans
        return "conll" if ends_in_tags else "conllu"
    if len(filled) > 1 and (_is_sheet(lines, options) or _is_sheet_without_header(lines)):
        return "csv"
    if by_suffix or options.token_column or options.tag_column or not filled:
        return "conll"
    found = _columns_or_prose(lines, request)
    if request.want.needs_tags:  # prose has none, so let the column reader name what is wrong
        return "text" if found == "text" and usual_dialect(lines).width > 4 else "conll"
    return found


def _is_sheet(lines: list[str], options: ReadOptions) -> bool:
    """Whether there is a header that only a spreadsheet would have."""
    found = find_header(lines, options)
    if found is None:
        return False
    delimiter, index = found
    names = {plain_name(cell) for cell in lines[index].split(delimiter)}
    has_sentences = not SENTENCE_NAMES.isdisjoint(names)
    above = [line.strip() for line in lines[:index] if line.strip() and line[0] != "#"]
    has_titles = bool(above) and not any("\t" in line or is_document_mark(line) for line in above)
    return not names.isdisjoint(TOKEN_NAMES) and (has_sentences or has_titles or delimiter != "\t")


def _is_sheet_without_header(lines: list[str]) -> bool:
    """Whether rows have commas and no spaces, or a sentence number and no blank lines."""
    rows = [line.split("\t") for line in lines if not is_blank(line)]
    if all(len(row) == 1 and _CELLS.fullmatch(row[0]) for row in rows):
        return True
    if 2 * sum(len(row) == 1 and bool(_SHEET_ROW.fullmatch(row[0])) for row in rows) > len(rows):
        return True
    if is_header(rows[0], rows[1:], ReadOptions()):
        rows = rows[1:]
    if any(map(is_blank, lines[: len(rows)])):
        return False
    # The numbers are those of the sentences, or of the documents and their sentences.
    return any(
        all(len(row) > keys + 1 and "".join(row[:keys]).isdecimal() for row in rows)
        and len({tuple(row[:keys]) for row in rows}) > 1
        and groups_rows(rows, *range(keys))
        for keys in (1, 2)
    )


def _columns_or_prose(lines: list[str], request: Request) -> Format | None:
    if any(is_document_mark(line) and line.isupper() for line in lines):
        return "conll"
    dialect = usual_dialect(lines)
    sentences = sample_rows(lines, dialect)
    if not sentences:
        return "text"
    columns = columns_of(sentences, None)
    rows = [row for sentence in sentences for row in sentence]
    total = outline(lines, dialect).ends[-1]
    evenness = len(rows) / total  # the share of the lines that have the usual width
    has_tabs = dialect.separator == "\t" and dialect.width > 1
    if total == 1:
        return "conll" if _is_one_row(columns, has_tabs, is_blank(lines[-1]), request) else "text"
    if dialect.width == 1:
        return _lone_words(columns[0], request) if evenness >= _ALMOST_ALL else "text"
    if len(rows) < 2 or evenness < 0.5:
        return "text"
    if any(_holds_tags(column, request) for column in columns):
        return "conll"
    has_header = is_header(rows[0], rows[1:], request.options)
    if has_tabs:  # an identifier, a tab and a whole sentence is prose
        return "text" if any(map(holds_sentences, columns)) and not has_header else "conll"
    return _even_lines(columns, has_header) if evenness >= _MOST else "text"


def _is_one_row(columns: list[Column], has_tabs: bool, is_closed: bool, request: Request) -> bool:
    """Only tabs, or the blank line that closes a sentence, can make a row of a single line."""
    cells = [column.cells[0] for column in columns]
    if any(_is_phrase(cell, request) for cell in cells if " " in cell or len(cells) == 1):
        return False
    if has_tabs:
        return is_closed or any(map(shows_tags, columns))
    is_tagged = shows_tags(columns[-1]) and not has_several_words(cells)
    return is_closed and (len(columns) == 1 or is_tagged)


def _lone_words(column: Column, request: Request) -> Format | None:
    """Lines without spaces are tokens, unless their script has none."""
    phrases = share(column, lambda cell: _is_phrase(cell, request))
    if phrases > 0.5 or holds_sentences(column):
        return "text"
    return None if phrases >= 0.25 and len(column.sentences) == 1 else "conll"


def _even_lines(columns: list[Column], has_header: bool) -> Format | None:
    """Lines with the same number of words, of which none are evident tags."""
    first, last = columns[0], columns[-1]
    has_sentences = 1 < len(first.sentences) <= len(first.cells) / 2
    if has_header and plain_name(first.cells[0]) in (*TOKEN_NAMES, "id"):
        return "conll"
    if all(cell[-1] in ".!?" for cell in last.cells):
        return "text"
    # Sequences of one length over a small alphabet, such as rolls of a die, a line each.
    is_alike = all(c.is_numeric for c in columns) or first.likeness(last) is Likeness.LIKE
    if is_alike and len(first.sentences) == 1:
        return "text"
    if has_sentences and any(is_small_set(column) or column.is_index for column in columns):
        return "conll"
    if last.has_spans and len(last.counts) > 1 and all(len(cell) == 1 for cell in first.counts):
        return "conll"  # characters, each with a bare B, M, E or S
    could_be_tags = all(column.is_coded or column.has_spans for column in columns[1:])
    return None if could_be_tags or has_header or len(first.cells) >= _MANY_ROWS else "text"


def _holds_tags(column: Column, request: Request) -> bool:
    if request.landmark and set(column.counts) <= set(landmark_column(request.landmark).counts):
        return True
    values = column.counts.keys() - {"O"}
    is_one_word = len(column.counts) == len(values) == 1  # such as "B-ALL"
    are_letters = len(column.sentences) == 1 and {len(value) for value in values} == {1}  # "Plan B"
    return (shows_tags(column) and not (is_one_word or are_letters)) or holds_foreign_notation(
        column
    )


def _is_phrase(cell: str, request: Request) -> bool:
    return (
        len(request.splitter.tokens(cell)) > 1 if request.splitter.characters else is_phrase(cell)
    )


def _could_open_columns(line: str) -> bool:
    """Whether a line could be a comment, a lone token, or a token with its labels."""
    words = line.split()
    if line.startswith("# ") and "=" in line:
        return True
    if len(words) == 1:
        return not is_phrase(line) and not re.search(r"\w\w\w\w[.!?]$", line)
    if "\t" in line.strip() and " " not in line:
        return True
    ends_in_a_tag = bool(words) and shows_tags(Column(None, None, [words[-1:]]))
    return ends_in_a_tag or all(word.isupper() or looks_prefixed(word) for word in words[1:])
