"""The benchmark's files, made from the corpora. They stream, to keep this process small."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from scripts.bench.harness import ROOT, TAGGER, WORK, run
from scripts.bench.peers.protocol import Rows, read

PARTS = ("train", "dev", "test")
_LARGE = ("conll2003", "conll2000", "ewt", "wnut17", "ncbi-disease")


def config_of(corpus: str) -> Path:
    return ROOT / "configs" / f"{corpus}.yaml"


def two_columns(corpus: str, part: str, scheme: str | None = None) -> Path | None:
    """A part of a corpus as the peers read it, if the corpus has that part."""
    data: dict[str, Any] = yaml.safe_load(config_of(corpus).read_text("utf-8"))["data"]
    if part not in data:
        return None
    flags = ["--tag-column", data["tag_column"]] if "tag_column" in data else []
    flags += ["--scheme", scheme] if scheme else []
    name = f"{corpus}.{part}.{scheme or 'own'}.conll"
    return as_two_columns(ROOT / "configs" / data[part], name, *flags)


def as_two_columns(source: Path, name: str, *flags: str) -> Path:
    between, path = WORK / "between.jsonl", WORK / name
    run(TAGGER, "convert", source, "--to", "jsonl", *flags, out=between)
    run(TAGGER, "convert", between, "--to", "conll", "--tag-column", "tags", out=path)
    return path


def write(name: str, sentences: Iterable[Rows]) -> Path:
    with (WORK / name).open("w", encoding="utf-8") as file:
        for rows in sentences:
            file.write("".join("\t".join(row) + "\n" for row in rows) + "\n")
    return WORK / name


def count_tokens(path: Path) -> int:
    return sum(map(len, read(str(path))))


def sample(path: Path, count: int | None = None) -> Path:
    """A seeded sample of the sentences; by default a tenth."""
    sentences = list(read(str(path)))
    return write("sample.conll", random.Random(1).sample(sentences, count or len(sentences) // 10))


def large() -> Path:
    """Every part of five corpora, once each: repeated text would flatter the cache."""
    paths = [path for corpus in _LARGE for part in PARTS if (path := two_columns(corpus, part))]
    return write("large.conll", (rows for path in paths for rows in read(str(path))))


def tenfold(path: Path) -> Path:
    """Ten copies, in which every fifth token is a word that was never seen before."""

    def sentences() -> Iterator[Rows]:
        number = 0
        for _ in range(10):
            for rows in read(str(path)):
                for row in rows[::5]:
                    number += 1
                    row[0] += f"{number:x}"
                yield rows

    return write("tenfold.conll", sentences())
