"""What the cells of a column show it to be: tags, positions or texts."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from tagger.formats.column import Column, looks_prefixed
from tagger.formats.conllu_fields import FEATURES, UNIVERSAL_TAGS
from tagger.schemes import OUTSIDE, foreign_notation, is_typed, label_of
from tagger.splitting.scripts import HAN, HIRAGANA, SOUTHEAST_ASIAN

_PENN_TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB"
)
_POS_TAGS = UNIVERSAL_TAGS.union(_PENN_TAGS.split())
_ALSO_WORDS = {"IN", "MD", "CD", "TO", "UH", "EX", "X"}
_SMALL_TAG_SET = 100
_FEW_ROWS = 20

_ID = re.compile(r"[\w.:#/-]*\d[\w.:#/-]*|[(\[]\d+, ?\d+[)\]]")
_HASH = re.compile(r"[\da-f-]{8,}|\d{4,}")
_DIGITS = re.compile(r"\d{1,18}")
# A word has about two Han characters, or five letters of Thai.
_HAN, _THAI = f"[{HAN}{HIRAGANA}]", f"[{SOUTHEAST_ASIAN}]"
_UNSPACED_PHRASE = re.compile(rf"{_HAN}(?:{_HAN}{{3}}|[。！？，])|{_THAI}{{12}}")
_UNSPACED_SENTENCE = re.compile(rf"{_HAN}{{3}}(?:{_HAN}{{5}}|[。！？，])|{_THAI}{{24}}")
_TWO_WORDS = re.compile(r"\S\s+\S")
_THREE_WORDS = re.compile(r"\S\s+\S+\s+\S")
_LIST = re.compile(r"\[[\"'].*[\"']\]")


def share(column: Column, test: Callable[[str], object]) -> float:
    """Of the cells that are not empty, the share that pass the test."""
    passed = sum(count for cell, count in column.counts.items() if cell and test(cell))
    return passed / max(len(column.cells) - column.counts[""], 1)


def shows_tags(column: Column) -> bool:
    """Whether nothing but tags would look like this."""
    return _shows_spans(column) or holds_pos_tags(column)


def _shows_spans(column: Column) -> bool:
    """The "I", "Plan B" and "B-cell" of prose do not."""
    if not column.has_spans:
        return False
    typed = [cell for cell in column.counts if is_typed(cell) and label_of(cell)[0].isalpha()]
    labels = set(map(label_of, typed))
    has_two_prefixes_for_a_label = len(labels) < len(typed)
    has_outside = not OUTSIDE.isdisjoint(column.counts)
    return has_outside or has_two_prefixes_for_a_label or any(map(str.isupper, labels))


def is_pos_tag(cell: str) -> bool:
    return cell in _POS_TAGS or FEATURES.fullmatch(cell) is not None


def holds_pos_tags(column: Column) -> bool:
    """Those of Universal Dependencies or the Penn Treebank, where a mark is its own tag."""
    known = share(column, is_pos_tag)
    marks = share(column, lambda cell: not any(map(str.isalnum, cell)))
    is_evident = known > 0 and not column.counts.keys() <= _ALSO_WORDS
    return is_evident and known + marks >= 0.9


def holds_foreign_notation(column: Column) -> bool:
    """Such as `(PER*`, among the marks for other tokens. "(UN)" in a line of prose is not."""
    tags = share(column, foreign_notation)
    outside = share(column, lambda cell: cell in ("*", "_", "-", "O") or cell.isdecimal())
    is_evident = outside > 0 or any("*" in cell for cell in column.counts)
    return tags > 0 and tags + outside >= 0.9 and is_evident


def is_small_set(column: Column) -> bool:
    """Whether a few values come again and again."""
    return len(column.counts) <= min(_SMALL_TAG_SET, len(column.cells) / 3)


def could_be_tags(column: Column, tokens: Column) -> bool:
    """Whether it holds labels for these tokens, and not more words or numbers."""
    has_some_spans = "O" in column.counts and any(map(is_typed, column.counts))
    if column.has_spans or has_some_spans or holds_pos_tags(column):
        return True
    if column.is_empty or holds_positions(column) or holds_sentences(column):
        return False
    if column.is_numeric:
        return all(cell.lstrip("-").isdecimal() for cell in column.counts)  # class numbers
    if column.is_coded:
        return True
    has_fewer_values = 3 * len(column.counts) <= 2 * len(tokens.counts)
    return (is_small_set(column) or has_fewer_values) and not echoes(column, tokens)


def is_tag_by_position(others: Sequence[Column], tokens: Column) -> bool:
    """A few rows are too few for tags to repeat. Two columns are then a token and its tag."""
    if len(others) != 1 or len(tokens.cells) >= _FEW_ROWS or others[0].index < tokens.index:
        return False
    (column,) = others
    has_names = any(cell[:1].isupper() and cell[1:].islower() for cell in column.counts)
    return not (has_names or column.is_numeric or holds_texts(column) or echoes(column, tokens))


def echoes(column: Column, other: Column) -> bool:
    """Whether most cells start like their neighbours, as lemmas do beside their words."""
    pairs = zip(column.cells, other.cells, strict=False)
    return 2 * sum(a[:2].lower() == b[:2].lower() for a, b in pairs) > len(column.cells)


def holds_positions(column: Column) -> bool:
    """Row numbers, offsets, or ids such as `s1-t4`, which rise through each sentence; or hashes."""
    if column.is_index:
        return True
    if len(column.counts) == len(column.cells) and all(map(_HASH.fullmatch, column.counts)):
        return True
    if not all(map(_ID.fullmatch, column.counts)) or any(map(looks_prefixed, column.counts)):
        return False
    numbers = {cell: list(map(int, _DIGITS.findall(cell))) for cell in column.counts}
    return all(numbers[a] < numbers[b] for cells in column.sentences for a, b in pairwise(cells))


def is_phrase(cell: str) -> bool:
    return bool(_TWO_WORDS.search(cell) or (not cell.isascii() and _UNSPACED_PHRASE.search(cell)))


def _is_sentence(cell: str) -> bool:
    is_unspaced = not cell.isascii() and _UNSPACED_SENTENCE.search(cell)
    return bool(is_unspaced or _THREE_WORDS.search(cell) or _LIST.fullmatch(cell))


def holds_lists(column: Column) -> bool:
    """As a data frame writes a list of tokens into a cell."""
    return share(column, _LIST.fullmatch) > 0.5


def holds_sentences(column: Column) -> bool:
    """One odd token among others proves nothing."""
    found = share(column, _is_sentence)
    return found > 0.5 or (found > 0.25 and found * len(column.cells) > 1)


def holds_texts(column: Column) -> bool:
    """Whole sentences, or mostly phrases. Even in Vietnamese, most tokens hold no space."""
    has_phrases = len(column.cells) > 1 and share(column, is_phrase) > 0.5
    return (has_phrases and not has_lone_marks(column)) or holds_sentences(column)


def has_lone_marks(column: Column) -> bool:
    """Punctuation stands alone only in text that was cut into tokens."""
    return share(column, lambda cell: cell in ".,。，") > 0.02
