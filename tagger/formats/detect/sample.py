"""All that detection sees of a file."""

from typing import NamedTuple

from tagger.errors import TaggerError, printable


class Sample(NamedTuple):
    name: str  # for messages
    suffix: str  # in lower case, and without .gz
    lines: list[str]  # the first ones, without their line ends

    def error(self, message: str) -> TaggerError:
        return TaggerError(f"{self.name}: {printable(message)}")
