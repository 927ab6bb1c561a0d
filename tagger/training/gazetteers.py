"""Read lists of names."""

from collections import defaultdict
from pathlib import Path

from tagger.errors import Notify, TaggerError, counted, short_name
from tagger.features.marks import Gazetteer, entry_key
from tagger.formats.source import Source
from tagger.splitting import Splitter


def read_gazetteer(path: Path, encoding: str | None, splitter: Splitter, say: Notify) -> Gazetteer:
    """An entry a line, as it would stand in text. A label may follow it, after a tab."""
    source = Source(short_name(path), encoding)
    labels: dict[str, set[str]] = defaultdict(set)
    for chunk in source:
        for number, line in enumerate(chunk.lines(), chunk.first_line):
            entry, *rest = line.strip().split("\t")
            if len(rest := list(filter(None, map(str.strip, rest)))) > 1:
                raise source.error(number, "it has more than an entry and a label. Keep those two.")
            # A corpus may have cut the entry as the splitter does, or only at its spaces.
            for tokens in (splitter.tokens(entry), entry.split()) if entry else ():
                labels[entry_key(tokens)].update(rest)
    if not labels:
        raise TaggerError(f"{source.name}: it holds no entries. Is this the right file?")
    say(f"gazetteer: {source.name}, {counted(len(labels), 'spelling')}")
    return {key: " ".join(sorted(found)) for key, found in labels.items()}
