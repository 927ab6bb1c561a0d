"""A user at the shell, with a tiny model that knows its names by heart."""

import json
import subprocess
from itertools import product
from pathlib import Path

import pytest

PEOPLE = ["Ida Moen", "Jon Aas", "Mira Holt", "Per Lund", "Kari Dahl"]
PLACES = ["Bergen", "New York", "Lima", "Oslo"]
FIRMS = ["Norvik Steel", "Acme Bolt"]
FRAMES = [
    "{0} moved to {1} in May .",
    "The prize went to {0} of {2} , who lives in {1} with her family .",
    "{2} hired {0} today .",
    "We spoke to {0} about the refund",
    "{0}",
    "Guests :",
    "The app crashes , says {0} from {1} .",
]


def corpus():
    """A tiny corpus whose names a model learns by heart."""
    rows = []
    for frame, *names in product(FRAMES, PEOPLE, PLACES, FIRMS):
        for word in frame.split():
            if word[0] == "{":
                label, parts = ("PER", "LOC", "ORG")[int(word[1])], names[int(word[1])].split()
                rows += [f"{part}\t{'BI'[i > 0]}-{label}" for i, part in enumerate(parts)]
            else:
                rows.append(f"{word}\tO")
        rows.append("")
    return "\n".join(rows) + "\n"


class Result:
    def __init__(self, done):
        self.code, self.out, self.err = done.returncode, done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in self.err, "crashed"

    def refused(self, *words):
        """Whether it stopped with an error that holds these words."""
        return self.code in (1, 2) and all(word in self.err for word in ("rror", *words))

    @property
    def records(self):
        assert self.code == 0, f"exit {self.code}: {self.err.strip()[-200:]}"
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def entities(self):
        return [(e["label"], e["text"]) for record in self.records for e in record["entities"]]

    @property
    def gold(self):
        """The (label, words) of each span in the output of `convert --to jsonl`."""
        spans = []
        for record in self.records:
            for token, tag in zip(record["tokens"], record.get("tags") or (), strict=False):
                if str(tag).startswith("B-"):
                    spans.append((tag[2:], token))
                elif str(tag).startswith("I-"):
                    spans[-1] = (spans[-1][0], f"{spans[-1][1]} {token}")
        return spans


class Shell:
    corpus = staticmethod(corpus)

    def __init__(self, tagger, folder, model):
        self.tagger, self.folder, self.model = tagger, Path(folder), model

    def __call__(self, *arguments, stdin=""):
        command = [self.tagger, *map(str, arguments)]
        options = {"cwd": self.folder, "capture_output": True, "timeout": 300}
        return Result(subprocess.run(command, input=stdin.encode(), check=False, **options))

    def predict(self, *arguments, stdin=""):
        return self("predict", "-m", self.model, *arguments, stdin=stdin)

    def write(self, name, content):
        """Text as it is; anything else as JSON Lines."""
        if not isinstance(content, str):
            content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in content)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def train(self, name, data, *flags, **sections):
        config = {"data": data, "model": {"type": "linear"}, "output": name, **sections}
        return self("train", self.write(f"{name}.yaml", json.dumps(config)), *flags)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, command):
    shell = Shell(command[0], tmp_path_factory.mktemp("tiny"), None)
    data = dict.fromkeys(("train", "dev"), shell.write("train.conll", corpus()))
    assert shell.train("model", data).code == 0
    return shell.folder / "model"


@pytest.fixture
def sh(command, tmp_path, tiny_model):
    return Shell(command[0], tmp_path, tiny_model)
