import hashlib
import http.client
import importlib.util
import io
import re
import urllib.error
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
OPEN = b"Ada\tB-PER\n"
CLOSED = b"Oslo\tB-LOC\n"


@pytest.fixture
def urlopen(monkeypatch):
    mock = Mock(side_effect=lambda url, timeout: io.BytesIO(OPEN))
    monkeypatch.setattr("urllib.request.urlopen", mock)
    return mock


@pytest.fixture
def script(tmp_path, urlopen):
    """The script, with a made-up table and no network."""
    spec = importlib.util.spec_from_file_location("get_corpora", ROOT / "scripts/get_corpora.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.DESTINATION = tmp_path / "corpora"
    module.TABLE = tmp_path / "corpora.tsv"
    module.TABLE.write_text(
        "corpus\tfile\tsha256\tsource\n"
        f"open\ta.txt\t{hashlib.sha256(OPEN).hexdigest()}\towner/repo/abc/data/a.txt\n"
        f"closed\tb.txt\t{hashlib.sha256(CLOSED).hexdigest()}\t-\n"
    )
    return module


@pytest.fixture
def folder(tmp_path):
    for name, content in {"open/a.txt": OPEN, "closed/b.txt": CLOSED}.items():
        path = tmp_path / "copies" / name
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    return tmp_path / "copies"


@pytest.fixture
def refusal(script, capsys):
    """Run the script, expect one error line and no files, and return the line."""

    def run(*argv):
        assert script.main([str(arg) for arg in argv]) == 1
        assert installed(script) == {}
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith("error: ")
        return line

    return run


def installed(script):
    return {
        path.relative_to(script.DESTINATION).as_posix(): path.read_bytes()
        for path in script.DESTINATION.rglob("*")
        if path.is_file()
    }


def test_downloads_only_open_corpora(script, urlopen):
    assert script.main([]) == 0
    assert installed(script) == {"open/a.txt": OPEN}
    assert urlopen.call_args.args == (f"{script.HOST}/owner/repo/abc/data/a.txt",)


def test_skips_a_right_file_and_replaces_a_damaged_one(script, urlopen):
    assert script.main([]) == script.main([]) == 0
    assert urlopen.call_count == 1
    (script.DESTINATION / "open/a.txt").write_bytes(b"damaged")
    assert script.main([]) == 0
    assert installed(script) == {"open/a.txt": OPEN}


def test_folder_gives_closed_corpora_too(script, folder, urlopen):
    assert script.main(["--from", str(folder)]) == 0
    assert installed(script) == {"open/a.txt": OPEN, "closed/b.txt": CLOSED}
    urlopen.assert_not_called()


def test_takes_only_the_named_corpora(script, folder):
    assert script.main(["closed", "--from", str(folder)]) == 0
    assert installed(script) == {"closed/b.txt": CLOSED}


def test_folder_may_hold_only_some_corpora(script, folder):
    (folder / "open").rename(folder / "unrelated")
    assert script.main(["--from", str(folder)]) == 0
    assert installed(script) == {"closed/b.txt": CLOSED}


def test_closed_corpus_is_never_downloaded(refusal, urlopen):
    assert "--from" in refusal("closed")
    urlopen.assert_not_called()


def test_unknown_name_lists_the_known_ones(refusal):
    assert "open, closed" in refusal("opne")


def test_wrong_folder(refusal, tmp_path):
    assert "not a folder" in refusal("--from", tmp_path / "absent")
    assert "no folder named after a corpus" in refusal("--from", tmp_path)


def test_missing_local_file(refusal, folder):
    (folder / "open/a.txt").unlink()
    assert "a.txt" in refusal("--from", folder)


def test_wrong_checksum(refusal, folder, urlopen):
    (folder / "open/a.txt").write_bytes(b"other")
    assert "SHA-256" in refusal("--from", folder)
    urlopen.side_effect = [io.BytesIO(OPEN[:-1])]
    assert "SHA-256" in refusal()


@pytest.mark.parametrize(
    "error",
    [urllib.error.URLError("no route"), TimeoutError("timed out"), http.client.IncompleteRead(b"")],
)
def test_failed_download(refusal, urlopen, error):
    urlopen.side_effect = error
    assert "cannot download" in refusal()


def test_failed_write_leaves_nothing(refusal, monkeypatch):
    monkeypatch.setattr(Path, "replace", Mock(side_effect=OSError("disk full")))
    assert "disk full" in refusal()


def test_interrupt_leaves_nothing(script, monkeypatch):
    monkeypatch.setattr(Path, "replace", Mock(side_effect=KeyboardInterrupt))
    assert script.main([]) == 130
    assert installed(script) == {}


def test_table_pins_open_corpora_and_gives_no_address_for_the_rest(script):
    for entry in script.read_table(ROOT / "scripts/corpora.tsv"):
        assert re.fullmatch("[0-9a-f]{64}", entry.sha256)
        if entry.corpus in {"conll2003", "conll2000", "resume"}:
            assert entry.url is None
        else:
            assert re.search("/[0-9a-f]{40}/", entry.url)


def test_configs_name_only_corpus_files_in_the_table(script):
    entries = script.read_table(ROOT / "scripts/corpora.tsv")
    known = {f"../data/corpora/{entry.corpus}/{entry.file}" for entry in entries}
    named = {
        value
        for config in (ROOT / "configs").glob("*.yaml")
        for value in yaml.safe_load(config.read_text("utf-8")).get("data", {}).values()
        if str(value).startswith("../data/corpora/")
    }
    assert named
    assert named <= known
