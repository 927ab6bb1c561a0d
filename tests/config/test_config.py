from pathlib import Path

import pytest

from tagger.config import dump_config, load_config
from tagger.errors import TaggerError

DATA = "data:\n  train: train.conll\n"


@pytest.fixture(autouse=True)
def data(own_directory):
    Path("sub").mkdir()
    for name in ("train.conll", "sub/train.conll", "NO", "010"):
        Path(name).touch()


def load(text, *overrides, name="config.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(Path(name), overrides)


def test_train_alone_is_a_whole_config():
    config = load(DATA)
    assert config.data.train == (Path.cwd() / "train.conll",)
    assert (config.model.encoder, config.model.head, config.train.seed) == ("bilstm", "crf", 1)


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf" + DATA.replace("\n", "\r\n").encode(),
        DATA.encode("utf-16"),
        "data.train: train.conll",
        '{"data": {"train": ["train.conll"]}}',
        "---\n" + DATA + "  dev:\n  test: ~\nmodel:\ntrain:\n  # seed: 2\n",
        DATA + "model: {head: CRF}\ntrain: {seed: '1'}",
    ],
)
def test_other_ways_to_write_the_same(text):
    assert load(text) == load(DATA)


def test_scalars_mean_what_was_typed():
    config = load(
        "data: {train: [NO, 010], labels: [NO, 010, null], scheme: none}\ntrain: {lr: 1e-3}"
    )
    assert [path.name for path in config.data.train] == ["NO", "010"]
    assert config.data.labels == ("NO", "010", "null")
    assert (config.data.scheme, config.train.lr) == ("none", 0.001)


def test_paths_are_relative_to_where_they_were_written():
    Path("sub/base.yaml").write_text(DATA + "train: {seed: 5, epochs: 2}\noutput: out")
    config = load("extends: sub/base.yaml\ntrain: {seed: 6}\ndata: {dev: NO}", "data.test=010")
    here = Path.cwd()
    assert config.data.train + config.data.dev + config.data.test == (
        here / "sub/train.conll",
        here / "NO",
        here / "010",
    )
    assert (config.train.seed, config.train.epochs, config.output) == (6, 2, here / "sub/out")


def test_set_takes_lists_and_clears_keys():
    config = load(DATA + "  dev: NO", "data.train=[NO, 010]", "data.dev=null", "data.tag_column=3")
    assert (len(config.data.train), config.data.dev, config.data.tag_column) == (2, (), 3)


def test_a_dumped_config_reads_back_the_same():
    config = load(DATA + "  labels: [NO, 010]\n  tag_column: upos\n  scheme: BIO\noutput: 'null'")
    assert load(dump_config(config), name="sub/again.yaml") == config


BOMB = "".join(f"k{n}: &k{n} [{f'*k{n - 1},' * 9 if n else 'x'}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            DATA + "train:\n  epocs: 3",
            r'yaml:4: unknown key "train.epocs". Did you mean "train.epochs"',
        ),
        (DATA + "epochs: 3", r'yaml:3: unknown key "epochs". Did you mean "train.epochs"'),
        (DATA + "modle:\n  head: crf", r'yaml:4: .*"model.head"'),
        (DATA + "  train: NO", r'yaml:3: the key "data.train" is repeated from config.yaml:2'),
        (DATA + "data:\n  dev: NO", r'yaml:3: the key "data" is repeated'),
        (DATA + "data.train: NO", r'yaml:3: the key "data.train" is repeated'),
        (DATA + "train:\n  epochs: 0", r"yaml:4: train.epochs cannot be \"0\""),
        (DATA + "train:\n  epochs: 2.5", r"yaml:4: train.epochs"),
        (DATA + "train:\n  lr: inf", r"yaml:4: train.lr"),
        (DATA + "model:\n  encoder: lstm", r"yaml:4: model.encoder.*'bilstm', 'none' or"),
        (DATA + "  tag_column: 0", r"yaml:3: .*count from 1"),
        (DATA + "  encoding: rot13", r"yaml:3: .*not a text encoding"),
        (DATA + "  dev: lost.conll", r"yaml:3: there is no file .*lost.conll"),
        (
            DATA + "train: {lr: fast}",
            r"train.lr cannot be \"fast\": it should be a valid number\.$",
        ),
        (DATA + "output: [a]", r"yaml:3: output cannot be"),
        ("data:\n\ttrain: NO", r"yaml:2: .*spaces, not tabs"),
        ("train: train.conll", r'yaml:1: .*Did you mean "data.train"'),
        ("data:\n  train: {a: b}", r"yaml:2: .*indents"),
        ("Ada B-PER\nleft O\n", r"yaml:1: a config is YAML"),
        ("Ada\tB-PER\nleft\tO\n", r"tagger init"),
        ("data:\u00a0\n  train: NO", r"no-break space"),
        ("data:\n  train:\u00a0 NO", r"no-break space"),
        ("", r"data.train is missing"),
        ("extends: config.yaml", r"yaml:1: .*in turn"),
        ("a: &a [*a]", r"nested too deeply"),
        (b"data: {train: Troms\xf8}", r"UTF-8"),
        pytest.param(BOMB, r"limit of 1 MiB", id="aliases"),
        pytest.param("#" * (2**20 + 1), r"limit of 1 MiB", id="size"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(TaggerError, match=message):
        load(text)


def test_a_mistake_in_set_is_named():
    with pytest.raises(TaggerError, match=r'--set train.sed: .*"train.seed"'):
        load(DATA, "train.sed=2")
