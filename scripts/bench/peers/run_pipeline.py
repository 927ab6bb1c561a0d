"""The `transformers` pipeline on an encoder with a new head: `FILE ENCODER BATCH_SIZE`."""

import sys

import transformers

from scripts.bench.peers.protocol import read

_TAGS = ["O", *(f"{role}-{label}" for label in ("PER", "ORG", "LOC", "MISC") for role in "BI")]


def main(path: str, name: str, batch_size: str) -> None:
    kind = transformers.AutoModelForTokenClassification
    model = kind.from_pretrained(name, id2label=dict(enumerate(_TAGS)))
    model.classifier.bias.data[0] = 100  # an untrained head would find entities everywhere
    tag = transformers.pipeline("token-classification", model, tokenizer=name)
    texts = [" ".join(row[0] for row in rows) for rows in read(path)]
    for entities in tag(texts, batch_size=int(batch_size)):
        print(entities)


if __name__ == "__main__":
    main(*sys.argv[1:])
