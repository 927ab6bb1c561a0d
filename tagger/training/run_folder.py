"""Where a run is written. No run overwrites another unasked, and none is ever half there."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tagger.errors import TaggerError, printable, short_name
from tagger.files import model_files
from tagger.files.drafts import write_bytes
from tagger.models import folder as model_folder
from tagger.training.provenance import FIRST_RECIPE

Origin = dict[str, Any]  # as `provenance` gives it

_ASIDE = "interrupted"  # for an unfinished model that must not replace a finished one
_STARTED = "started.json"


class Mode(Enum):
    """What to do where the output holds a run."""

    REFUSE = auto()
    REPLACE = auto()
    RESUME = auto()


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.draft = path, path / model_files.DRAFT
        self.checkpoint = self.draft / "checkpoint.npz"

    @property
    def origin(self) -> Origin | None:
        """What the run in progress was started from; or else the model that is there."""
        for path in (self.draft / _STARTED, self.path / model_files.PROVENANCE):
            if path.exists():
                with model_folder.reading(path):
                    fields = {"recipe": FIRST_RECIPE} | model_folder.read_json(path)
                    return {key: fields[key] for key in ("fingerprint", "recipe", "sha256")}
        if model_files.is_model(self.path):
            return {"fingerprint": None, "recipe": FIRST_RECIPE, "sha256": {}}
        return None

    @property
    def has_finished_model(self) -> bool:
        if not model_files.is_model(self.path):
            return False
        with suppress(TaggerError, AttributeError):
            return not model_folder.read_json(self.path / model_files.HISTORY).get("interrupted")
        return True

    @property
    def is_finished(self) -> bool:
        return self.has_finished_model and not (self.draft / _STARTED).exists()

    @property
    def can_go_on(self) -> bool:
        return self.checkpoint.exists() or model_files.is_model(self.path / _ASIDE)

    def fits(self, origin: Origin) -> bool:
        """Whether a run from this origin may go on here."""
        before = self.origin or origin
        return all(before[key] == origin[key] for key in ("fingerprint", "recipe"))

    def clear_draft(self) -> None:
        """Of the files that a crash left half written."""
        for path in self.draft.iterdir():
            if path.name in model_files.FILES or path.suffix == ".part":
                path.unlink()

    def start(self, origin: Origin, mode: Mode) -> None:
        if mode is not Mode.RESUME:
            self.checkpoint.unlink(missing_ok=True)
        model_folder.write_json(self.draft / _STARTED, origin)

    def publish(self, is_finished: bool) -> Path:
        """Move the draft's model into place, and return that place."""
        target = self.path if is_finished or not self.has_finished_model else self.path / _ASIDE
        target.mkdir(exist_ok=True)
        # The card goes first and comes last, so that a half-moved run is not a model.
        self._withdraw(target)
        for name in sorted(model_files.FILES, key=model_files.CARD.__eq__):
            if (self.draft / name).exists():
                (self.draft / name).replace(target / name)
            else:  # of another type of model
                (target / name).unlink(missing_ok=True)
        if is_finished:
            (self.draft / _STARTED).unlink()
            self.checkpoint.unlink(missing_ok=True)
            if model_files.is_model(aside := self.path / _ASIDE):
                with suppress(OSError):  # it is in use, or holds the user's files too
                    for name in model_files.FILES:
                        (aside / name).unlink(missing_ok=True)
                    aside.rmdir()
        return target

    def _withdraw(self, target: Path) -> None:
        """Remove an old model's card and vectors, or neither if the vectors are in use."""
        card, vectors = target / model_files.CARD, target / model_files.VECTORS
        old_card = card.read_bytes() if card.exists() else None
        card.unlink(missing_ok=True)
        try:
            vectors.unlink(missing_ok=True)
        except PermissionError as error:  # as Windows answers
            if old_card is not None:
                write_bytes(card, old_card)
            raise TaggerError(
                f"{printable(short_name(vectors))}: cannot be replaced: {error.strerror}. The old "
                "model is unchanged. Close any program that uses it, and "
                f"{'go on with --resume' if self.can_go_on else 'try again'}."
            ) from None

    def require(self, mode: Mode, origin: Origin) -> None:
        name = printable(short_name(self.path))
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise TaggerError(f"{name}: the output is a file. Name a folder.")
        if not self.path.is_dir() or not any(self.path.iterdir()):
            return
        if (self.path / model_files.SWEEP).exists():
            raise TaggerError(f"{name}: the output holds a sweep. Name another for a single run.")
        if not (self.draft.is_dir() or model_files.is_model(self.path)):
            raise TaggerError(
                f"{name}: the output holds files that tagger did not make, which even --force "
                "leaves alone. Name another output."
            )
        if mode is Mode.REFUSE:
            what = "a trained model" if self.is_finished else "an unfinished run; --resume goes on"
            raise TaggerError(
                f"{name}: the output holds {what}. Name another, or replace it with --force."
            )
        if mode is Mode.RESUME and not self.fits(origin):
            before = self.origin or origin
            if before["fingerprint"] != origin["fingerprint"]:
                raise TaggerError(f"{name}: {_difference(before, origin)}")
            if not self.is_finished:
                raise TaggerError(
                    f"{name}: another version of tagger started this run, and trains in another "
                    "way. Finish it with that version, or start afresh with --force."
                )


