"""Choose the token, gold and predicted columns. Where content cannot tell, say so or stop."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tagger.errors import NoTagsError, TaggerError, printable, quote, some
from tagger.formats.base import Request, Want
from tagger.formats.column import Column, Likeness, landmark_column
from tagger.reading import ColumnKey, setting

PREDICTED = "predicted"
PREDICTED_NAMES = (
    PREDICTED,
    "prediction",
    "predictions",
    "pred",
    "preds",
    "predictedtag",
    "predtag",
)
TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "wordform", "char", "character", "text")
# In order of preference.
TAG_NAMES = (
    *("tag", "tags", "gold", "nertag", "nertags", "ner", "label", "labels", "nerlabel", "ne"),
    *("entity", "bio", "iob", "upos", "pos", "postag", "postags", "xpos", "chunk", "chunktags"),
)
_FLAGS = {Want.BOTH: "--gold-column", Want.PREDICTED: "--predicted-column"}


class Choice(NamedTuple):
    tags: Column | None = None  # for `Sentence.tags`
    predicted: Column | None = None
    key: ColumnKey | None = None  # for a `Landmark`


def plain_name(name: str | None) -> str:
    """`NER_Tags` as `nertags`."""
    return re.sub(r"[\W_]+", "", (name or "").lower())


def is_tag_name(name: str | None) -> bool:
    plain = plain_name(name)
    return plain in TAG_NAMES or "tag" in plain


class Chooser:
    def __init__(self, where: str, columns: Sequence[Column], request: Request) -> None:
        self._where = where
        self._columns = [_with_class_names(c, request.options.labels) for c in columns]
        self._request = request
        self._flag = _FLAGS.get(request.want) or setting("tag_column")

    def lookup(self, key: ColumnKey) -> Column | None:
        for matches in (
            lambda c: key in (c.number, c.name),
            lambda c: c.name and plain_name(c.name) == plain_name(str(key)),
        ):
            if column := next(filter(matches, self._columns), None):
                return column
        return None

    def find(self, key: ColumnKey) -> Column:
        if column := self.lookup(key):
            return column
        known = some([printable(str(column.key)) for column in self._columns], 12) or "none"
        raise self._error(f"there is no column {quote(str(key))}. The columns are: {known}.")

    def token(self) -> Column:
        options = self._request.options
        if options.token_column is not None:
            return self.find(options.token_column)
        # In a file of predictions, the number of the gold file's tag column means nothing.
        gold = None if self._request.want is Want.PREDICTED else options.tag_column
        taken = [self.find(key) for key in (gold, options.predicted_column) if key]
        columns = [column for column in self._columns if column not in taken]
        if not columns:
            raise self._error("the tag column is the only column. Each row needs a token too.")
        if named := _first_named(columns, TOKEN_NAMES):
            return named
        columns = [c for c in columns if not c.has_spans] or columns
        columns = [c for c in columns if not c.is_index] or columns
        if len(self._columns) > 2:
            columns = [c for c in columns if not c.is_sentence_id] or columns
        first = columns[0]
        for later in (c for c in columns[1:] if not c.is_numeric):
            spare = len(later.counts) - len(first.counts)
            is_wordier = first.is_coded and not later.is_coded and spare >= (len(columns) > 2)
            if is_wordier or len(later.counts) >= 3 * len(first.counts) > 3:
                self._note(f"tokens are taken from {later}, not {first}", setting("token_column"))
                return later
        return first

    def tags(self, token: Column | None = None, evidence: Sequence[Column] = ()) -> Choice:
        want = self._request.want
        taken = [(column.number, column.name) for column in evidence]
        columns = [c for c in self._columns if c is not token and (c.number, c.name) not in taken]
        if want is Want.PREDICTED:
            return Choice(self._predicted(columns))
        predicted = self._predicted(columns) if want is Want.BOTH else None
        if (key := self._request.options.tag_column) is not None:
            gold: Column | None = self.find(key)
            if gold in (token, predicted):
                role = "tokens" if gold is token else "prediction"
                raise self._error(f"{gold} holds the {role}. Name another with {self._flag}.")
        else:
            named = _named(columns, PREDICTED_NAMES)
            others = [c for c in columns if c is not predicted and c not in named]
            others = list(filter(_could_hold_tags, others))
            gold = self._gold_for(predicted, others) if predicted else self._gold(others)
        if gold is None:
            if want.needs_tags:
                raise NoTagsError(
                    f"{self._where}: found tokens, but no column of gold tags. Put each token's "
                    f"tag beside it, after a tab or a space, or name the column with {self._flag}."
                )
            if self._request.landmark is None and (
                unused := _first_named(columns, PREDICTED_NAMES)
            ):
                self._note(f"{unused} is not taken for gold tags", self._flag)
            return Choice()
        has_twin = any(c is not gold and c.likeness(gold) is Likeness.LIKE for c in columns)
        return Choice(gold, predicted, gold.key if gold.name or has_twin else None)

    def _predicted(self, columns: list[Column]) -> Column:
        request = self._request
        if request.options.predicted_column is not None:
            return self.find(request.options.predicted_column)
        if named := _first_named(columns[::-1], PREDICTED_NAMES):
            return named
        columns = list(filter(_could_hold_tags, columns))
        if request.want is Want.BOTH:  # a column that says it is gold is not the prediction
            columns = [column for column in columns if plain_name(column.name) != "gold"]
        key = request.options.tag_column
        if request.want is Want.PREDICTED and (same := _named(columns, [plain_name(str(key))])):
            return same[0]
        if request.want is Want.PREDICTED and columns and columns[-1].number is None:
            return self._by_content(columns) or columns[-1]
        if not columns or columns[-1].number is None:
            raise self._error("found no predicted tags. Name them with --predicted-column.")
        return columns[-1]

    def _gold_for(self, predicted: Column, columns: list[Column]) -> Column:
        like = _likest(columns, predicted)
        if not like:
            seen = some([quote(tag) for tag, _ in predicted.counts.most_common(4)], 4)
            has_classes = any(c.is_numeric and is_tag_name(c.name) for c in columns)
            raise self._error(
                f"no other column has labels like those predicted in {predicted} ({seen}). Give "
                "the gold file first, or choose with --gold-column and --predicted-column."
                + " Name class numbers with --labels."
                * has_classes
            )
        before = [c for c in like if (c.number or 0) < (predicted.number or 1)] or like
        nearest = _first_named(like, ["tags", "gold"]) or before[-1]
        rivals = [column for column in like if column.cells != nearest.cells]
        if not rivals:
            return nearest
        # An all-O prediction scores 0 against any of them, and a column named as gold is gold.
        if predicted.labels and nearest not in _named(like, ["tags", "gold"]):
            agreement = _agreement(nearest, predicted)
            is_closest = all(_agreement(rival, predicted) < agreement for rival in rivals)
            if nearest.cells == predicted.cells or not is_closest:
                raise self._undecided([*rivals, nearest])
        self._note_rivals(nearest, rivals)
        return nearest

    def _gold(self, columns: list[Column]) -> Column | None:
        landmark = self._request.landmark
        like = self._like_landmark(columns)
        if landmark and (same := [c for c in columns if c.key == landmark.key]):
            is_unnamed_classes = same[0].is_numeric and same[0].name is not None
            if same[0] in like or is_unnamed_classes:
                return same[0]
        if len(like) == 1 or (like and all(c.cells == like[0].cells for c in like)):
            return like[0]
        if len(like) == 2 and like[1].number == len(self._columns):  # as `predict` leaves them
            self._note_rivals(like[0], like[1:])
            return like[0]
        if like and not self._request.want.needs_tags:
            return _first_named(like, TAG_NAMES)
        if like:
            raise self._undecided(like)
        if landmark and not self._request.want.needs_tags:
            return None
        return self._by_content(columns)

    def _by_content(self, columns: list[Column]) -> Column | None:
        plausible = (
            [c for c in columns if c.has_spans]
            or _named(columns, TAG_NAMES)
            or [c for c in columns if c.is_closed and not c.is_numeric and not c.is_sentence_id]
            or [c for c in columns if not c.is_numeric]
            or columns
        )
        if len(plausible) < 2:
            return next(iter(plausible), None)
        chosen = _first_named(plausible, TAG_NAMES)
        if chosen is None:
            if plausible[0].number is None:
                raise self._undecided(plausible)
            last = plausible[-1]
            # Of two with like labels, the later one is a prediction or a nested layer.
            chosen = next(c for c in plausible if c is last or c.likeness(last) is Likeness.LIKE)
        self._note_rivals(chosen, [c for c in plausible if c.cells != chosen.cells])
        return chosen

    def _like_landmark(self, columns: list[Column]) -> list[Column]:
        if self._request.landmark is None:
            return []
        model = landmark_column(self._request.landmark)
        possible = [column for column in columns if column.likeness(model)]
        like = _likest(possible, model)
        # Gold may be all O beside a prediction that is not, or the other way round.
        return like if len(like) > 1 else possible

    def _note_rivals(self, chosen: Column, rivals: list[Column]) -> None:
        if rivals:
            others = some([str(rival) for rival in rivals])
            self._note(f"gold tags are taken from {chosen}, not {others}", self._flag)

    def _note(self, remark: str, flag: str) -> None:
        self._request.notify(printable(f"{self._where}: {remark}; {flag} chooses"))

    def _undecided(self, columns: list[Column]) -> TaggerError:
        names = printable(" or ".join(map(str, columns[:6])))
        return self._error(f"the gold tags could be in {names}. Choose with {self._flag}.")

    def _error(self, message: str) -> TaggerError:
        return TaggerError(f"{self._where}: {message}")


def _named(columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
    return [c for name in names for c in columns if c.name and plain_name(c.name) == name]


def _first_named(columns: Sequence[Column], names: Sequence[str]) -> Column | None:
    return next(iter(_named(columns, names)), None)


def _could_hold_tags(column: Column) -> bool:
    """Class numbers can run 0, 1, 2 by chance, so a name outweighs the look of an index."""
    return not column.is_empty and (not column.is_index or is_tag_name(column.name))


def _likest(columns: Sequence[Column], other: Column) -> list[Column]:
    likeness = [column.likeness(other) for column in columns]
    best = max([Likeness.POSSIBLE, *likeness])
    return [column for column, value in zip(columns, likeness, strict=True) if value == best]


def _agreement(one: Column, other: Column) -> int:
    return sum(map(str.__eq__, one.cells, other.cells))


def _with_class_names(column: Column, names: Sequence[str] | None) -> Column:
    by_number = {str(number): name for number, name in enumerate(names or ())}
    if not names or not column.counts.keys() <= by_number.keys() or not _could_hold_tags(column):
        return column
    return replace(column, sentences=[[by_number[c] for c in cells] for cells in column.sentences])
