"""Vector files, hub tables, and models that use them."""

import gzip
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tagger import Tagger, TaggerError
from tagger.training.knowledge import load_table
from tagger.vectors import Pretrained, files
from tagger.vectors.files import read_vectors

WORDS = ["the", "1990", "new york", ". . .", "Zürich", "a\u00a0b", "#"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)


def as_text(words=WORDS, vectors=VECTORS, separator=" ", ending="\n"):
    rows = zip(words, vectors.tolist(), strict=True)
    return "".join(separator.join([w, *map(repr, v)]) + ending for w, v in rows).encode()


def as_binary(ending):
    rows = zip(WORDS, VECTORS, strict=True)
    return b"7 4\n" + b"".join(
        w.replace(" ", "_").encode() + b" " + v.tobytes() + ending for w, v in rows
    )


def read(name):
    blocks = list(read_vectors(Path(name)))
    words = [word.decode().replace("_", " ") for block in blocks for word in block.words]
    return words, np.concatenate([block.vectors for block in blocks]).tolist()


@pytest.mark.parametrize("packing", ["", ".gz", ".zip", ".zip/in/b.txt"])
@pytest.mark.parametrize(
    "data",
    [
        as_text(),
        b"7 4\n" + as_text(ending=" \n"),
        b"\xef\xbb\xbf" + as_text(separator="\t", ending="\r\n") + b"\r\n",
        as_binary(b""),
        as_binary(b"\n"),
    ],
    ids=["glove", "fasttext", "windows", "binary", "binary with newlines"],
)
def test_every_kind_of_file_gives_the_same_vectors(data, packing, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", 2)
    if packing.startswith(".zip"):
        with zipfile.ZipFile("v.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("in/b.txt", data)
            archive.writestr("README" if packing == ".zip" else "a.txt", "other 1 2\n")
    else:
        Path(f"v{packing}").write_bytes(gzip.compress(data) if packing else data)
    assert read(f"v{packing}") == (WORDS, VECTORS.tolist())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a 0.1 0.2\nb 0.3 0.4\nc 0.5\n", r'v:3: "c" has 1 number; other lines have 2'),
        (b"a 0.1 0.2\nb 0.3 0.4\nc 0.5 0.6 0.7\n", r"v:3: .* has 3 numbers"),
        (b"a 0.1 0.2\nb 0,3 0,4\n", r'v:2: "0,3" is not a number'),
        (b"a 0.1 0.2\nb nan 0.4\n", r'v:2: "nan" is not a number'),
        (b"3 2\na 0.1 0.2\n", r"promises 3 vectors, but there are 1"),
        (as_binary(b"")[:-3], r"in the middle of vector 7"),
        (b"", r"found no word with a vector"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"whole fastText model"),
    ],
)
def test_a_broken_file_is_refused(data, message):
    Path("v").write_bytes(data)
    with pytest.raises(TaggerError, match=message):
        read("v")


@pytest.fixture
def corpus():
    """Only the vectors tell the tags, and the test words are not in training."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefgh"), 7)) for _ in range(700)]
    kinds = random.integers(2, size=700)
    rows = [
        f"{w}\t{'AZ'[k]}\n" + "\n" * (i % 5 == 4)
        for i, (w, k) in enumerate(zip(words, kinds, strict=True))
    ]
    Path("train.conll").write_text("".join(rows[:600]))
    Path("test.conll").write_text("".join(rows[600:]))
    vectors = np.eye(8)[kinds] + random.normal(0, 0.1, (700, 8))
    Path("v.txt").write_bytes(as_text(words, vectors))
    Path("c.yaml").write_text(
        "data: {train: train.conll, test: test.conll}\ntrain: {epochs: 8}\noutput: m\n"
        "model: {vectors: v.txt, units: 8}"
    )
    return words, vectors


def save_transformer(words, vectors):
    from transformers import BertConfig, BertModel, BertTokenizerFast

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *words]
    BertTokenizerFast(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained("bert")
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8}
    model = BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes))
    model.get_input_embeddings().weight.detach().numpy()[6:] = vectors
    model.save_pretrained("bert")


@pytest.mark.parametrize("sources", ["v.txt", "bert", "[bert, v.txt]"])
def test_words_that_training_never_saw_keep_their_vectors(run, corpus, sources):
    save_transformer(*corpus)
    result = run("train", "c.yaml", "--set", f"model.vectors={sources}")
    assert "covers 100.0% of the distinct" in result.err, result.err
    Path("v.txt").unlink()
    shutil.rmtree("bert")
    assert json.loads(run("eval", "--json").out)["unseen"]["accuracy"] > 0.95
    code = "import sys, tagger; tagger.Tagger.load('m').tag([['a\\ud800', '']])\n"
    code += "assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_lookup_falls_back_in_case_and_pools_pieces(corpus):
    (word, *_), vectors = corpus
    save_transformer(*corpus)
    whole, pieces = (
        Pretrained([load_table(source, Path(f"{source}.bin"))]) for source in ("v.txt", "bert")
    )
    found = whole.vectors([word, word.upper(), "other"])
    np.testing.assert_allclose(found[0], vectors[0] / np.sqrt(np.mean(vectors**2)), atol=0.02)
    assert (found[1] == found[0]).all() and not found[2].any()
    alone, plural, unknown = pieces.vectors([word, f"{word}s", "other"])
    ending = pieces.tables[0].rows.means(np.array([5]), np.array([0]), 1)[0]
    np.testing.assert_allclose(plural, (alone + ending) / 2, atol=1e-6)
    assert not unknown.any()


def test_damaged_vectors_give_no_tags(run, corpus):
    run("train", "c.yaml", "--set", "train.epochs=1")
    path = Path("m/vectors.bin")
    path.write_bytes(bytes(path.stat().st_size))
    assert "vectors.bin: damaged" in run("eval").err
    path.write_bytes(bytes(10))
    with pytest.raises(TaggerError, match="damaged"):
        Tagger.load("m")


def test_vectors_of_another_language_stop_the_run(run, corpus):
    Path("v.txt").write_bytes(as_text())
    assert "v.txt: it has only 0.0% of the distinct" in run("train", "c.yaml").err
    assert (
        'write "hf:some/model"' in run("train", "c.yaml", "--set", "model.vectors=some/model").err
    )


def test_a_hub_model_that_cannot_be_had_stops_the_run(shell, corpus, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = shell("train", "c.yaml", "--set", "model.vectors=hf:nobody/nothing")
    assert result.status == 1 and "Check the name and the network" in result.err
    assert "Traceback" not in result.err and not Path("m").exists()


def test_a_model_from_the_hub_puts_like_words_together(hub_model):
    name = hub_model("sentence-transformers/all-MiniLM-L6-v2")
    vectors = Pretrained([load_table(f"hf:{name}", Path("v.bin"))]).vectors
    oslo, stockholm, walked, unheard_of = (
        v / np.linalg.norm(v) for v in vectors(["Oslo", "STOCKHOLM", "walked", "Norvikbank"])
    )
    assert oslo @ stockholm > oslo @ walked + 0.2 and np.isfinite(unheard_of).all()
