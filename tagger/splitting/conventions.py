"""Read from a corpus's token counts how its text was cut."""

import re
from collections.abc import Mapping

from tagger.splitting.graphemes import visible_characters
from tagger.splitting.words import BOUND_PREFIX, CLITIC, ELISION

# Chinese cut into words is about half single characters.
_SINGLE_CHARACTER_SHARE = 0.95
# Dashes are lone hyphens too, so even a corpus that keeps compounds whole has many.
_LONE_HYPHENS_PER_COMPOUND = 4


def is_cut_into_characters(counts: Mapping[str, int]) -> bool:
    single = sum(n for token, n in counts.items() if len(visible_characters(token)) == 1)
    return single > _SINGLE_CHARACTER_SHARE * sum(counts.values())


def keeps_hyphens(counts: Mapping[str, int]) -> bool:
    compounds = _count(counts, rf"(?!{BOUND_PREFIX})[^\W\d]+(?:-[^\W\d]+)+")
    return compounds * _LONE_HYPHENS_PER_COMPOUND > counts.get("-", 0)


def keeps_clitics(counts: Mapping[str, int]) -> bool:
    attached = _count(counts, rf"(?!{CLITIC})\w+{CLITIC}|{ELISION}\w+")
    detached = _count(counts, rf"{CLITIC}|\w+'")
    return attached > detached


def _count(counts: Mapping[str, int], pattern: str) -> int:
    matches = re.compile(pattern).fullmatch
    return sum(n for token, n in counts.items() if matches(token.replace("’", "'")))
