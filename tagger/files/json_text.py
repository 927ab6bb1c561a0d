"""JSON that is valid by its specification."""

import re

_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*+"|NaN|Infinity')
# Parsers read a number that is too large as infinity.
_SPELLINGS = {"NaN": "null", "Infinity": "1e999"}


def valid_json(text: str) -> str:
    """Python reads and writes `NaN` and `Infinity`, which JSON does not have."""
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _STRING_OR_CONSTANT.sub(lambda match: _SPELLINGS.get(match[0], match[0]), text)
