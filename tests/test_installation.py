"""The package as users get it."""

import os
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from tagger.errors import TaggerError
from tagger.vectors.hub import read_pieces

ROOT = Path(__file__).parent.parent


def test_version(run):
    assert run("--version") == (0, f"tagger {version('tagger')}\n", "")


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(TaggerError, match=r"transformers is missing.*pip install '\.\[hub\]'"):
        read_pieces("any/model")


def test_the_wheel_holds_the_whole_package():
    arguments = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", os.getcwd()]  # noqa: PTH109
    subprocess.run(arguments, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("tagger/")}
    files = (path for path in (ROOT / "tagger").rglob("*") if "__pycache__" not in path.parts)
    assert packed == {path.relative_to(ROOT).as_posix() for path in files if path.is_file()}
    assert "tagger/py.typed" in packed
