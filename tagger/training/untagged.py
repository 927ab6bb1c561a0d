"""Read what a model can learn from beside tagged sentences: plain text, and a tag dictionary."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tagger.config import DataConfig
from tagger.decoding.states import States
from tagger.errors import Notify, TaggerError, counted, ignore, quote, short_name, some
from tagger.formats import Request, Want, read_labelled
from tagger.formats.cells import unquoted
from tagger.formats.names import TOKEN_NAMES, is_tag_name, plain_name
from tagger.formats.paragraphs import DOCUMENT_MARK
from tagger.formats.source import Source
from tagger.reading import ReadOptions
from tagger.scheme_detection import detect_scheme
from tagger.schemes import UNKNOWN, SchemeName
from tagger.sentence import Sentence
from tagger.tagset import TagSet

Dictionary = dict[str, set[str]]

_FORMAT_FLAG = re.compile(r"--from (conll|csv|text|tokens)")
_SNIPPET = 32  # characters, about seven words
_LIST = re.compile(r"\w[,;]|[,;]\w")


def read_untagged(
    paths: Sequence[Path], options: ReadOptions, like: Request, notify: Notify
) -> list[Sentence]:
    """`like` says how to cut text, and which columns and context to read."""
    request = replace(like, want=Want.TOKENS, options=options, landmark=None, notify=ignore)
    sentences = []
    for path in paths:
        try:
            reader, more = read_labelled(short_name(path), request)
        except TaggerError as error:  # the flags that it names are not for these files
            raise TaggerError(_FORMAT_FLAG.sub(r"data.unlabelled_format: \1", str(error))) from None
        if reader.layout.has_other_columns or any(sentence.tags for sentence in more):
            notify(f"{reader.source.name}: as untagged text, only its tokens are used")
        inputs = (part for sentence in more for part in sentence.for_model().parts())
        sentences += [replace(s, tags=None, predicted=None, text=None) for s in inputs]
    return sentences


def without(text: list[Sentence], held_out: Sequence[Sentence], notify: Notify) -> list[Sentence]:
    """A student that saw its dev or test sentences, tagged by its teacher, would score too well."""
    # Without spaces, and also in snippets, since the text may be cut in other places.
    wholes = ["".join(sentence.tokens) for sentence in held_out if text]
    joined = "".join(wholes)
    known = {*wholes, *(joined[i : i + _SNIPPET] for i in range(0, len(joined), _SNIPPET // 8))}

    def is_known(spelt: str) -> bool:
        starts = range(max(0, len(spelt) - _SNIPPET) + 1)
        return spelt in known or not known.isdisjoint(spelt[i : i + _SNIPPET] for i in starts)

    left_out = {id(sentence.tokens) for sentence in text if is_known("".join(sentence.tokens))}
    if not left_out:
        return text
    count = counted(len(left_out), "sentence")
    notify(f"data.unlabelled: leaving out {count} with text that dev or test has too")
    return [
        replace(s, context=s.context and [[] if id(t) in left_out else t for t in s.context])
        for s in text
        if id(s.tokens) not in left_out
    ]


def read_dictionary(data: DataConfig) -> list[Sentence]:
    """Each pair of a word and a tag that it may have, as a sentence of one token."""
    entries = []
    for path in data.dictionary:
        source = Source(short_name(path), data.encoding)
        lines = [(n, x) for chunk in source for n, x in enumerate(chunk.lines(), chunk.first_line)]
        found = [(source, n, *cells) for n, line in lines if (cells := _entry(line))]
        if found and plain_name(found[0][2]) in TOKEN_NAMES and any(map(_is_title, found[0][3])):
            del found[0]
        if not found:
            raise TaggerError(f"{source.name}: it holds no words. Is this the right file?")
        entries += found
    usual = {tag for _, _, word, tags in entries if word[0] != "#" for tag in tags}
    has_names = not all(map(str.isdecimal, usual))
    pairs = []
    for source, number, word, tags in entries:
        # A line that opens with "#" is a remark, unless what follows are tags.
        if word[0] == "#" and not (tags and {"#", *usual}.issuperset(tags)):
            continue
        if not tags:
            raise source.error(number, f"{quote(word)} has no tags. Put them after a tab or space.")
        for tag in tags:
            if (tag.isdecimal() and has_names) or (_LIST.search(tag) and "=" not in tag):
                advice = "After the word come only its tags, with spaces between them."
                raise source.error(number, f"{quote(tag)} is not a tag. {advice}")
            pairs.append(Sentence([word], [tag], source.name, number))
    return pairs


def tagset_of(pairs: Sequence[Sentence], declared: SchemeName | None) -> TagSet:
    """For a dictionary that stands alone."""
    # Nothing is known of what stands beside a tag, so only its prefix can tell the scheme.
    apart = [replace(s, tags=[UNKNOWN, *(s.tags or ()), UNKNOWN]) for s in pairs]
    return TagSet.fit(apart, detect_scheme(apart, declared))


def by_word(pairs: Sequence[Sentence], tagset: TagSet) -> Dictionary:
    """The tags of each word, spelt as the model prints them."""
    standard = tagset.scheme.standard
    names = {standard(name): name for name in States(tagset, tagset.scheme).printed}
    dictionary: Dictionary = defaultdict(set)
    for pair in pairs:
        (tag,) = pair.tags or []
        if standard(tag) not in names:
            known = some(list(map(quote, names.values())), 6)
            raise TaggerError(f"{pair.where()}: data.train has no tag {quote(tag)}, only {known}.")
        dictionary[pair.tokens[0]].add(names[standard(tag)])
    return dict(dictionary)


def _is_title(cell: str) -> bool:
    return is_tag_name(cell) and not cell.isupper()


def _entry(line: str) -> tuple[str, list[str]] | None:
    """Before a tab, a word may hold spaces."""
    line = line.strip(" \t\ufeff")
    if not line or DOCUMENT_MARK in line:
        return None
    word, *cells = unquoted(line.split("\t")) if "\t" in line else line.split(" ")
    return word.rstrip(" "), " ".join(cells).split()
