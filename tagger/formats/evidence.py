"""Find the columns, beside the tokens, that a model reads."""

from collections import Counter
from collections.abc import Sequence

from tagger.errors import TaggerError, printable, quote, some
from tagger.formats.base import Landmark, Request
from tagger.formats.choice import Chooser
from tagger.formats.column import Column, Likeness, landmark_column
from tagger.reading import ColumnKey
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
    where: str, columns: Sequence[Column], token: Column | None, request: Request
) -> list[Column]:
    """The column with each landmark's key or, if that holds others, the one with its values."""
    chooser = Chooser(where, columns, request)
    gold = request.options.tag_column and chooser.lookup(request.options.tag_column)
    free = [c for c in columns if c.key not in [taken.key for taken in (token, gold) if taken]]
    found = []
    for landmark in request.evidence:
        named = chooser.lookup(landmark.key or "")
        like = [column for column in free if named and column.key == named.key]
        if landmark.labels:
            model = landmark_column(landmark)
            like = [c for c in like if c.likeness(model)]
            like = like or [c for c in free if c.likeness(model) is Likeness.LIKE]
        if len(like) != 1:
            raise missing_evidence(where, landmark, _why(named, [c.key for c in free]))
        found += like
    return found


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
