"""Read and check the train, dev and test sets that a config names."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from tagger import limits
from tagger.config import DataConfig, TrainConfig
from tagger.errors import Notify, TaggerError, counted, ignore, quote, some
from tagger.evaluation.checks import find_problems, summarise
from tagger.evaluation.pairing import require_related
from tagger.formats import Request, Want, read_labelled
from tagger.formats.column import landmark_of, tags_of
from tagger.models.base import Card
from tagger.reading import setting
from tagger.scheme_detection import detect_scheme, illegal_sequences, likeliest_scheme
from tagger.sentence import Sentence
from tagger.splitting import Splitter
from tagger.splitting.conventions import is_cut_into_characters
from tagger.tagset import TagSet, labels_in
from tagger.training.schedule import Schedule

_HELD_OUT_SHARE = 10  # one in so many


@dataclass(frozen=True)
class Corpus:
    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]
    card: Card
    words: Counter[str]  # of `train`
    layout: str  # of the first file, in words

    @cached_property
    def is_characters(self) -> bool:
        return is_cut_into_characters(self.words)

    def schedule(self, config: TrainConfig) -> Schedule:
        return Schedule.fit(config, self.words.total(), len(self.train), self.is_characters)


def load_corpus(data: DataConfig, model_type: str, seed: int, notify: Notify = ignore) -> Corpus:
    request = Request(Want.GOLD, data.read_options, notify=notify)
    reader, first = read_labelled(short_name(data.train[0]), request)
    request = replace(request, landmark=landmark_of(first, reader.tag_key))
    train = first + read_more(data.train[1:], request, first)
    # Text that the default splitter cut for training must be cut the same way later.
    splitter = Splitter() if reader.cuts_text else Splitter.fit(_count_words(train))
    request = replace(request, splitter=splitter)
    dev, test = (read_more(paths, request, train) for paths in (data.dev, data.test))
    scheme = detect_scheme(train + dev + test, data.scheme)
    tagset = TagSet.fit(train, scheme)
    if not tagset.labels:
        raise TaggerError(
            f'{train[0].source}: every tag is "O", so there is nothing to learn. If this is the '
            f"wrong column, name the right one with {setting('tag_column')}."
        )
    parts = {"train": train, "dev": dev, "test": test}
    longest = max(chain(*parts.values()), key=lambda sentence: len(sentence.tokens))
    limits.check_sentence(longest.where(), len(longest.tokens), len(tagset))
    for sentences in (dev, test) if data.scheme is None else ():
        own = likeliest_scheme(sentences)
        if illegal_sequences(sentences, scheme) and not illegal_sequences(sentences, own):
            names = f"{own.name.upper()}, and the data as a whole {scheme.name.upper()}"
            notify(f"{sentences[0].source} is {names}; `tagger convert --scheme` makes them alike")
    for line in summarise(find_problems(parts, scheme, training="train")):
        notify(line)
    if not dev:
        train, dev = hold_out(train, seed, tagset)
        notify(f"no data.dev, so {counted(len(dev), 'sentence')} of train serve as dev")
        if lost := set(tagset.labels) - labels_in(tags_of(train).counts, scheme):
            notify(
                f"only dev has {some(sorted(map(quote, lost)))}; name a data.dev to train on all"
            )
    card = Card(model_type, tagset, splitter, reader.tag_key, data.labels)
    layout = ", ".join(filter(None, [reader.format, reader.layout]))
    return Corpus(train, dev, test, card, _count_words(train), layout)


def read_more(paths: Sequence[Path], request: Request, train: Sequence[Sentence]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for path in paths:
        _, more = read_labelled(short_name(path), request)
        ours, theirs = tags_of(more), tags_of(train)
        require_related(more[0].source, ours, theirs, "those of train", setting("tag_column"))
        sentences += more
    return sentences


def hold_out(
    sentences: list[Sentence], seed: int, tagset: TagSet
) -> tuple[list[Sentence], list[Sentence]]:
    """Train and dev. If it can, it leaves the first sentence with each label in train."""
    if len(sentences) < 2:
        raise TaggerError(
            f"{sentences[0].source}: one sentence cannot be both train and dev. Are the blank "
            "lines between sentences missing? Otherwise add sentences, or name a data.dev."
        )
    unseen = set(tagset.labels)
    free = []
    for index, sentence in enumerate(sentences):
        if unseen and (found := unseen & labels_in(sentence.tags or (), tagset.scheme)):
            unseen -= found
        else:
            free.append(index)
    free = free or [len(sentences) - 1]
    # Of all Python's draws, only random() is promised to repeat in later versions.
    draw = random.Random(seed).random
    chosen = set(sorted(free, key=lambda _: draw())[: max(1, len(sentences) // _HELD_OUT_SHARE)])
    train = [sentence for index, sentence in enumerate(sentences) if index not in chosen]
    return train, [sentences[index] for index in sorted(chosen)]


def digest(sentences: Sequence[Sentence]) -> str:
    return hashlib.sha256(json.dumps([(s.tokens, s.tags) for s in sentences]).encode()).hexdigest()


def short_name(path: Path) -> str:
    """The path as a message should show it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _count_words(sentences: Sequence[Sentence]) -> Counter[str]:
    return Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
