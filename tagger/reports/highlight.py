"""Raw text with its tags in colour, for a terminal."""

import os
from collections.abc import Sequence

from tagger.files.output import for_terminal
from tagger.sentence import Prediction

_COLOURS = (36, 33, 32, 35, 34, 31)


def highlighted(prediction: Prediction, labels: Sequence[str]) -> str:
    """`[Ada PER] left [Oslo LOC].`, or `Ada/PROPN left/VERB` for plain labels."""

    def coloured(text: str, label: str) -> str:
        if os.environ.get("NO_COLOR"):
            return for_terminal(text)
        return f"\x1b[1;{_COLOURS[labels.index(label) % len(_COLOURS)]}m{for_terminal(text)}\x1b[0m"

    if not prediction.scheme.has_spans:
        pairs = zip(prediction.tokens, prediction.tags, strict=True)
        return (
            " ".join(f"{for_terminal(token)}/{coloured(tag, tag)}" for token, tag in pairs) + "\n"
        )
    text, pieces, position = prediction.text or "", [], 0
    for entity in prediction.entities:
        pieces.append(for_terminal(text[position : entity.start_char]))
        pieces.append(coloured(f"[{entity.text} {entity.label}".rstrip() + "]", entity.label))
        position = entity.end_char or 0
    return "".join(pieces) + for_terminal(text[position:]) + "\n"
