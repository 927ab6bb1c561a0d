"""The names that people give to columns and keys."""

import re
from collections.abc import Container
from itertools import count

PREDICTED = "predicted"
TOKEN_NAMES = (
    "token",
    "tokens",
    "word",
    "words",
    "form",
    "wordform",
    "char",
    "character",
    "text",
    "obs",
    "observation",
)
LEMMA_NAMES = ("lemma", "lemmas", "stem", "norm", "gloss", "translit")
GOLD_NAMES = ("gold", "true", "truth", "ytrue", "truelabel", "truetag", "goldlabel", "goldtag")
# Where a file has several kinds of tags, one of these names marks the kind that it is about.
MAIN_TAG_NAMES = (
    *GOLD_NAMES,
    *("tag", "tags", "nertag", "nertags", "ner", "label", "labels", "nerlabel", "ne"),
    *("entity", "bio", "iob", "upos"),
)
TAG_NAMES = (
    *MAIN_TAG_NAMES,
    "pos",
    "postag",
    "postags",
    "xpos",
    "chunk",
    "chunktags",
    "partofspeech",
    "state",
    "class",
    "category",
)
SENTENCE_NAMES = frozenset(
    stem + ending
    for stem in ("sentence", "sent")
    for ending in ("", "id", "idx", "index", "no", "nr", "num", "number")
)
DOCUMENT_NAMES = frozenset(
    ["doc", "docid", "document", "documentid", "file", "filename", "articleid"]
)

_PREDICTION = re.compile(r"(?:tagger|y)?pred(?:icted|iction)?(?:tag|label)?s?\d*")


def plain_name(name: str | None) -> str:
    """`NER_Tags` as `nertags`."""
    return re.sub(r"[\W_]+", "", (name or "").lower())


def is_tag_name(name: str | None) -> bool:
    plain = plain_name(name)
    return plain in TAG_NAMES or "tag" in plain


def is_prediction_name(name: str | None) -> bool:
    return _PREDICTION.fullmatch(plain_name(name)) is not None


def free_name(name: str, taken: Container[str]) -> str:
    """The name; or, so as not to hide a column or key of the user's, `name_2` and so on."""
    if name not in taken:
        return name
    return next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)
