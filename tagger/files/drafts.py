"""A file appears whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """An empty draft to write to, which takes the target's place only if the block succeeds."""
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        if target.exists():
            draft.touch(0o600, exist_ok=False)
            _share_like(target, draft)
        else:
            draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def _share_like(target: Path, draft: Path) -> None:
    """Before a byte is written, so that nobody can read the draft who cannot read the target."""
    old = target.stat()
    if hasattr(os, "chown"):
        for owner in (old.st_uid, -1):  # only root may give a file away
            with suppress(PermissionError):
                os.chown(draft, owner, old.st_gid)
                break
    mode = stat.S_IMODE(old.st_mode) | stat.S_IRUSR | stat.S_IWUSR
    if draft.stat().st_gid != old.st_gid:
        mode &= ~stat.S_IRWXG
    with suppress(PermissionError):  # some file systems have no modes
        draft.chmod(mode)
