"""Which model a command uses when it is given none."""

import os
from pathlib import Path

from tagger.errors import Notify, TaggerError
from tagger.files.drafts import write_bytes

VARIABLE = "TAGGER_MODEL"
OWN_FOLDER = Path(".tagger")  # for what is kept between commands

_POINTER = OWN_FOLDER / "last-run"


def own_folder() -> Path:
    """To write into. It is made if need be, and git ignores it."""
    OWN_FOLDER.mkdir(exist_ok=True)
    write_bytes(OWN_FOLDER / ".gitignore", b"*\n")
    return OWN_FOLDER


def remember(folder: Path, notify: Notify) -> None:
    try:
        write_bytes(own_folder() / _POINTER.name, os.fsencode(folder))
    except OSError as error:
        notify(f"cannot write {_POINTER} ({error.strerror}), so name this model with --model")


def find_model(named: Path | None, notify: Notify) -> Path:
    if named is not None:
        return named
    if value := os.environ.get(VARIABLE):
        folder, reason = Path(value), f"from ${VARIABLE}"
    else:
        try:
            folder, reason = (
                Path(os.fsdecode(_POINTER.read_bytes().rstrip(b"\r\n"))),
                "the last run",
            )
        except OSError:
            raise TaggerError(
                f"no model: none has been trained from this directory. Name one with --model or "
                f"${VARIABLE}, or run `tagger train`."
            ) from None
    notify(f"using the model {folder} ({reason})")
    return folder
