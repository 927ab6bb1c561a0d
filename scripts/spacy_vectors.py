"""Write the vectors of a spaCy model in word2vec's binary format. It needs spaCy."""

import argparse
from pathlib import Path

import spacy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="an installed model's name, or its folder")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    vocabulary = spacy.load(arguments.model).vocab
    table = vocabulary.vectors.data.astype("<f4")
    named = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
    rows = [(word, row) for word, row in named if word.split() == [word]]
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    with arguments.output.open("wb") as file:
        file.write(f"{len(rows)} {table.shape[1]}\n".encode())
        for word, row in rows:
            file.write(word.encode() + b" " + table[row].tobytes() + b"\n")


if __name__ == "__main__":
    main()
