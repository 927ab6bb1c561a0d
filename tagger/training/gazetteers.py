"""Read lists of names."""

from collections import defaultdict
from pathlib import Path

from tagger.errors import Notify, TaggerError, counted, quote, short_name
from tagger.features.marks import Gazetteer, Marker, entry_key
from tagger.formats.cells import split_cells
from tagger.formats.source import Source
from tagger.splitting import Splitter
from tagger.training.corpus import Corpus


def load_gazetteer(path: Path, encoding: str | None, corpus: Corpus, say: Notify) -> Gazetteer:
    source = Source(short_name(path), encoding)
    entries = _read(source, corpus.card.splitter)
    marked = (marks[-1] for marks in Marker(gazetteers=[entries]).marks(corpus.train))
    matches = sum(mark[:1] in ("B", "S") for marks in marked for mark in marks)
    if not matches:
        example = f"such as {quote(next(iter(entries)))}" if entries else "as it has none"
        raise TaggerError(
            f"{source.name}: no entry occurs in data.train, {example}. Give an entry a line, and "
            "any label after a tab."
        )
    say(f"gazetteer: {source.name}, {counted(matches, 'match', 'matches')} in training")
    return entries


def _read(source: Source, splitter: Splitter) -> Gazetteer:
    """An entry a line, as it would stand in text, and perhaps its label in a second cell."""
    lines = [line for chunk in source for line in chunk.lines()]
    delimiter = "\t"
    if source.suffix == ".csv":
        delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in lines))
    labels: dict[str, set[str]] = defaultdict(set)
    for number, line in enumerate(lines, 1):
        cells = list(filter(None, map(str.strip, split_cells(line, delimiter))))
        if len(cells) > 2:
            raise source.error(number, "it has more than an entry and a label. Keep those two.")
        # A corpus may have cut the entry as the splitter does, or only at its spaces.
        for tokens in (splitter.tokens(cells[0]), cells[0].split()) if cells else ():
            labels[entry_key(tokens)].update(cells[1:])
    return {key: " ".join(sorted(found)) for key, found in labels.items()}
