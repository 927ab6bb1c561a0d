"""The public corpora, as published."""

import pytest

from tagger.formats import Request, Want, read_labelled
from tagger.reading import ReadOptions
from tagger.scheme_detection import detect_scheme

NCBI = {"train": 135_701, "devel": 23_969, "test": 24_497}
CORPORA = {
    "conll2003/eng.{}": ("iob1", {"train": 203_621, "testa": 51_362, "testb": 46_435}),
    "conll2000/{}.txt": ("iob2", {"train": 211_727, "test": 47_377}),
    "ud-english-ewt/en_ewt-ud-{}.conllu": (
        "none",
        {"train": 204_577, "dev": 25_147, "test": 25_094},
    ),
    "resume/{}.char.bmes": ("bmes", {"train": 124_099, "dev": 13_890, "test": 15_100}),
    "wnut17/{}": (
        "iob2",
        {
            "wnut17train.conll": 62_730,
            "emerging.dev.conll": 15_733,
            "emerging.test.annotated": 23_394,
        },
    ),
    "ncbi-disease/{}.iob.tsv": ("iob2", NCBI),
    "ncbi-disease/{}.iobes.tsv": ("iobes", NCBI),
    "uner-chinese-gsdsimp/zh_gsdsimp-ud-{}.iob2": (
        "iob2",
        {"train": 98_616, "dev": 12_663, "test": 12_012},
    ),
    "skillspan/{}.json": ("iob2", {"train": 93_453, "dev": 40_057, "test": 42_786}),
}
COLUMN_FILES = [
    pattern.format(part)
    for pattern, (_, counts) in CORPORA.items()
    for part in list(counts)[-1:]
    if not pattern.endswith((".conllu", ".json"))
]


@pytest.mark.parametrize("pattern", CORPORA)
def test_token_counts_and_scheme(corpora, pattern):
    scheme, counts = CORPORA[pattern]
    options = ReadOptions(tag_column="tags_skill" if "skillspan" in pattern else None)
    for part, count in counts.items():
        path = str(corpora / pattern.format(part))
        _, sentences = read_labelled(path, Request(Want.GOLD, options))
        assert sum(len(sentence.tokens) for sentence in sentences) == count
        assert detect_scheme(sentences).name == scheme


@pytest.mark.parametrize("name", [*COLUMN_FILES, "wnut17/wnut17train.conll", "wnut17/uh_ritual"])
def test_predict_adds_one_column_and_changes_nothing(run, corpora, ner_model, name):
    given = (corpora / name).read_bytes().decode().splitlines()
    out = run("predict", corpora / name, "-m", ner_model).out.splitlines()
    for before, after in zip(given, out, strict=True):
        is_comment = name.startswith("uner") and before.startswith("#")
        if is_comment or not before.strip():
            assert after == before
        else:
            assert after.rpartition("\t" if "\t" in before else " ")[0] == before


def test_conversion_gives_the_published_scheme(run, corpora):
    folder = corpora / "ncbi-disease"
    out = run("convert", folder / "test.iob.tsv", "--scheme", "iobes").out
    assert out.split() == (folder / "test.iobes.tsv").read_text("utf-8").split()
