"""Which column holds the tokens: the one that looks like words."""

import re
from collections.abc import Callable, Sequence

from tagger.errors import TaggerError, quote
from tagger.formats.column import Column, Likeness, landmark_column
from tagger.formats.detect.content import (
    could_be_tags,
    echoes,
    has_lone_marks,
    holds_foreign_notation,
    holds_lists,
    holds_pos_tags,
    holds_positions,
    holds_sentences,
    holds_texts,
    is_small_set,
    is_tag_by_position,
    share,
    shows_tags,
)
from tagger.formats.detect.lookup import either, find, named
from tagger.formats.names import LEMMA_NAMES, TOKEN_NAMES, plain_name
from tagger.formats.request import Request, Want
from tagger.reading import setting

_WITH_TAG = re.compile(r"[\s|/;,](?:O|[BI]-[\w-]+)$")
_WITH_TYPED_TAG = re.compile(r"(?:^|[\s|/;,])[BI]-[^\W\d]")
_MANY_WORDS = 100


def token_column(where: str, columns: Sequence[Column], request: Request) -> Column:
    options = request.options
    has_tags = options.tag_column is not None or any(map(shows_tags, columns))
    if options.token_column is not None:
        tokens = find(where, columns, options.token_column)
        if _has_many_sentences(tokens) or (holds_texts(tokens) and not has_tags):
            raise table_of_texts(where, tokens)
        return tokens
    # In a file of predictions, the number of the gold file's tag column means nothing.
    gold = None if request.want is Want.PREDICTED else options.tag_column
    taken = [find(where, columns, key) for key in (gold, options.predicted_column) if key]
    free = [column for column in columns if column not in taken]
    if not free:
        raise TaggerError(f"{where}: the tag column is the only one. Each row needs a token too.")
    by_name = [c for c in named(free, TOKEN_NAMES) if len(free) < 3 or not c.is_index]
    if by_name:
        tokens = min(by_name, key=holds_texts)
    elif not has_tags and (texts := next(filter(_has_a_text_in_each_row, free), None)):
        raise table_of_texts(where, texts)
    else:
        tokens = likeliest_tokens(free, request)
    if plain_name(tokens.name) != "token" or _has_many_sentences(tokens):
        require_single_tokens(where, tokens, has_tags)
    if not (by_name or has_tags):
        _require_no_rival(where, tokens, free, request)
    return tokens


def likeliest_tokens(columns: Sequence[Column], request: Request) -> Column:
    """The first that is not something else, unless it is a set of labels before the words."""
    labels = set(request.landmark.labels if request.landmark else ())
    others: list[Callable[[Column], bool]] = [
        lambda column: column.is_empty or column.has_spans or holds_foreign_notation(column),
        lambda column: column.is_index or plain_name(column.name) in LEMMA_NAMES,
        lambda column: holds_pos_tags(column) or column.counts.keys() <= labels,
    ]
    # Rolls of a die can rise or repeat by chance. Beside one column of labels, they are the tokens.
    if len(columns) > 2 or not (columns[-1].is_coded or is_small_set(columns[-1])):
        others.append(lambda column: holds_positions(column) or column.is_sentence_id)
    for is_other in others:
        columns = [column for column in columns if not is_other(column)] or columns
    return next((later for later in columns[1:] if _is_wordier(later, columns[0])), columns[0])


def _is_wordier(column: Column, first: Column) -> bool:
    values, first_values = len(column.counts), len(first.counts)
    if column.is_numeric or holds_positions(column) or echoes(column, first):
        return False
    if column.is_coded and is_small_set(column):
        return False
    if first.is_coded and not column.is_coded:
        return values >= min(first_values, _MANY_WORDS)
    return values >= 2 * first_values > 2


def _require_no_rival(
    where: str, tokens: Column, columns: Sequence[Column], request: Request
) -> None:
    """Where neither a name nor evident tags tell the columns apart, their content must."""
    others = [
        column
        for column in columns
        if column is not tokens
        and not (column.is_empty or column.is_sentence_id or holds_positions(column))
    ]
    model = request.landmark and landmark_column(request.landmark)
    if model and any(column.likeness(model) is Likeness.LIKE for column in others):
        return
    if request.want in (Want.BOTH, Want.PREDICTED) or any(map(holds_foreign_notation, others)):
        return
    earlier = [column for column in others if column.index < tokens.index]
    # Values that repeat as much as tags do leave any column before them in question.
    if is_small_set(tokens) or (
        earlier and len(tokens.counts) <= min(len(tokens.cells) / 2, _MANY_WORDS)
    ):
        rivals = earlier
    elif any(could_be_tags(c, tokens) for c in others) or is_tag_by_position(others, tokens):
        return
    else:
        rivals = [c for c in others if not c.is_numeric and not echoes(c, tokens)]
    if rivals:
        raise TaggerError(
            f"{where}: the tokens could be in {either([tokens, *rivals])}. Choose with "
            f"{setting('token_column')}, and name any tags with {setting('tag_column')}. If this "
            "is prose, say so with --from text."
        )


def _has_a_text_in_each_row(column: Column) -> bool:
    if column.is_sentence_id and len(column.sentences) > 1:  # each token's own sentence
        return False
    has_phrases = holds_texts(column) and not (is_small_set(column) or _holds_tagged_tokens(column))
    return has_phrases or holds_sentences(column)


def _has_many_sentences(column: Column) -> bool:
    """Neither a flag nor a header makes tokens of these."""
    return len(column.counts) > 2 and holds_sentences(column) and not has_lone_marks(column)


def holds_single_tokens(column: Column) -> bool:
    return not (_holds_tagged_tokens(column) or holds_texts(column))


def require_single_tokens(where: str, column: Column, has_tags: bool) -> None:
    otherwise = f"If these are tokens, say so with {setting('token_column')}."
    if _holds_tagged_tokens(column) and not holds_sentences(column):
        raise TaggerError(
            f"{where}: {column} holds tags, as in {_example(column)}. Give a token a row, and its "
            f"tag after a tab (--from conll) or a comma (--from csv). {otherwise}"
        )
    if holds_texts(column):
        error = table_of_texts(where, column)
        could_be_meant = has_tags and not _has_many_sentences(column)
        raise TaggerError(f"{error} {otherwise}") if could_be_meant else error


def table_of_texts(where: str, column: Column) -> TaggerError:
    if holds_lists(column):
        return TaggerError(
            f"{where}: {column} holds whole sentences as lists, such as {_example(column)}. Save "
            'the data frame as JSON Lines: to_json(path, orient="records", lines=True).'
        )
    what = "whole sentences" if holds_sentences(column) else "texts"
    return TaggerError(
        f"{where}: {column} holds {what}, such as {_example(column)}, and tagger does not read a "
        "table of texts. Give a token a row. To tag raw text, save that column alone and read it "
        'with --from text, or write JSON Lines with each text under "text".'
    )


def _holds_tagged_tokens(column: Column) -> bool:
    return share(column, _WITH_TAG.search) > 0.5 and any(map(_WITH_TYPED_TAG.search, column.counts))


def _example(column: Column) -> str:
    return quote(max(column.cells, key=len))
