"""Find the columns, beside the tokens, that a model reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tagger.errors import TaggerError, printable, quote, some
from tagger.formats.column import Column, Likeness, landmark_column
from tagger.formats.detect.lookup import find, lookup
from tagger.formats.detect.tag_column import tag_columns
from tagger.formats.request import Landmark, Request, Want
from tagger.reading import ColumnKey, setting
from tagger.sentence import Sentence

_MOST_VALUES = 200
_CLOSED = 0.95  # the share of a column's cells that so many values must cover, to know it by them


def evidence_landmarks(sentences: Sequence[Sentence], keys: Sequence[ColumnKey]) -> list[Landmark]:
    """How the columns that these sentences were read with are known in another file."""
    landmarks = []
    for index, key in enumerate(keys):
        column = Column(None, None, [sentence.evidence[index] for sentence in sentences])
        counts = column.labels if column.has_spans else column.counts
        usual = Counter(dict(counts.most_common(_MOST_VALUES)))
        is_closed = column.is_closed and usual.total() >= _CLOSED * counts.total()
        landmarks.append(Landmark(tuple(sorted(usual)) * is_closed, column.has_spans, key))
    return landmarks


def find_evidence(
    where: str, columns: Sequence[Column], token: Column, request: Request
) -> list[Column]:
    """The column with each landmark's key or, if that holds others, the one with its values."""
    if not request.evidence:
        return []
    gold = tag_columns(where, columns, token, replace(request, want=Want.TOKENS)).tags
    free = [c for c in columns if c.key not in [taken.key for taken in (token, gold) if taken]]
    found = []
    for landmark in request.evidence:
        named = lookup(columns, landmark.key or "")
        like = [column for column in free if named and column.key == named.key]
        if request.landmark is None and not like:
            raise _unusable(where, find(where, columns, landmark.key or ""), gold)
        like = [column for column in like if fits(column, landmark)]
        if landmark.labels and not like:
            like = [c for c in free if c.likeness(landmark_column(landmark)) is Likeness.LIKE]
        if len(like) != 1:
            raise missing_evidence(where, landmark, _why(named, [c.key for c in free]))
        found += like
    return found


def fits(column: Column, landmark: Landmark) -> bool:
    return not landmark.labels or bool(column.likeness(landmark_column(landmark)))


def missing_evidence(where: str, landmark: Landmark, why: str) -> TaggerError:
    values = f" ({some(list(map(quote, landmark.labels)), 4)})" * bool(landmark.labels)
    return TaggerError(
        f"{where}: the model reads the column {quote(str(landmark.key))}{values} beside each "
        f"token, but {printable(why)}. Add that column, or use a model that does without."
    )


def _why(named: Column | None, free: list[ColumnKey]) -> str:
    if named is None:
        return "there is no such column here"
    return f"here it holds {'other values' if named.key in free else 'the tokens or the tags'}"


def _unusable(where: str, column: Column, gold: Column | None) -> TaggerError:
    role = "tag" if gold and gold.key == column.key else "token"
    return TaggerError(
        printable(
            f"{where}: {column} holds the {role}s, so the model cannot read it as well. If they "
            f"are in another column, name that with {setting(f'{role}_column')}."
        )
    )
