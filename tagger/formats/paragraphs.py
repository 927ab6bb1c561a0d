"""Stream a file whose sentences end at blank lines."""

from collections.abc import Iterator

from tagger import limits
from tagger.formats.source import Source

DOCUMENT_MARK = "-DOCSTART-"
DOCUMENT_COMMENTS = ("# newdoc", "#newdoc", "#begin document", "# doc_id")

# Comments, ranges and the like are lines, but not tokens.
_MOST_LINES = 3 * limits.SENTENCE_TOKENS


def is_blank(line: str) -> bool:
    return not line.strip(" \t")


def document_name(mark: str) -> str | None:
    """A comment such as `# doc_id = a1` may stand above each sentence of its document."""
    return mark if mark.startswith("# doc_id") else None


def whole_sentences(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Stretches of lines that end between sentences, each with its first line number."""
    first_line = 1
    waiting: list[str] = []
    for chunk in source:
        lines = chunk.lines()
        cut = len(lines)
        while cut and not is_blank(lines[cut - 1]):
            cut -= 1
        if cut:
            stretch, waiting = waiting + lines[:cut], lines[cut:]
            yield first_line, stretch
            first_line = chunk.first_line + cut
        else:
            waiting += lines
            if len(waiting) > _MOST_LINES:
                raise limits.long_sentence(f"{source.name}:{first_line}")
    if waiting:
        yield first_line, waiting
