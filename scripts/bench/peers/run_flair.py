"""Flair's BiLSTM-CRF: 128 units over word and character embeddings, nothing pretrained."""

import logging
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from flair.data import Dictionary, Sentence
from flair.embeddings import CharacterEmbeddings, OneHotEmbeddings, StackedEmbeddings
from flair.models import SequenceTagger

from scripts.bench.peers.protocol import Rows, Tag, main

_BATCH = 32  # Flair's default, in training and in tagging

logging.getLogger("flair").setLevel(logging.ERROR)  # it logs to standard output


def dictionary(items: Iterable[str], add_unk: bool = True) -> Any:
    result = Dictionary(add_unk=add_unk)
    for item in items:
        result.add_item(item)
    return result


def train(sentences: list[Rows], model: str) -> tuple[Iterator[int], Callable[[], object]]:
    torch.manual_seed(1)
    words = Counter(row[0] for rows in sentences for row in rows)
    dictionary(sorted(set("".join(words)))).save(f"{model}.characters")
    known = dictionary(word for word, count in words.items() if count > 1)
    # Flair joins embeddings in the order of their names, and loading renames the one-hot part.
    # Only this order is the same before and after.
    parts = [
        CharacterEmbeddings(f"{model}.characters"),
        OneHotEmbeddings(known, embedding_length=100),
    ]
    tags = dictionary(sorted({row[1] for rows in sentences for row in rows}), add_unk=False)
    tagger = SequenceTagger(StackedEmbeddings(parts), tags, "tag", hidden_size=128)
    examples = [Sentence([row[0] for row in rows]) for rows in sentences]
    for example, rows in zip(examples, sentences, strict=True):
        for token, row in zip(example, rows, strict=True):
            token.set_label("tag", row[1])
    tagger.predict_spans = False  # tags are set and read a token at a time
    # Adam gets much further in a few minutes than Flair's default, plain SGD.
    optimiser = torch.optim.Adam(tagger.parameters(), 3e-3, fused=True)

    def steps() -> Iterator[int]:
        shuffle = random.Random(1).shuffle
        while True:
            shuffle(examples)
            for low in range(0, len(examples), _BATCH):
                batch = examples[low : low + _BATCH]
                loss, tokens = tagger.forward_loss(batch)
                optimiser.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(tagger.parameters(), 5.0)
                optimiser.step()
                for example in batch:
                    example.clear_embeddings()
                yield tokens

    return steps(), lambda: tagger.save(model)


def load(model: str) -> Tag:
    tagger = SequenceTagger.load(model)

    def tag(sentences: list[list[str]]) -> list[list[str]]:
        examples = [Sentence(words) for words in sentences]
        tagger.predict(examples, mini_batch_size=_BATCH, force_token_predictions=True)
        return [[token.get_label("tag").value for token in example] for example in examples]

    return tag


if __name__ == "__main__":
    main(train, load)
