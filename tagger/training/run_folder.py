"""Where a run is written. No run overwrites another unasked."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from tagger.errors import TaggerError, printable, short_name
from tagger.models import folder as model_folder

_DRAFT = ".training"  # inside the run folder: an old model stays whole until the new one is


def require_free(folder: Path, force: bool) -> None:
    name = printable(short_name(folder))
    if os.path.lexists(folder) and not folder.is_dir():
        raise TaggerError(f"{name}: the output is a file. Name a folder.")
    if not folder.is_dir() or not any(folder.iterdir()):
        return
    if (folder / model_folder.SWEEP).exists():
        raise TaggerError(f"{name}: the output holds a sweep. Name another for a single run.")
    is_unfinished = (folder / _DRAFT).is_dir()
    if not (is_unfinished or model_folder.is_model(folder)):
        raise TaggerError(
            f"{name}: the output holds files that tagger did not make, which even --force leaves "
            "alone. Name another output."
        )
    if not force:
        what = "an unfinished run" if is_unfinished else "a trained model"
        raise TaggerError(
            f"{name}: the output holds {what}. Name another, or replace it with --force."
        )


@contextmanager
def claim(named: Path | None, stem: str, force: bool) -> Iterator[tuple[Path, Path]]:
    """The run's folder, and a draft whose files move into it if the block succeeds."""
    folder = named or next(default_folders(stem))
    is_new = not (named and os.path.lexists(named))
    try:
        if named:
            require_free(folder, force)
        else:
            folder = _numbered(stem)
        draft = folder / _DRAFT
        draft.mkdir(parents=True, exist_ok=True)
        with FileLock(draft / "lock", timeout=0):
            try:
                yield folder, draft
                # The card goes first and comes last, so that a half-moved run is not a model.
                (folder / model_folder.CARD).unlink(missing_ok=True)
                for name in reversed(model_folder.FILES):
                    if (draft / name).exists():
                        (draft / name).replace(folder / name)
                    else:  # of another type of model
                        (folder / name).unlink(missing_ok=True)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
                if is_new:
                    with suppress(OSError):  # it holds the model
                        folder.rmdir()
    except Timeout:
        raise TaggerError(
            f"{short_name(folder)}: another run is training there. Name another output."
        ) from None
    except OSError as error:
        name = printable(str(error.filename or short_name(folder)))
        raise TaggerError(
            f"{name}: {error.strerror}. The run needs an output folder that it can write to."
        ) from None


def default_folders(stem: str) -> Iterator[Path]:
    return (Path("runs", stem if n == 1 else f"{stem}-{n}").absolute() for n in count(1))


def _numbered(stem: str) -> Path:
    for candidate in default_folders(stem):
        candidate.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            candidate.mkdir()
            break
    return candidate
