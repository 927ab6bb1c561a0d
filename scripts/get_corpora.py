"""Put the public corpora in data/corpora, each file verified by its SHA-256."""

import argparse
import csv
import hashlib
import http.client
import os
import sys
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).resolve().with_name("corpora.tsv")
DESTINATION = TABLE.parent.parent / "data" / "corpora"
HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 60


class CorpusError(Exception):
    """A failure that the user can act on."""


@dataclass(frozen=True)
class Entry:
    """One file of a corpus."""

    corpus: str
    file: str
    sha256: str
    url: str | None  # None where the corpus is not openly licensed.

    def under(self, folder: Path) -> Path:
        return folder / self.corpus / self.file

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def read_table(path: Path) -> list[Entry]:
    """Read the table, whose `source` is OWNER/REPOSITORY/COMMIT/PATH, or `-` for none."""
    with path.open(encoding="utf-8", newline="") as stream:
        return [
            Entry(
                corpus=row["corpus"],
                file=row["file"],
                sha256=row["sha256"],
                url=None if row["source"] == "-" else f"{HOST}/{row['source']}",
            )
            for row in csv.DictReader(stream, delimiter="\t")
        ]


def choose(entries: Sequence[Entry], names: Sequence[str], folder: Path | None) -> list[str]:
    """Return the corpora named, or with no names all that the source has."""
    known = list(dict.fromkeys(entry.corpus for entry in entries))
    for name in names:
        if name not in known:
            raise CorpusError(f"unknown corpus {name!r}; choose from {', '.join(known)}")
    if folder is not None and not folder.is_dir():
        raise CorpusError(f"{folder} is not a folder")
    if names:
        return list(dict.fromkeys(names))
    if folder is None:
        return list(dict.fromkeys(entry.corpus for entry in entries if entry.url))
    present = [name for name in known if (folder / name).is_dir()]
    if not present:
        raise CorpusError(f"{folder} has no folder named after a corpus ({', '.join(known)})")
    return present


def download(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read()
    except (OSError, http.client.HTTPException) as error:
        raise CorpusError(f"cannot download {url}: {error}") from error
    return content


def fetch(entry: Entry, folder: Path | None) -> bytes:
    """Return the verified content of a file, from the folder if there is one."""
    if folder is not None:
        origin = str(entry.under(folder))
        content = entry.under(folder).read_bytes()
    elif entry.url is not None:
        origin = entry.url
        content = download(entry.url)
    else:
        raise CorpusError(
            f"{entry.corpus} is not openly licensed, so it is not downloaded; "
            "give your own copy with --from FOLDER"
        )
    if not entry.matches(content):
        raise CorpusError(f"{origin} has the wrong SHA-256 (expected {entry.sha256})")
    return content


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, because a rename is atomic only within one file system.
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def install(entry: Entry, folder: Path | None) -> str:
    """Put one file in place and say what that took."""
    target = entry.under(DESTINATION)
    if target.is_file() and entry.matches(target.read_bytes()):
        return "already there"
    write_whole(target, fetch(entry, folder))
    return "downloaded" if folder is None else "copied"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a corpus listed in data/README.md (default: all that are openly licensed, "
        "or with --from all that FOLDER has)",
    )
    parser.add_argument(
        "--from",
        dest="folder",
        type=Path,
        metavar="FOLDER",
        help="copy from FOLDER/<corpus>/<file> instead of downloading",
    )
    args = parser.parse_args(argv)
    try:
        entries = read_table(TABLE)
        chosen = choose(entries, args.names, args.folder)
        for entry in entries:
            if entry.corpus in chosen:
                outcome = install(entry, args.folder)
                print(f"{entry.corpus}/{entry.file}: {outcome}", file=sys.stderr)
    except (CorpusError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
