"""python-crfsuite with the usual features, trained by 100 iterations of L-BFGS."""

from collections.abc import Callable, Iterator

import pycrfsuite

from scripts.bench.peers.protocol import Rows, Tag, main


def features(words: list[str]) -> list[list[str]]:
    items = []
    for index, word in enumerate(words):
        item = ["bias", f"w={word.lower()}", f"s3={word[-3:]}", f"s2={word[-2:]}", f"p3={word[:3]}"]
        item += [f"u={word.isupper()}", f"t={word.istitle()}", f"d={word.isdigit()}"]
        for side, other in (("-", index - 1), ("+", index + 1)):
            if 0 <= other < len(words):
                near = words[other]
                item += [f"{side}w={near.lower()}", f"{side}t={near.istitle()}"]
                item.append(f"{side}u={near.isupper()}")
            else:
                item.append(f"{side}edge")
        items.append(item)
    return items


def train(sentences: list[Rows], model: str) -> tuple[Iterator[int], Callable[[], object]]:
    def steps() -> Iterator[int]:
        settings = {"c1": 0.1, "c2": 0.1, "max_iterations": 100}
        trainer = pycrfsuite.Trainer(params=settings, verbose=False)
        for rows in sentences:
            trainer.append(features([row[0] for row in rows]), [row[1] for row in rows])
        trainer.train(model)
        yield sum(map(len, sentences))

    return steps(), lambda: None  # training writes the model


def load(model: str) -> Tag:
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    return lambda sentences: [tagger.tag(features(words)) for words in sentences]


if __name__ == "__main__":
    main(train, load)
