"""Tell a file's format from its name and its first lines."""

import re
from collections.abc import Sequence

from tagger.errors import TaggerError
from tagger.formats.base import Request
from tagger.formats.choice import TOKEN_NAMES, plain_name
from tagger.formats.column import Column, Likeness, looks_prefixed
from tagger.formats.conll_layout import Layout, is_document_mark, outline, sample_rows
from tagger.formats.paragraphs import is_blank
from tagger.formats.sheet import find_header, numbers_sentences
from tagger.formats.source import Source
from tagger.formats.table import SENTENCE_NAMES, columns_of, holds_sentences, is_header
from tagger.reading import Format, ReadOptions
from tagger.schemes import OUTSIDE, is_typed, label_of

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".tok", ".tokens"], "tokens"),
    ".conllu": "conllu",
    ".csv": "csv",
}
_COLUMN_SUFFIXES = (".conll", ".tsv", ".iob", ".iob2", ".bio", ".bioes", ".iobes", ".bmes")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}\t*")
# A clause of a script that is written without spaces: Thai to Burmese, kana, Han.
_UNSPACED_CLAUSE = re.compile("[\u0e00-\u109f\u3040-\u30ff\u3400-\u9fff]{5}|\\w[。！？，]")
_SHEET_ROW = re.compile(r"[,;](?:O|[BIMELSU]-[\w-]+)$")
_MANY_ROWS = 6  # prose does not have so many lines of one length
_LINES_TO_JUDGE = 2000


def detect_format(source: Source, lines: list[str], request: Request) -> Format:
    found = guess_format(source, lines, request)
    if found is None:
        raise TaggerError(
            f"{source.name}: every line has the same number of words, so this may be columns or "
            "prose. Say which with --from conll or --from text."
        )
    return found


def guess_format(source: Source, lines: list[str], request: Request) -> Format | None:
    options = request.options
    if known := options.format or _BY_SUFFIX.get(source.suffix):
        return known
    lines = lines[:_LINES_TO_JUDGE]
    filled = [line for line in lines if not is_blank(line)]
    rows = [line for line in filled if not line.startswith("#")]
    if filled and _JSON.match(filled[0]):
        return "jsonl"
    if rows and 2 * sum(bool(_CONLLU_ROW.fullmatch(row)) for row in rows) > len(rows):
        is_declared_otherwise = (
            filled[0].startswith("# global.columns") and "UPOS XPOS" not in filled[0]
        )
        # MISC holds keys with values, so bare tags there are a column of another format.
        ends_in_tags = Column(None, None, [[row.split("\t")[-1] for row in rows]]).has_spans
        return "conll" if is_declared_otherwise or ends_in_tags else "conllu"
    if _is_sheet(lines, options) or _is_sheet_without_header(lines):
        return "csv"
    is_named = source.suffix in _COLUMN_SUFFIXES or options.token_column or options.tag_column
    if is_named or not filled or any(map(is_document_mark, filled)):
        return "conll"
    found = _columns_or_prose(lines, request)
    if request.want.needs_tags:  # let the column reader name the line that is wrong
        return "text" if found == "text" and Layout.of(lines).width > 4 else "conll"
    return found


def shows_layout(source: Source, lines: list[str], request: Request) -> bool:
    """Whether these first lines of a live pipe are enough to start on."""
    filled = [line for line in lines if not is_blank(line)]
    found = guess_format(source, lines, request)
    if not filled or found == "jsonl" or found == request.options.format in ("text", "tokens"):
        return bool(filled)
    if found == "csv":
        return len(filled) > 2
    if found == "text" and not all(map(_could_open_columns, filled)):
        return True
    layout = Layout.of(lines)
    rows = outline(lines, layout).rows
    return bool(rows) and any(map(is_blank, lines[rows[0] :]))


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
    """Whether rows end in a comma and a tag, or have a sentence number and no blank lines."""
    rows = [line.split("\t") for line in lines if not is_blank(line)]
    if 2 * sum(len(row) == 1 and bool(_SHEET_ROW.search(row[0])) for row in rows) > len(rows):
        return True
    is_numbered = all(len(row) > 2 and row[0].isdecimal() for row in rows)
    has_breaks = any(map(is_blank, lines[: len(rows)]))
    return (
        is_numbered
        and not has_breaks
        and len({r[0] for r in rows}) > 1
        and numbers_sentences(rows, 0)
    )


def _shows_tags(column: Column) -> bool:
    """Whether these are span tags, and not the "I", "Plan B" or "e-mail" of short prose."""
    if not column.has_spans:
        return False
    typed = [(cell[0], label_of(cell)) for cell in column.counts if is_typed(cell)]
    if any(label.isupper() or (prefix in "BI" and label[0].isalpha()) for prefix, label in typed):
        return True
    has_outside = not OUTSIDE.isdisjoint(column.counts)
    return len(column.cells) > 1 and (has_outside or sum(map(looks_prefixed, column.counts)) > 1)


def _columns_or_prose(lines: list[str], request: Request) -> Format | None:
    layout = Layout.of(lines)
    sentences = sample_rows(lines, layout)
    rows = [row for sentence in sentences for row in sentence]
    total = outline(lines, layout).ends[-1]
    if not rows:
        return "text"
    if layout.width == 1:
        clauses = sum(bool(_UNSPACED_CLAUSE.search(row[0])) for row in rows)
        if request.splitter.characters:
            clauses = sum(len(request.splitter.tokens(row[0])) > 1 for row in rows)
        is_list = len(rows) >= 0.95 * total and 4 * clauses < total
        return "conll" if is_list and (total > 1 or is_blank(lines[-1])) else "text"
    is_even = layout.separator == "\t" or len(rows) >= max(2, 0.8 * total)
    if is_even and is_header(rows[0], rows[1:], request.options):
        return "conll"
    columns = columns_of(sentences, None)
    if any(map(_shows_tags, columns if total > 1 else columns[1:])):
        return "conll" if len(rows) >= 0.5 * total else "text"
    if layout.separator == "\t":
        # An identifier, a tab and a whole sentence is prose.
        return "text" if any(map(holds_sentences, columns)) else "conll"
    # Sequences of one length over a small alphabet, such as rolls of a die, a line each.
    is_alike = (
        all(c.is_numeric for c in columns) or columns[0].likeness(columns[-1]) is Likeness.LIKE
    )
    if len(rows) < 0.8 * total or (is_alike and len(sentences) == 1):
        return "text"
    if total >= _MANY_ROWS:
        is_sentences = all(row[-1][-1] in ".!?" for row in rows)
        if is_sentences:
            return "text"
        return "conll" if any(column.is_closed or column.is_index for column in columns) else None
    has_labels = not columns[-1].counts.keys() <= set(".!?")
    is_labelled = has_labels and all(column.is_coded for column in columns[1:])
    return "conll" if is_labelled and (total > 1 or is_blank(lines[-1])) else "text"


def _could_open_columns(line: str) -> bool:
    """Whether a line could be a comment, a lone token, or a token with its labels."""
    words: Sequence[str] = line.split()
    if line.startswith("# ") and "=" in line:
        return True
    if len(words) == 1:
        return not _UNSPACED_CLAUSE.search(line) and not re.search(r"\w\w\w\w[.!?]$", line)
    return all(word.isupper() or looks_prefixed(word) for word in words[1:])