def _difference(before: Origin, now: Origin) -> str:
    changed = [p for p, own in now["sha256"].items() if before["sha256"].get(p, own) != own]
    what = printable(short_name(Path(changed[0]))) if changed else "the config"
    fix = "Undo the change" if changed else "Give its first config and --set options again"
    return (
        f"{what} has changed since this run started, so it cannot go on. {fix}, name another "
        "output, or start afresh with --force."
    )


@contextmanager
def claim(named: Path | None, stem: str, mode: Mode, origin: Origin) -> Iterator[RunFolder]:
    """A folder that no other run writes to meanwhile. A draft that can go on is left in it."""
    folder = RunFolder(named or next(default_folders(stem)))
    try:
        if not named:
            folder = _default(stem, mode, origin)
        is_new = not (named and os.path.lexists(named))
        if folder.draft.is_dir():  # a run in progress is not an unfinished one
            with FileLock(folder.draft / "lock", timeout=0):
                pass
        folder.require(mode if named or mode is Mode.RESUME else Mode.REFUSE, origin)
        folder.draft.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.draft / "lock", timeout=0):
            try:
                yield folder
            finally:
                # Files that a crash left half moved are known for ours only by the draft.
                is_whole = model_files.is_model(folder.path) or not _has_model_files(folder.path)
                if is_whole and not folder.can_go_on:
                    shutil.rmtree(folder.draft, ignore_errors=True)
                if is_new:
                    with suppress(OSError):  # it holds the run
                        folder.path.rmdir()
    except Timeout:
        raise TaggerError(
            f"{short_name(folder.path)}: another run is training there. Name another output."
        ) from None
    except OSError as error:
        advice = "The run needs an output folder that it can write to."
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            advice = f"Make room, and {'go on with --resume' if folder.can_go_on else 'try again'}."
        name = printable(short_name(folder.path))
        raise TaggerError(f"{name}: cannot be written: {error.strerror}. {advice}") from None


def default_folders(stem: str) -> Iterator[Path]:
    return (Path("runs", stem if n == 1 else f"{stem}-{n}").absolute() for n in count(1))


def _default(stem: str, mode: Mode, origin: Origin) -> RunFolder:
    """To resume, the last run of this config; or else a new folder."""
    numbered = re.compile(rf"{re.escape(stem)}(-\d+)?")
    found = (p.absolute() for p in Path("runs").glob("*/") if numbered.fullmatch(p.name))
    earlier = list(map(RunFolder, sorted(found, key=lambda path: (len(path.name), path.name))))
    if mode is Mode.RESUME and earlier:
        return next((folder for folder in reversed(earlier) if folder.fits(origin)), earlier[-1])
    for path in default_folders(stem):
        path.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            path.mkdir()
            break
    return RunFolder(path)


def _has_model_files(folder: Path) -> bool:
    return any((folder / name).exists() for name in model_files.FILES)
