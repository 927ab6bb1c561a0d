"""Keep some of the training data apart: as a dev set, or as the folds of an audit.

Whole documents are kept apart. Their sentences share names, which would flatter a score.
"""

import hashlib
import json
import random
from collections.abc import Sequence
from itertools import chain

import numpy as np

from tagger.errors import TaggerError
from tagger.sentence import Sentence
from tagger.tagset import TagSet, labels_in

Groups = list[list[int]]  # of sentences that stay together, by their indices

_HELD_OUT_SHARE = 10  # one in so many


def documents_in(sentences: Sequence[Sentence]) -> Groups:
    """In a file with marks, the text before the first is one; without, each sentence is."""
    marked_files = {sentence.source for sentence in sentences if sentence.document}
    documents: dict[str | int, list[int]] = {}
    for index, sentence in enumerate(sentences):
        name = sentence.document or (sentence.source if sentence.source in marked_files else index)
        documents.setdefault(name, []).append(index)
    return list(documents.values())


def hold_out(
    sentences: list[Sentence], seed: int, tagset: TagSet, by_document: bool = True
) -> tuple[list[Sentence], list[Sentence]]:
    """Train and dev. If it can, it leaves each label in train."""
    if len(sentences) < 2:
        raise TaggerError(
            f"{sentences[0].source}: one sentence cannot be both train and dev. Are the blank "
            "lines between sentences missing? Otherwise add sentences, or name a data.dev."
        )
    wanted = max(1, len(sentences) // _HELD_OUT_SHARE)
    chosen: set[int] = set()
    if by_document:
        chosen = _drawn(_spare(documents_in(sentences), sentences, tagset), wanted, seed)
    if 4 * len(chosen) < wanted:  # there is one document, or hardly more
        singles = [[index] for index in range(len(sentences))]
        chosen = _drawn(_spare(singles, sentences, tagset) or singles[-1:], wanted, seed)
    train = [sentence for index, sentence in enumerate(sentences) if index not in chosen]
    return train, [sentences[index] for index in sorted(chosen)]


def split_with_digest(
    sentences: list[Sentence], seed: int, tagset: TagSet, known: str
) -> tuple[list[Sentence], list[Sentence]] | None:
    """The split whose dev set has a run's digest. The first release drew it by the sentence."""
    splits = (hold_out(sentences, seed, tagset, by_document) for by_document in (True, False))
    return next((split for split in splits if digest(split[1]) == known), None)


def digest(sentences: Sequence[Sentence]) -> str:
    return hashlib.sha256(json.dumps([(s.tokens, s.tags) for s in sentences]).encode()).hexdigest()


def _spare(groups: Groups, sentences: list[Sentence], tagset: TagSet) -> Groups:
    """All but the largest group with each label."""
    unseen, spare = set(tagset.labels), []
    for group in sorted(groups, key=len, reverse=True):
        tags = chain.from_iterable(sentences[index].tags or () for index in group)
        if unseen and (found := unseen & labels_in(set(tags), tagset.scheme)):
            unseen -= found
        else:
            spare.append(group)
    return spare


def _drawn(groups: Groups, wanted: int, seed: int) -> set[int]:
    """Groups with about so many sentences in all; or else the smallest."""
    # Of all Python's draws, only random() is promised to repeat in later versions.
    draw = random.Random(seed).random
    chosen: set[int] = set()
    for group in sorted(groups, key=lambda _: draw()):
        if len(chosen) < wanted and len(chosen) + len(group) <= 2 * wanted:
            chosen.update(group)
    if chosen or not groups:
        return chosen
    smallest = min(groups, key=len)
    return set(smallest)


def folds_of(sentences: Sequence[Sentence], folds: int, seed: int) -> list[int]:
    """The fold of each sentence. With fewer documents than folds, each document is one."""
    groups = documents_in(sentences)
    if len(groups) < 2:
        groups = [[index] for index in range(len(sentences))]
    fold_of = np.empty(len(sentences), np.int64)
    for group, rank in zip(
        groups, np.random.default_rng(seed).permutation(len(groups)), strict=True
    ):
        fold_of[group] = rank % folds
    return fold_of.tolist()
