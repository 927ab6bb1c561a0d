"""Tag with a model that `tagger export` wrote. It needs only onnxruntime, and may be copied.

    python onnx_tagger.py ner.onnx < tokens.txt

The input has a tokenised sentence a line. The output has each one's tags on a line.
"""

import json
import os
import re
import sys
import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports its use to its maker
import onnxruntime

BEGIN, END, UNKNOWN_CHARACTER = 2, 3, 1
# The soft hyphen, and the other invisible marks for line breaks and direction.
LAYOUT_MARK = re.compile(r"[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def clean(token: str) -> str:
    token = LAYOUT_MARK.sub("", token) or token
    token = token if len(token) <= 64 else token[:32] + token[-32:]
    return unicodedata.normalize("NFKC", token).translate(str.maketrans("‘’“”", "''\"\""))


def folded(word: str) -> str:
    return re.sub(r"\d", "0", word.lower())


def shape(word: str) -> str:
    def kind(character: str) -> str:
        category = unicodedata.category(character)
        cased = {"Lu": "X", "Lt": "X", "Ll": "x"}.get(category)
        return cased or {"L": "a", "M": "", "N": "d"}.get(category[0], character)

    return re.sub(r"(?s)(.)\1+", r"\1", "".join(map(kind, word)))[:5]


def view(name: str, word: str) -> str:
    if name.startswith(("prefix", "suffix")):
        return word[: int(name[6:])] if name[0] == "p" else word[-int(name[6:]) :]
    if name.startswith("is_"):
        return "yes" if getattr(word, name.replace("_", ""))() else "no"
    if name == "length":
        return str(len(word))
    return {"word": str, "lower": str.lower, "folded": folded, "shape": shape}[name](word)  # type: ignore[no-any-return, operator]


class OnnxTagger:
    def __init__(self, path: str) -> None:
        self._session = onnxruntime.InferenceSession(path)
        text, facts = Path(f"{path}.json").read_bytes(), self._session.get_modelmeta()
        if facts.custom_metadata_map["vocabulary_crc32"] != str(zlib.crc32(text)):
            raise ValueError(f"{path}.json is not the vocabulary of {path}; copy both files")
        self._tables = tables = json.loads(text)
        if tables["type"] == "linear":
            self._rows = {tuple(key): row for row, key in enumerate(tables["features"], 1)}
        elif tables["type"] == "hmm":
            symbols = [("word", w) for w in tables["words"]] + [
                ("class", c) for c in tables["classes"]
            ]
            self._rows = {symbol: row for row, symbol in enumerate(symbols)}

    def tag(self, tokens: Sequence[str], **columns: Sequence[str]) -> list[str]:
        """`columns` are those that a linear model reads, as in `**{"column:2": [...]}`."""
        if not tokens:
            return []
        inputs = getattr(self, f"_{self._tables['type']}")(list(map(clean, tokens)), columns)
        arrays = {name: np.array(rows, np.int64) for name, rows in inputs.items()}
        tags, score = self._session.run(["tags", "score"], arrays)
        if not np.isfinite(score):
            raise ValueError("the model allows no tags for this sentence")
        return list(tags)

    def _neural(self, words: list[str], _: object) -> dict[str, Any]:
        tables, lookups, characters = self._tables, [], []
        edged, room = ["", *map(folded, words), ""], tables["width"] - 2
        for index, word in enumerate(words):
            values = {"word": edged[index + 1], "shape": shape(word)}
            values["left_bigram"] = " ".join(edged[index : index + 2])
            values["right_bigram"] = " ".join(edged[index + 1 : index + 3])
            lookups.append(
                [v["rows"].get(values[v["name"]], v["unknown"]) for v in tables["views"]]
            )
            ends = word if len(word) <= room else word[: room // 2] + word[-room // 2 :]
            numbers = [tables["characters"].get(c, UNKNOWN_CHARACTER) for c in ends]
            characters.append([BEGIN, *numbers, END] + [0] * (room - len(ends)))
        return {"lookups": lookups, "characters": characters}

    def _linear(self, words: list[str], columns: dict[str, Sequence[str]]) -> dict[str, Any]:
        def value(name: str, index: int) -> str | None:
            if not 0 <= index < len(words):
                return None
            if name.startswith("column:") and name not in columns:
                raise ValueError(f"this model reads {name}; pass it to `tag` from Python")
            return columns[name][index] if name.startswith("column:") else view(name, words[index])

        def row(number: int, terms: list[tuple[str, int]], index: int) -> int:
            return self._rows.get((number, *(value(n, index + offset) for n, offset in terms)), 0)

        templates = list(enumerate(self._tables["templates"]))
        return {"features": [[row(*t, index) for t in templates] for index in range(len(words))]}

    def _hmm(self, words: list[str], _: object) -> dict[str, Any]:
        def row(word: str) -> int:
            lower, usual = word.lower(), self._tables["usual_tags"]
            others = (("word", other) for other in (lower, word.capitalize()) if other != word)
            tags = (usual[self._rows[other]] for other in others if other in self._rows)
            kind = f"{shape(word)}\t{next((tag for tag in tags if tag >= 0), '')}"
            endings = [f"{kind}\t{lower[-size:]}" for size in range(min(5, len(lower)), 0, -1)]
            classes = (("class", name) for name in [*endings, kind, f"{shape(word)[:1]}*", ""])
            known = (self._rows[s] for s in (("word", word), *classes) if s in self._rows)
            return next(known, len(self._rows))

        return {"symbols": list(map(row, words))}


if __name__ == "__main__":
    tagger = OnnxTagger(sys.argv[1])
    for line in sys.stdin.buffer:
        print(*tagger.tag([token.decode() for token in line.split()]))
