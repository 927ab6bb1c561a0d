"""The sizes past which input is refused. Below them nothing is dropped or cut short."""

from tagger.errors import TaggerError
from tagger.reading import setting

LINE_BYTES = 16 * 2**20
SENTENCE_TOKENS = 200_000
SENTENCE_SCORES = 50_000_000  # tokens times tags
TAGS = 4096
CONFIG_BYTES = 2**20
RUNS = 1000  # in a sweep
N_BEST = 1000
OUTSIDE_BIAS = 1000

LONG_SENTENCE = 2000  # used whole, but worth a remark

_MISSING_BREAKS = "Are the blank lines between sentences missing?"


def long_sentence(where: str) -> TaggerError:
    return TaggerError(
        f"{where}: this sentence passes the limit of {SENTENCE_TOKENS:,} tokens. {_MISSING_BREAKS}"
    )


def longest_sentence(tags: int) -> int:
    """The most tokens that a sentence may have for a model with so many tags."""
    return min(SENTENCE_TOKENS, SENTENCE_SCORES // tags)


def check_sentence(where: str, tokens: int, tags: int = 1) -> None:
    if tokens > SENTENCE_TOKENS:
        raise long_sentence(where)
    if tokens > longest_sentence(tags):
        raise TaggerError(
            f"{where}: this sentence's {tokens:,} tokens times the model's {tags:,} tags pass the "
            f"limit of {SENTENCE_SCORES // 10**6} million. {_MISSING_BREAKS}"
        )


def check_paths(where: str, tokens: int, paths: int) -> None:
    if tokens * paths > SENTENCE_SCORES:
        raise TaggerError(
            f"{where}: this sentence's {tokens:,} tokens times {paths:,} paths pass the limit of "
            f"{SENTENCE_SCORES // 10**6} million. Ask for fewer. {_MISSING_BREAKS}"
        )


def check_tags(where: str, tags: int) -> None:
    if tags > TAGS:
        raise TaggerError(
            f"{where}: {tags:,} distinct tags pass the limit of {TAGS:,}. Is this the wrong tag "
            f"column? Name the right one with {setting('tag_column')}."
        )
