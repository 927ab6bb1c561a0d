"""The features that a linear model knows: its templates, filled in with values from training."""

from collections.abc import Mapping, Sequence
from itertools import chain, count, repeat
from typing import Any, cast

import numpy as np

from tagger.arrays import Ints, SmallInts, offsets_of
from tagger.features import keys
from tagger.features.spelling import clean, view_of
from tagger.features.vector_cache import VectorCache
from tagger.features.vocabulary import Form, number_forms
from tagger.sentence import Sentence
from tagger.templates import Template, feature_name, parse_templates, spell, views_in

EDGE_NAME = "<edge>"

Feature = tuple[Template, Sequence[str | None]]  # a value for each term, or None for an edge


class FeatureSet:
    def __init__(
        self, templates: Sequence[Template], values: Mapping[str, Sequence[str]], known: SmallInts
    ) -> None:
        """`values` lists what each view has shown. `known` holds the features' keys."""
        self.templates, self.values, self.known = templates, values, known
        self._numbers = {v: dict(zip(values[v], count(keys.RESERVED_VALUES))) for v in values}
        self._of_words, self._of_columns = views_in(templates)
        views = self._of_words + self._of_columns
        self._terms = np.full((len(templates), _width(templates) - 1, 2), -1)
        for terms, template in zip(self._terms, templates, strict=True):
            for place, term in enumerate(template):
                terms[place] = views.index(term.view), term.offset
        if known.dtype != np.int32 or known.shape[1:] != (_width(templates),):
            raise ValueError("the features do not fit the templates")  # kernels check no bounds
        self._table = keys.table_of(known)
        self._cache = VectorCache(self._word_values, len(self._of_words), np.int32)

    @classmethod
    def fit(
        cls,
        templates: Sequence[Template],
        sentences: Sequence[Sentence],
        min_count: int = 1,
        given: Sequence[Feature] = (),
    ) -> "FeatureSet":
        """The given features, in order, and then those that occur often enough."""
        of_words, of_columns = views_in(templates)
        tokens = list(map(clean, dict.fromkeys(chain.from_iterable(s.tokens for s in sentences))))
        shown = {view: view_of(view, tokens) for view in of_words}
        shown |= {view: _cells(sentences, index) for index, view in enumerate(of_columns)}
        for template, values in given:
            for term, value in zip(template, values, strict=True):
                shown[term.view] += [] if value is None else [value]
        distinct = {view: list(dict.fromkeys(values)) for view, values in shown.items()}
        blank = cls(templates, distinct, np.empty((0, _width(templates)), np.int32))
        numbers, offsets = blank._token_values(sentences)
        parts = [blank._keys(given)]
        for number in range(len(templates)):
            found, counts = _distinct(keys.keys_of(numbers, offsets, blank._terms, number))
            parts.append(found[counts >= min_count])
        return cls(templates, distinct, _distinct(np.concatenate(parts))[0])

    @classmethod
    def from_json(cls, fields: dict[str, Any], known: SmallInts) -> "FeatureSet":
        return cls(parse_templates(fields["templates"]), fields["values"], known)

    def to_json(self) -> dict[str, Any]:
        return {"templates": list(map(spell, self.templates)), "values": self.values}

    def __len__(self) -> int:
        return len(self.known)

    def at(self, sentences: Sequence[Sentence]) -> tuple[SmallInts, Ints]:
        """(templates, tokens) the feature numbers, with -1 for unknown ones; and the offsets."""
        values, offsets = self._token_values(sentences)
        return keys.features_at(values, offsets, self._terms, self._table, self.known), offsets

    def numbers(self, features: Sequence[Feature]) -> Ints:
        out = np.empty(len(features), np.int32)
        keys.find(self._table, self.known, self._keys(features), out)
        return out.astype(np.int64)

    def _keys(self, features: Sequence[Feature]) -> SmallInts:
        out = np.zeros((len(features), self.known.shape[1]), np.int32)
        for key, (template, values) in zip(out, features, strict=True):
            key[0] = self.templates.index(template)
            for place, (term, value) in enumerate(zip(template, values, strict=True), 1):
                key[place] = keys.EDGE if value is None else self._numbers[term.view][value]
        return out

    def key_values(self, feature: int) -> tuple[Any, ...]:
        """Its template's number, then each term's value, with None past a sentence's edge."""
        number, *numbers = self.known[feature].tolist()
        pairs = zip(self.templates[number], numbers, strict=False)
        values = (
            None if n == keys.EDGE else self.values[term.view][n - keys.RESERVED_VALUES]
            for term, n in pairs
        )
        return number, *values

    def feature(self, feature: int) -> Feature:
        number, *values = self.key_values(feature)
        return self.templates[number], values

    def name(self, feature: int) -> str:
        template, values = self.feature(feature)
        return feature_name(template, [EDGE_NAME if v is None else v for v in values])

    def _token_values(self, sentences: Sequence[Sentence]) -> tuple[SmallInts, Ints]:
        tokens = [sentence.tokens for sentence in sentences]
        forms, ids = number_forms(chain.from_iterable(tokens))
        with self._cache.lend(forms) as (table, rows):
            values = table.take(rows[ids], axis=0)
        if columns := [
            self._numbered(v, _cells(sentences, i)) for i, v in enumerate(self._of_columns)
        ]:
            values = np.column_stack([values, *columns])
        return np.ascontiguousarray(values), offsets_of(map(len, tokens))

    def _word_values(self, forms: Sequence[Form]) -> SmallInts:
        tokens = list(map(clean, cast(Sequence[str], forms)))
        columns = [self._numbered(view, view_of(view, tokens)) for view in self._of_words]
        return np.array(columns, np.int32).reshape(-1, len(tokens)).T

    def _numbered(self, view: str, values: list[str]) -> SmallInts:
        numbers = map(self._numbers[view].get, values, repeat(keys.UNSEEN))
        return np.fromiter(numbers, np.int32, len(values))


def _width(templates: Sequence[Template]) -> int:
    return 1 + max(map(len, templates))


def _cells(sentences: Sequence[Sentence], column: int) -> list[str]:
    return list(chain.from_iterable(sentence.evidence[column] for sentence in sentences))


def _distinct(rows: SmallInts) -> tuple[SmallInts, Ints]:
    """In order of appearance, with how often each occurs."""
    first = np.empty(len(rows), np.int32)
    keys.find(keys.table_of(rows), rows, rows, first)
    counts = np.bincount(first, minlength=len(rows))
    return rows[counts > 0], counts[counts > 0]
