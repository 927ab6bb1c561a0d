"""Say where and why a sentence has no allowed path."""

from collections.abc import Sequence

import numpy as np

from tagger.chain import Chain
from tagger.errors import TaggerError, quote
from tagger.schemes import Scheme
from tagger.sentence import Sentence


def impossible_words(chain: Chain, sentences: Sequence[Sentence]) -> TaggerError:
    """For a model that gives some sequences of words no probability at all."""
    sentence, token = _dead_end(chain, sentences)
    return TaggerError(
        f"{sentence.where(token)}: the model gives {quote(sentence.tokens[token])} a probability "
        "of 0 here. Correct the word, or allow it in the model's emissions and transitions."
    )


def contradictory_tags(chain: Chain, sentences: Sequence[Sentence], scheme: Scheme) -> TaggerError:
    """For a chain that was restricted to the sentences' known tags."""
    sentence, token = _dead_end(chain, sentences)
    kind = f"legal {scheme.name.upper()} sequence" if scheme.has_spans else "path of the model"
    return TaggerError(
        f"{sentence.where(token)}: no {kind} has {quote((sentence.tags or [])[token])} here, "
        f"whatever the unknown tags are. Correct it, or name the scheme that it is in."
    )


def _dead_end(chain: Chain, sentences: Sequence[Sentence]) -> tuple[Sentence, int]:
    """The first sentence without a path, and the first token that no path gets past."""
    index = int(np.argmax(chain.viterbi().scores == -np.inf))
    pairs, reachable, _ = (scores > -np.inf for scores in chain.transitions)
    rows = chain.emissions[chain.offsets[index] : chain.offsets[index + 1]] > -np.inf
    for token, allowed in enumerate(rows):
        if not (reachable := reachable & allowed).any():
            return sentences[index], token
        reachable = pairs[reachable].any(axis=0)
    return sentences[index], len(rows) - 1
