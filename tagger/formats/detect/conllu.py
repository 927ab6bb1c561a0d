"""Which field or MISC key of a CoNLL-U file holds the tags."""

from dataclasses import replace

from tagger.errors import quote
from tagger.formats.column import Column, Likeness, landmark_column, looks_prefixed
from tagger.formats.conllu_fields import EMPTY, MISC, NAMES, Field, entries
from tagger.formats.conllu_lines import parse_sentences
from tagger.formats.detect.content import shows_tags
from tagger.formats.detect.evidence import find_evidence
from tagger.formats.detect.lookup import either, find
from tagger.formats.detect.sample import Sample
from tagger.formats.layouts import ConlluLayout
from tagger.formats.names import is_tag_name
from tagger.formats.request import Landmark, Request, Want
from tagger.reading import ColumnKey, setting

_MOST_KEYS = 100


def conllu_layout(sample: Sample, request: Request) -> ConlluLayout:
    fields, options, want = _Fields(sample, request), request.options, request.want
    predicted, needs_mark = None, False
    if want in (Want.BOTH, Want.PREDICTED) and options.predicted_column:
        predicted = fields.named(options.predicted_column)
    elif want is Want.BOTH and fields.marked:
        asked = fields.named(options.tag_column or fields.marked[-1])
        predicted = asked if asked.name in fields.marked else fields.named(fields.marked[-1])
        needs_mark = True
    elif want is Want.BOTH and fields.sentences:
        raise sample.error(
            "no column is marked as predicted. Give the gold file first, or name the columns "
            "with --gold-column and --predicted-column."
        )
    if options.tag_column and not (want is Want.PREDICTED and predicted):
        tags = fields.named(options.tag_column)
    else:
        tags = predicted or fields.gold()
    has_gold = not fields.gold_column(replace(tags, absent=EMPTY)).counts.keys() <= {EMPTY}
    if fields.sentences and not has_gold and want in (Want.GOLD, Want.BOTH):
        raise sample.error(
            f"there are no gold tags in {quote(tags.name)}. Name another column or MISC key with "
            f"{setting('tag_column')}."
        )
    token = fields.named(options.token_column or "form")
    return ConlluLayout(
        token=token,
        tags=tags,
        has_gold=has_gold,
        predicted=predicted,
        needs_mark=needs_mark,
        evidence=fields.evidence(token, tags),
        description=f"tags in {quote(tags.name)}",
        tag_key=tags.key,
        has_other_columns=True,
    )


class _Fields:
    """The ten fields and the MISC keys of a sample."""

    def __init__(self, sample: Sample, request: Request) -> None:
        self._sample, self._request = sample, request
        self.sentences = parse_sentences(sample.lines, lambda index, message: None)
        rows = (row for words in self.sentences for row in words.rows)
        keys = list(dict.fromkeys(key for row in rows for key in entries(row[MISC])))[:_MOST_KEYS]
        self._all = [*map(Field, NAMES), *map(self._misc_field, keys)]
        marks = (name for words in self.sentences for name in words.predicted)
        self.marked = [name for name in marks if name in NAMES or name in keys]

    def named(self, key: ColumnKey) -> Field:
        if str(key).lower().startswith(("misc.", "misc:")):
            return self._misc_field(str(key)[len("misc.") :])
        columns = [Column(_number(field), field.name, []) for field in self._all]
        return self._all[columns.index(find(self._sample.name, columns, key))]

    def gold(self) -> Field:
        if self._request.landmark:
            return self._like_model(self._request.landmark)
        if self.marked:
            return self.named(self.marked[-1])
        filled = [
            field
            for field in self._all
            if field.name in ("upos", "xpos", "feats") or field.absent == "O"
            if not self._column(replace(field, absent=EMPTY)).is_empty
        ]
        return Field("upos") if Field("upos") in filled else self._only(filled, Field("upos"))

    def _like_model(self, landmark: Landmark) -> Field:
        usual = Field.suiting(landmark)
        if usual.key == landmark.key:
            return usual
        moved = {"misc", *(Field(name).gold.name for name in self.marked)}
        like = [
            field
            for field in self._all[NAMES.index("upos") :]
            if field.name not in moved and self._is_like(field, landmark)
        ]
        return next((f for f in like if f.name == usual.name), None) or self._only(like, usual)

    def _is_like(self, field: Field, landmark: Landmark) -> bool:
        column = self.gold_column(field)
        likeness = column.likeness(landmark_column(landmark))
        # A key that is all O shows its kind by its name alone.
        is_named = likeness and field.absent == "O" and field.name not in NAMES
        return not column.is_empty and (likeness is Likeness.LIKE or bool(is_named))

    def _only(self, fields: list[Field], otherwise: Field) -> Field:
        if len(fields) > 1 and self._request.want is not Want.TOKENS:
            raise self._sample.error(
                f"the gold tags could be in {either(list(map(self._column, fields)))}. Choose "
                f"with {setting('tag_column')}."
            )
        return fields[0] if len(fields) == 1 else otherwise

    def evidence(self, token: Field, tags: Field) -> tuple[Field, ...]:
        request, landmark = self._request, self._request.landmark
        if not (self.sentences and request.evidence):
            return ()
        columns = {self._column(field): field for field in self._all}
        tokens = next((c for c in columns if c.name == token.name), self._column(token))
        is_gold = not landmark or self._is_like(tags, landmark)
        gold = tags.name if is_gold else "id"  # which no model reads
        request = replace(request, options=replace(request.options, tag_column=gold, labels=None))
        found = find_evidence(self._sample.name, list(columns), tokens, request)
        return tuple(columns[column] for column in found)

    def gold_column(self, field: Field) -> Column:
        return Column(None, field.name, [words.gold(field) for words in self.sentences])

    def _column(self, field: Field) -> Column:
        return Column(_number(field), field.name, [field.read(s.rows) for s in self.sentences])

    def _misc_field(self, key: str) -> Field:
        """Words without the key are outside, if it holds span tags. `Translit=O` does not."""
        values = [cell for cell in self._column(Field(key)).cells if cell != EMPTY]
        column = Column(None, key, [values])
        is_named = is_tag_name(key.removeprefix("Gold")) or key == "name"
        has_entities = any(map(looks_prefixed, values)) and shows_tags(column)
        has_spans = column.has_spans and (is_named or has_entities) and bool(values)
        return Field(key, "O" if has_spans or (is_named and "O" in values) else EMPTY)


def _number(field: Field) -> int | None:
    return NAMES.index(field.name) + 1 if field.name in NAMES else None
