import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = "from tagger.compiled import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


@pytest.fixture
def call():
    Path("package").mkdir()
    Path("package/inner.py").write_text(KERNEL.format("", "inner", 1))
    Path("package/outer.py").write_text(
        KERNEL.format("from .inner import inner", "outer", "inner()")
    )

    def call(cache_home):
        environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(Path(cache_home).absolute()))
        arguments = [sys.executable, "-B", "-c", "from package.outer import outer; print(outer())"]
        done = subprocess.run(
            arguments, capture_output=True, text=True, env=environment, check=True
        )
        return int(done.stdout), done.stderr.count("compiling")

    return call


def test_it_compiles_once_and_again_when_a_kernel_that_it_calls_changes(call):
    assert [call("home"), call("home")] == [(1, 1), (1, 0)]
    Path("package/inner.py").write_text(KERNEL.format("", "inner", 2))
    assert call("home") == (2, 1)


def test_a_package_folder_that_cannot_be_written(call):
    # A file in the cache folder's place stops root too.
    Path("package/__pycache__").touch()
    assert [call("home"), call("home")] == [(1, 1), (1, 0)]
    assert call("package/__pycache__") == (1, 1)
