"""Which columns hold the gold and the predicted tags."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tagger.errors import NoTagsError, TaggerError, quote, some
from tagger.formats.column import Column, Likeness, landmark_column
from tagger.formats.detect.content import could_be_tags, holds_foreign_notation, is_tag_by_position
from tagger.formats.detect.lookup import either, find, lookup, named
from tagger.formats.names import (
    GOLD_NAMES,
    MAIN_TAG_NAMES,
    TAG_NAMES,
    is_prediction_name,
    is_tag_name,
    plain_name,
)
from tagger.formats.request import Landmark, Request, Want
from tagger.reading import ColumnKey, setting
from tagger.schemes import typed_spans

_FLAGS = {Want.BOTH: "--gold-column", Want.PREDICTED: "--predicted-column"}


class TagColumns(NamedTuple):
    tags: Column | None = None  # for `Sentence.tags`
    predicted: Column | None = None
    key: ColumnKey | None = None  # for a `Landmark`
    unread_prediction: ColumnKey | None = None


def tag_columns(
    where: str,
    columns: Sequence[Column],
    tokens: Column,
    request: Request,
    evidence: Sequence[Column] = (),
) -> TagColumns:
    """`evidence` holds the columns that the model reads, which are therefore not its tags."""
    columns = [c if c is tokens else _with_class_names(c, request.options.labels) for c in columns]
    taken = [column.key for column in (tokens, *evidence)]
    free = [c for c in columns if c.key not in taken and _could_hold_tags(c)]
    chooser = _Chooser(where, tokens, request)
    options, predicted = request.options, None
    if request.want in (Want.PREDICTED, Want.BOTH):
        key = options.predicted_column
        predicted = find(where, columns, key) if key else chooser.predicted(free)
    if request.want is Want.PREDICTED:
        return TagColumns(predicted)
    predictions = [column for column in free if is_prediction_name(column.name)]
    free = [column for column in free if column is not predicted and column not in predictions]
    if options.tag_column is not None:
        gold: Column | None = find(where, columns, options.tag_column)
        if gold in (tokens, predicted):
            role = "tokens" if gold is tokens else "prediction"
            raise TaggerError(
                f"{where}: {gold} holds the {role}. Name another with {chooser.flag}."
            )
    else:
        gold = chooser.gold_beside(predicted, free) if predicted else chooser.gold(free)
    if gold is None and request.want.needs_tags:
        raise NoTagsError(
            f"{where}: found tokens, but no column of gold tags. Put each token's tag beside it, "
            f"after a tab or a space, or name the column with {chooser.flag}."
        )
    if gold is None:
        return TagColumns(unread_prediction=predictions[-1].key if predictions else None)
    has_twin = any(column is not gold and column.likeness(gold) for column in free)
    return TagColumns(gold, predicted, gold.key if gold.name or has_twin else None)


class _Chooser:
    def __init__(self, where: str, tokens: Column, request: Request) -> None:
        self._where, self._tokens, self._request = where, tokens, request
        self.flag = _FLAGS.get(request.want) or setting("tag_column")

    def predicted(self, columns: list[Column]) -> Column:
        if by_name := [column for column in columns if is_prediction_name(column.name)]:
            return by_name[-1]
        if self._request.want is Want.BOTH:
            gold = self._evident_gold(columns)
            columns = [column for column in columns if column is not gold]
        elif like_gold := named(columns, [plain_name(str(self._request.options.tag_column))]):
            return like_gold[0]
        elif columns and columns[-1].number is None:  # the keys of JSON have no last
            return self._by_content(columns) or columns[-1]
        if not columns or columns[-1].number is None:
            raise TaggerError(
                f"{self._where}: found no predicted tags. Name them with --predicted-column."
            )
        return columns[-1]

    def _evident_gold(self, columns: list[Column]) -> Column | None:
        """The column that the user or a header calls gold, wherever it stands."""
        if (key := self._request.options.tag_column) is not None:
            return lookup(columns, key)
        by_name = named(columns, GOLD_NAMES) or named(columns, MAIN_TAG_NAMES)
        return by_name[0] if len(by_name) == 1 else None

    def gold_beside(self, predicted: Column, columns: list[Column]) -> Column | None:
        like = _distinct(_likest(columns, predicted))
        if not like:
            seen = some([quote(tag) for tag, _ in predicted.counts.most_common(4)], 4)
            advice = (
                "Give the gold file first, or choose with --gold-column and --predicted-column."
            )
            if any(column.is_numeric and is_tag_name(column.name) for column in columns):
                advice += " Name class numbers with --labels."
            raise TaggerError(
                f"{self._where}: no other column has labels like those predicted in {predicted} "
                f"({seen}). {advice}"
            )
        if gold := _named_gold(like):
            return gold
        if len(like) > 1 and like[0].likeness(predicted) is Likeness.LIKE:
            return self._ask(like)
        return self._unless_it_has_a_twin(like[-1], columns)

    def gold(self, columns: list[Column]) -> Column | None:
        landmark = self._request.landmark
        if landmark is None:
            return self._by_content(columns)
        like = _like_model(columns, landmark)
        for column in columns:
            is_own = landmark.key is not None and landmark.key in (column.number, column.name)
            if is_own and (column in like or (column.is_numeric and column.name)):
                return column
        if not like:  # scoring refuses other labels, and says which they are
            return self._by_content(columns) if self._request.want.needs_tags else None
        like = _distinct(like)
        if len(like) == 1 or _is_gold_and_prediction(like, columns):
            return like[0]
        return _named_gold(like) or self._ask(like)

    def _by_content(self, columns: list[Column]) -> Column | None:
        spans = [column for column in columns if column.has_spans]
        candidates = _distinct(spans or self._plain_candidates(columns))
        if len(candidates) < 2:
            return next(iter(candidates), None)
        if gold := _named_gold(candidates):
            return gold
        main, last = named(candidates, MAIN_TAG_NAMES), candidates[-1]
        if len(main) == 1:
            return self._unless_it_has_a_twin(main[0], candidates)
        # As in CoNLL-2003. A last column that is all O may as well be an inner layer.
        if spans and not main and last.number is not None and last.labels:
            return self._unless_it_has_a_twin(last, candidates)
        return self._ask(main or candidates)

    def _plain_candidates(self, columns: list[Column]) -> list[Column]:
        if foreign := [column for column in columns if holds_foreign_notation(column)]:
            return foreign[:1]  # which the reader refuses by name, and not the POS tags beside it
        if by_name := named(columns, TAG_NAMES):
            return by_name
        possible = [column for column in columns if could_be_tags(column, self._tokens)]
        if not possible and is_tag_by_position(columns, self._tokens):
            return columns
        # Numbers, and values that never change within a sentence, are tags only for want of others.
        varying = [column for column in possible if not column.is_sentence_id] or possible
        return [column for column in varying if not column.is_numeric] or varying

    def _unless_it_has_a_twin(self, gold: Column, columns: list[Column]) -> Column | None:
        like = _distinct([c for c in columns if c is gold or c.likeness(gold) is Likeness.LIKE])
        return gold if len(like) == 1 else self._ask(like)

    def _ask(self, columns: list[Column]) -> Column | None:
        if self._request.want is Want.TOKENS:
            return None
        raise TaggerError(
            f"{self._where}: the gold tags could be in {either(columns)}. Choose with {self.flag}."
        )


def _named_gold(columns: list[Column]) -> Column | None:
    """In JSON Lines, `predict` and `convert` put gold under "tags"."""
    ours = [column for column in columns if column.name == "tags" and column.number is None]
    return next(iter(named(columns, GOLD_NAMES) + ours), None)


def _like_model(columns: list[Column], landmark: Landmark) -> list[Column]:
    model = landmark_column(landmark)
    possible = [column for column in columns if column.likeness(model)]
    like = _likest(possible, model)
    # Gold may be all O beside a prediction that is not, or the other way round.
    return like if len(like) > 1 else possible


def _is_gold_and_prediction(like: list[Column], columns: list[Column]) -> bool:
    """As `predict` leaves a file without a header. Two layers of nested entities are not."""
    if len(like) != 2 or like[1] is not columns[-1] or like[1].name:
        return False
    return not (_is_nested(like[0], like[1]) or _is_nested(like[1], like[0]))


def _is_nested(inner: Column, outer: Column) -> bool:
    """Whether the spans of one column lie within those of the other, and are mostly others."""
    inner_spans, outer_spans = set(typed_spans(inner.cells)), set(typed_spans(outer.cells))
    covered = {token for span in outer_spans for token in range(span.start, span.end)}
    is_within = all(covered.issuperset(range(span.start, span.end)) for span in inner_spans)
    return is_within and 2 * len(inner_spans & outer_spans) < len(inner_spans)


def _distinct(columns: list[Column]) -> list[Column]:
    """Of columns with the same cells, the first."""
    return [c for n, c in enumerate(columns) if all(c.cells != d.cells for d in columns[:n])]


def _likest(columns: Sequence[Column], other: Column) -> list[Column]:
    likeness = [column.likeness(other) for column in columns]
    best = max([Likeness.POSSIBLE, *likeness])
    return [column for column, value in zip(columns, likeness, strict=True) if value == best]


def _could_hold_tags(column: Column) -> bool:
    """Class numbers can run 0, 1, 2 by chance, so a name outweighs the look of an index."""
    return not column.is_empty and (not column.is_index or is_tag_name(column.name))


def _with_class_names(column: Column, names: Sequence[str] | None) -> Column:
    by_number = {str(number): name for number, name in enumerate(names or ())}
    if not names or not column.counts.keys() <= by_number.keys() or not _could_hold_tags(column):
        return column
    return replace(column, sentences=[[by_number[c] for c in cells] for cells in column.sentences])
