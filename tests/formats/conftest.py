from pathlib import Path

import pytest

from tagger.formats import Request, Want, open_corpus
from tagger.reading import ReadOptions


@pytest.fixture(scope="session")
def save():
    def save(name, content):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture(scope="session")
def read(save):
    """A file's sentences, each as a list of tokens, or of "token/tag" where it has tags."""

    def read(name, content, want=Want.GOLD_IF_ANY, **options):
        reader = open_corpus(save(name, content), Request(want, ReadOptions(**options)))
        return [
            list(map("/".join, zip(s.tokens, s.tags, strict=True))) if s.tags else s.tokens
            for s in reader.sentences()
        ]

    return read
