"""What a caller may ask of decoding."""

import math
from dataclasses import dataclass
from operator import index
from typing import Literal, get_args

from tagger import limits
from tagger.schemes import SchemeName, scheme_name

Method = Literal["viterbi", "posterior"]


@dataclass(frozen=True)
class Decoding:
    decode: Method = "viterbi"
    scheme: SchemeName | None = None  # to print in; by default that of the training data
    confidence: bool = False
    min_confidence: float = 0.0  # entities below it are dropped
    outside_bias: float = 0.0  # added to the score of O at every token
    n_best: int = 0
    log_probability: bool = False
    kept_scheme: SchemeName | None = None  # keep the sentences' own tags, which are spelt so

    def __post_init__(self) -> None:
        object.__setattr__(self, "scheme", self.scheme and scheme_name(self.scheme))
        object.__setattr__(self, "n_best", int(index(self.n_best or 0)))
        if self.decode not in get_args(Method):
            raise ValueError(f"decode must be {' or '.join(get_args(Method))}")
        if not 0 <= self.min_confidence <= 1:
            raise ValueError("min_confidence must be from 0 to 1")
        if not math.fabs(self.outside_bias) <= limits.OUTSIDE_BIAS:
            raise ValueError(f"outside_bias must be within ±{limits.OUTSIDE_BIAS:,}")
        if not 0 <= self.n_best <= limits.N_BEST:
            raise ValueError(f"n_best must be from 0 to {limits.N_BEST:,}")


PLAIN = Decoding()
