"""The processes that train one model together. Without torchrun there is one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

Value = TypeVar("Value")


class Team:
    rank = 0  # the first writes the run, and speaks
    size = 1

    def agree(self, value: Value) -> Value:
        """The first process's value, in every process."""
        return value

    def next_job(self) -> Any:
        """What the first process agrees on next, or None if it has ended."""
        return None


@contextmanager
def assemble() -> Iterator[Team]:
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        yield Team()
        return
    from tagger.training.distributed import joined

    with joined() as team:
        yield team
