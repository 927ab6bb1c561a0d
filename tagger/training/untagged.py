"""Read what an HMM can learn from beside tagged sentences: plain text, and a tag dictionary."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tagger.config import DataConfig
from tagger.decoding.states import States
from tagger.errors import Notify, TaggerError, nearest, quote, short_name
from tagger.formats import Request, Want, read_labelled
from tagger.formats.paragraphs import DOCUMENT_MARK
from tagger.formats.source import Source
from tagger.reading import ReadOptions
from tagger.sentence import Sentence
from tagger.splitting import Splitter
from tagger.tagset import TagSet

Dictionary = dict[str, set[str]]

_CELLS = re.compile(r"[^ \t]+")


def read_untagged(
    paths: Sequence[Path], options: ReadOptions, splitter: Splitter, notify: Notify
) -> list[Sentence]:
    request = Request(Want.GOLD_IF_ANY, options, splitter=splitter, notify=notify)
    sentences = []
    for path in paths:
        reader, more = read_labelled(short_name(path), request)
        if any(sentence.tags for sentence in more):
            notify(f"{reader.source.name}: read as untagged text, so its tags are not used")
        sentences += [Sentence(s.tokens, None, s.source, s.lines) for s in more]
    return sentences


def read_dictionary(data: DataConfig, tagset: TagSet | None) -> Dictionary:
    """A word and the tags that it may have on each line. `tagset`: the tags that there are."""
    entries = []
    for path in data.dictionary:
        source = Source(short_name(path), data.encoding)
        lines = [(n, x) for chunk in source for n, x in enumerate(chunk.lines(), chunk.first_line)]
        found = [(source, n, *cells) for n, line in lines if (cells := _entry(line))]
        if not found:
            raise TaggerError(f"{source.name}: it holds no words. Is this the right file?")
        entries += found
    # A line that opens with "#" is a remark, unless what follows are tags.
    usual = {"#", *(tag for _, _, word, tags in entries if word[0] != "#" for tag in tags)}
    names = (
        {tagset.scheme.standard(n): n for n in States(tagset, tagset.scheme).printed}
        if tagset
        else {}
    )
    dictionary: Dictionary = defaultdict(set)
    for source, number, word, tags in entries:
        if word[0] == "#" and not (tags and usual.issuperset(tags)):
            continue
        if not tags:
            raise source.error(number, f"{quote(word)} has no tags. Put them after a tab or space.")
        for tag in tags:
            if tagset and tagset.scheme.standard(tag) not in names:
                advice = f"Did you mean {quote(nearest(tag, names) or '')}?"
                raise source.error(number, f"data.train has no tag {quote(tag)}. {advice}")
            dictionary[word].add(names[tagset.scheme.standard(tag)] if tagset else tag)
    return dict(dictionary)


def _entry(line: str) -> tuple[str, list[str]] | None:
    """Before a tab, a word may hold spaces."""
    line = line.strip(" \t\ufeff")
    if not line or DOCUMENT_MARK in line:
        return None
    word, _, tags = line.partition("\t" if "\t" in line else " ")
    return word.rstrip(" "), _CELLS.findall(tags)
