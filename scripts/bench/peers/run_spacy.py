"""spaCy's `efficiency` NER pipeline, nothing pretrained."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.tokens import Doc
from spacy.training import Example

from scripts.bench.peers.protocol import Rows, Tag, main

_BATCH = 32
_BILOU = {"E": "L", "S": "U"}


def train(sentences: list[Rows], model: str) -> tuple[Iterator[int], Callable[[], object]]:
    spacy.util.fix_random_seed(1)
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency", silent=True)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [
        Example.from_dict(
            Doc(nlp.vocab, [row[0] for row in rows]),
            {"entities": [_BILOU.get(tag[0], tag[0]) + tag[1:] for _, tag in rows]},
        )
        for rows in sentences
    ]
    optimiser = nlp.initialize(lambda: examples)

    def steps() -> Iterator[int]:
        shuffle = random.Random(1).shuffle
        while True:
            shuffle(examples)
            for batch in spacy.util.minibatch(examples, _BATCH):
                nlp.update(batch, drop=config["training"]["dropout"], sgd=optimiser)
                yield sum(map(len, batch))

    return steps(), lambda: nlp.to_disk(model)


def load(model: str) -> Tag:
    nlp = spacy.load(Path(model))
    return lambda sentences: (
        [f"{token.ent_iob_}-{token.ent_type_}".rstrip("-") for token in doc]
        for doc in nlp.pipe(Doc(nlp.vocab, words) for words in sentences)
    )


if __name__ == "__main__":
    main(train, load)
