"""Formats that are known but not read. Each is refused by name, with a way to convert it."""

import json
import re
from collections.abc import Sequence

from tagger.reading import setting

_AS_CSV = "Save the sheet as CSV UTF-8, with a token in each row."
_AS_TEXT = "Save it as plain text in UTF-8."
_BY_SUFFIX = {
    ".xlsx": f"an XLSX workbook. {_AS_CSV}",
    ".xls": f"an XLS workbook. {_AS_CSV}",
    ".ods": f"an ODS workbook. {_AS_CSV}",
    ".docx": f"a DOCX document. {_AS_TEXT}",
    ".doc": f"a DOC document. {_AS_TEXT}",
    ".odt": f"an ODT document. {_AS_TEXT}",
}
_OFFICE_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BY_MEMBER = {b"xl/": ".xlsx", b"word/": ".docx", b".spreadsheet": ".ods", b".text": ".odt"}
_ARCHIVES = (b"\x1f\x8b\x08", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_CLASS_NAMES = f"If its tags are class numbers, name them with {setting('labels')}."

_ARRAY = re.compile(r'\s*\[\s*(?:\{\s*["}]|\[\s*["{\[]|"(?:[^"\\\n]|\\.)*"\s*[,\]])')
_SPACY_PAIR = re.compile(r'\s*(\[\s*)?\[\s*"(?:[^"\\]|\\.)*"\s*,\s*\{')
_OVER_SEVERAL_LINES = re.compile(r'\s*\{[ \t]*\n\s*"')
_BRAT = re.compile(r"T\d+\t\S+ \d+ \d+(?:;\d+ \d+)*\t")
_SLASHED = re.compile(r"\S+/(?:[A-Z][A-Z$]{1,5}|O|[BI]-\S+|[^\w\s]{1,2})")
_MARKUP = re.compile(r"\s*<(\?xml |!doctype html|html[ >])", re.IGNORECASE)
_FEWEST_SLASHED = 3

_FIRST_ANNOTATIONS = (
    ".[] | select(.annotations[0] | . and (.was_cancelled | not)) | .data + "
    "{spans: [.annotations[0].result[].value | select(.labels)]}"
)


def binary_format(path: str, suffix: str, start: bytes) -> str | None:
    """What a file with these first bytes is, and what to do about it."""
    if start.startswith(_OFFICE_CONTAINERS):
        found = (own for member, own in _BY_MEMBER.items() if member in start)
        if known := _BY_SUFFIX.get(suffix) or _BY_SUFFIX.get(next(found, "")):
            return known
    if start.startswith(_OFFICE_CONTAINERS + _ARCHIVES):
        return "a compressed file. Unpack it; gzip is read from a file whose name ends in .gz."
    if start.startswith(b"%PDF-"):
        return "a PDF document. Extract its text, as `pdftotext` does."
    if start.startswith(b"{\\rtf"):
        return f"an RTF document. {_AS_TEXT}"
    if start.startswith(b"PAR1") and (suffix == ".parquet" or start.startswith(b"PAR1\x15")):
        return (
            f"Parquet. Make JSON Lines of it with pandas.read_parquet({json.dumps(path)})"
            f'.to_json("data.jsonl", orient="records", lines=True). {_CLASS_NAMES}'
        )
    if suffix == ".spacy":
        return (
            'a spaCy DocBin. Load it in spaCy, and write JSON Lines with each document\'s "text", '
            'and "spans" that hold [start_char, end_char, label] for each of its entities.'
        )
    return None


def json_format(lines: Sequence[str]) -> str | None:
    """The same for JSON that is not an object a line."""
    start = "\n".join(lines)
    if pair := _SPACY_PAIR.match(start):
        each = ".[] | " if pair[1] else ""
        return _for_jq("spaCy's pairs of text and entities", each + "{text: .[0]} + .[1]")
    if _OVER_SEVERAL_LINES.match(start):
        return _for_jq("JSON with an object over several lines", ".")
    if not (array := _ARRAY.match(start)):
        return None
    first_item = array[0].lstrip()[1:].lstrip()[0]
    if first_item == "{" and re.search(r'"data"\s*:\s*\{', start):
        if re.search(r'"annotations"\s*:\s*\[\s*\{', start):
            what = "a Label Studio export. Its annotated tasks will do, each with one annotation"
            return _for_jq(what, _FIRST_ANNOTATIONS)
        return _for_jq("Label Studio's tasks", ".[] | .data")
    as_object = {"{": ".[]", "[": ".[] | {tokens: .}", '"': ".[] | {text: .}"}
    return _for_jq("a JSON array", as_object[first_item])


def annotation_format(lines: Sequence[str]) -> str | None:
    """The same for annotated text that would otherwise pass for columns or prose."""
    first = next(filter(None, lines), "")
    if first.startswith("#FORMAT=WebAnno"):
        return "WebAnno TSV. Export it from INCEpTION or WebAnno again, as CoNLL 2002 or CoNLL-U."
    if _BRAT.match(first):
        return "a brat .ann file. Make columns of it with anntoconll.py, which comes with brat."
    if _MARKUP.match(first):
        return "XML or HTML. Extract its text, or tag the markup too with --from text."
    words = " ".join(lines[:100]).split()
    slashed = [word for word in words if _SLASHED.fullmatch(word)]
    if len(slashed) >= max(_FEWEST_SLASHED, 0.9 * len(words)) and " " in first:
        return (
            "word/TAG text. Make columns of it with: perl -pe 's{(\\S+)/(\\S+) *}{$1\\t$2\\n}g'. "
            "If it is prose, say so with --from text."
        )
    return None


def refusal(described: str) -> str:
    return f"tagger does not read {described}"


def _for_jq(what: str, program: str) -> str:
    return f"{what}. Make JSON Lines of it with: jq -c '{program}'"
