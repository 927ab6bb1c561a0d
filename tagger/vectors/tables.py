"""Find the rows of a word: by the whole word, or by its pieces."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagger.arrays import Floats, Ints
from tagger.errors import needs_extra
from tagger.vectors.rows import Rows, VectorFile

Arrays = Mapping[str, NDArray[Any]]

_ACRONYM = 3  # a longer word in capitals is more often a headline's than an abbreviation


def digests(words: Iterable[str]) -> Ints:
    """64 bits for each word. Among ten million words, two share them once in 400,000 tables."""
    encoded = (word.encode(errors="replace") for word in words)
    return np.frombuffer(b"".join([blake2b(w, digest_size=8).digest() for w in encoded]), "<i8")


class WordTable:
    def __init__(self, rows: Rows, keys: Ints, places: Ints) -> None:
        """`keys` are the words' digests in order, and `places` their rows."""
        self.rows, self._keys, self._places = rows, keys, places

    def find(self, words: Sequence[str]) -> tuple[Ints, Ints]:
        """Rows, and the index of the word that each is for."""
        found = np.full(len(words), -1)
        missing = np.arange(len(words))
        for respell in (_calm, str, str.lower, str.capitalize):
            keys = digests([respell(words[index]) for index in missing.tolist()])
            at = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
            is_known = self._keys[at] == keys
            found[missing[is_known]] = self._places[at[is_known]]
            if not len(missing := missing[~is_known]):
                break
        return found[found >= 0], (found >= 0).nonzero()[0]

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        return {}, {"keys": self._keys, "places": self._places}


class PieceTable:
    def __init__(self, rows: Rows, tokenizer: str, unknown: int | None) -> None:
        """`tokenizer` is as the tokenizers library saves one. The piece `unknown` is skipped."""
        self.rows, self._saved, self._unknown = rows, tokenizer, unknown
        self._tokenizer = open_tokenizer(tokenizer)

    def find(self, words: Sequence[str]) -> tuple[Ints, Ints]:
        spelt = [spaced(_calm(word)) for word in words]
        (pieces,) = self._tokenizer.encode_batch(
            [spelt], is_pretokenized=True, add_special_tokens=False
        )
        rows, owners = np.array(pieces.ids, np.int64), np.array(pieces.word_ids, np.int64)
        is_known = (rows != self._unknown) & (rows < len(self.rows.scales))
        return rows[is_known], owners[is_known]

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        return {"tokenizer": self._saved, "unknown": self._unknown}, {}


Table = WordTable | PieceTable


class Pretrained:
    """The tables of a model, side by side. Their rows follow one another in one file."""

    def __init__(self, tables: Sequence[Table] = ()) -> None:
        self.tables = tables
        self.width = sum(table.rows.width for table in tables)
        self.file = tables[-1].rows.file if tables else None

    @classmethod
    def from_parts(
        cls, file: VectorFile, fields: list[dict[str, Any]], arrays: Arrays
    ) -> "Pretrained":
        tables: list[Table] = []
        start = 0
        for number, own in enumerate(fields):
            prefix = f"vectors.{number}."
            scales, checksums = arrays[prefix + "scales"], arrays[prefix + "checksums"]
            rows = Rows.open(file, start, own["width"], scales, checksums)
            start += rows.numbers.size
            if "tokenizer" in own:
                tables.append(PieceTable(rows, own["tokenizer"], own["unknown"]))
            else:
                tables.append(WordTable(rows, arrays[prefix + "keys"], arrays[prefix + "places"]))
        return cls(tables)

    def parts(self) -> tuple[list[dict[str, Any]], Arrays]:
        """All but the file: JSON, and arrays."""
        fields = []
        arrays: dict[str, NDArray[Any]] = {}
        for number, table in enumerate(self.tables):
            own, indices = table.parts()
            fields.append(own | {"width": table.rows.width})
            named = {"scales": table.rows.scales, "checksums": table.rows.checksums, **indices}
            arrays |= {f"vectors.{number}.{name}": array for name, array in named.items()}
        return fields, arrays

    def vectors(self, words: Sequence[str]) -> Floats:
        """(words, width), with zeros where a table lacks a word."""
        parts = [table.rows.means(*table.find(words), len(words)) for table in self.tables]
        return np.hstack(parts) if parts else np.empty((len(words), 0), np.float32)


def open_tokenizer(saved: str) -> Any:
    with needs_extra("hub", "a model from the hub"):
        from tokenizers import Tokenizer
    tokenizer = Tokenizer.from_str(saved)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def spaced(word: str) -> str:
    """Some tokenizers know the start of a word only by the space before it."""
    return " " + word.encode(errors="replace").decode()


def _calm(word: str) -> str:
    return word.title() if len(word) > _ACRONYM and word.isupper() else word
