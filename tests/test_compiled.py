import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = "from tagger.compiled import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"

# Permissions do not stop root, so every attempt to write is refused by a hook.
READ_ONLY = """
import errno, os, sys
def refuse(event, arguments):
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_write or event in ("os.mkdir", "os.remove", "os.rename"):
        raise OSError(errno.EROFS, "Read-only file system")
sys.addaudithook(refuse)
"""
# A file can be made, but the write stops part of the way.
FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"


@pytest.fixture
def call():
    Path("package").mkdir()
    Path("package/inner.py").write_text(KERNEL.format("", "inner", 1))
    Path("package/outer.py").write_text(
        KERNEL.format("from .inner import inner", "outer", "inner()")
    )

    def call(cache_home, fault="", **variables):
        """The kernel's result, and how often the process said that it compiles."""
        environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
        environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(Path(cache_home).absolute()))
        code = f"{fault}\nfrom package.outer import outer; print(outer())"
        done = subprocess.run(
            [sys.executable, "-B", "-c", code], capture_output=True, text=True, env=environment
        )
        assert done.returncode == 0, done.stderr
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


def flip_the_middle(content):
    low, high = len(content) // 4, len(content) // 2
    return content[:low] + bytes(byte ^ 1 for byte in content[low:high]) + content[high:]


@pytest.mark.parametrize(
    "damage",
    [lambda content: b"", lambda content: content[:40], flip_the_middle],
    ids=["empty", "cut short", "changed"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(call, damage):
    call("home")
    for path in Path("package/__pycache__").glob("*.nbc"):
        path.write_bytes(damage(path.read_bytes()))
    assert call("home", READ_ONLY) == (1, 1)
    assert [call("home"), call("home")] == [(1, 1), (1, 0)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_stops_nothing_and_leaves_no_stale_kernel(call):
    call("home")
    Path("package/inner.py").write_text(KERNEL.format("", "inner", 2))
    assert [call("home", FULL), call("home"), call("home")] == [(2, 1), (2, 1), (2, 0)]


@pytest.mark.parametrize("variables", [{}, {"NUMBA_CACHE_DIR": "cache"}], ids=["beside", "named"])
def test_a_warm_cache_is_used_where_nothing_can_be_written(call, variables):
    assert call("home", **variables) == (1, 1)
    assert call("home", READ_ONLY, **variables) == (1, 0)


def test_a_damaged_cache_is_not_blamed_on_the_model(shell, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")
    kept = Path(__file__).parent / "models" / "kept"
    arguments = "inspect", "-m", kept / "version1" / "linear"  # loading it runs a kernel
    first = shell(*arguments)
    for path in Path("cache").rglob("*.nb?"):
        path.write_bytes(b"")
    again = shell(*arguments)
    assert (again.status, again.out) == (0, first.out) and "compiling" in again.err
