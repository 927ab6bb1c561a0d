"""How long to train, in what steps, and when to stop."""

import math
from dataclasses import dataclass

from tagger.config import TrainConfig
from tagger.errors import DivergedError

# Each step's halves run on a thread each. That scales far better than torch's own threads do on
# such small tensors, and their number is fixed, so that the model is the same on any core count.
SHARDS = 2

# Small corpora need more passes and smaller steps than one of this size, and large ones fewer.
_TYPICAL_TOKENS = 200_000
_TYPICAL_EPOCHS = 24
_TYPICAL_BATCH = 800
_TYPICAL_DROPOUT = 0.3
_RATE = 4e-3
_RATE_WITH_VECTORS = 2e-3
_LAST_RATE = 0.5  # of the peak: weights that still wander have a better average
_FINE_TUNING = 0.5  # of the rate and the epochs, since much of a trained model is to be kept
_SWAPPED = 0.15
_MOST_SWAPPED = 0.5
_MOST_EPOCHS = 60
_WARM_UP_STEPS = 100

_TRANSFORMER_EPOCHS = 3
_TRANSFORMER_BATCH = 400
_TRANSFORMER_RATE = 5e-5
_TRANSFORMER_DROPOUT = 0.1


@dataclass(frozen=True)
class Schedule:
    epochs: int
    patience: int
    batch_tokens: int
    steps_per_epoch: int
    lr: float  # at its peak
    dropout: float
    swap_mentions: float  # the share of the entities that are replaced in each epoch
    last_rate: float = 0.0  # as a share of the peak
    reliance: float = 0.0  # on pretrained vectors, from 0 to 1: how much more is hidden

    @classmethod
    def fit(
        cls,
        config: TrainConfig,
        tokens: int,
        sentences: int,
        is_characters: bool,
        has_vectors: bool = False,
    ) -> "Schedule":
        """The config's values, and for those that it leaves out, what suits the corpus's size."""
        size = tokens / _TYPICAL_TOKENS
        batch = config.batch_tokens or min(
            round(_TYPICAL_BATCH * min(size, 4) ** 0.3), math.ceil(tokens / 8)
        )
        # No sentence is cut, so long ones make fewer steps, which more epochs partly make up for.
        wanted_steps = math.ceil(tokens / batch)
        steps = min(wanted_steps, math.ceil(sentences / SHARDS))
        share = _FINE_TUNING if config.init_from else 1
        usual = min(_MOST_EPOCHS, max(3, share * _TYPICAL_EPOCHS * size**-0.35))
        epochs = config.epochs or round(usual * min(4, math.sqrt(wanted_steps / steps)))
        patience = config.patience or max(5, epochs // 2)
        # The less text, the sooner it is learned by heart. A character is about half a word.
        scarcity = min(1, max(0, -math.log(size / 2 if is_characters else size, 4)))
        reliance = scarcity if has_vectors else 0  # which then takes the place of more dropout
        dropout = config.dropout
        if dropout is None:
            dropout = round(_TYPICAL_DROPOUT + 0.2 * (scarcity - reliance), 2)
        rate = config.lr or share * (_RATE_WITH_VECTORS if has_vectors else _RATE)
        swapped = config.swap_mentions
        if swapped is None:
            swapped = round(_SWAPPED + reliance * (_MOST_SWAPPED - _SWAPPED), 2)
        return cls(epochs, patience, batch, steps, rate, dropout, swapped, _LAST_RATE, reliance)

    @classmethod
    def for_transformer(cls, config: TrainConfig, tokens: int) -> "Schedule":
        """It knows the language already, and needs few passes."""
        size = tokens / _TYPICAL_TOKENS
        batch = config.batch_tokens or min(
            round(_TRANSFORMER_BATCH * min(size, 1) ** 0.3), math.ceil(tokens / 8)
        )
        share = _FINE_TUNING if config.init_from else 1
        epochs = config.epochs or max(2, round(share * _TRANSFORMER_EPOCHS * size**-0.3))
        patience = config.patience or max(3, epochs // 2)
        dropout = _TRANSFORMER_DROPOUT if config.dropout is None else config.dropout
        rate = config.lr or share * _TRANSFORMER_RATE
        return cls(epochs, patience, batch, math.ceil(tokens / batch), rate, dropout, 0.0)

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def rate(self, epoch: int, done: int, parts: int) -> float:
        """Up in a line, then down in a line. `done` of this epoch's `parts` are behind."""
        progress = (epoch - 1 + (done + 1) / (parts + 1)) / self.epochs
        warm_up = min(0.1, _WARM_UP_STEPS / self.steps)
        left = (1 - progress) / (1 - warm_up)
        return self.lr * min(progress / warm_up, self.last_rate + (1 - self.last_rate) * left)

    def require_finite(self, value: float, epoch: int) -> None:
        if not math.isfinite(value):
            raise DivergedError(
                f"the loss is not finite in epoch {epoch}, so training stopped and saved nothing. "
                f"Lower train.lr, which is {self.lr:g}."
            )


class EarlyStopping:
    def __init__(self, patience: int) -> None:
        self._patience = patience
        self._stale = 0
        self.best = 0.0

    def is_best(self, score: float) -> bool:
        """Record an epoch's score. Of equals, the one that trained longer is the better."""
        # Rare entities can take many epochs to get off zero.
        self._stale = 0 if score > self.best or self.best == 0 else self._stale + 1
        self.best = max(self.best, score)
        return score == self.best

    @property
    def should_stop(self) -> bool:
        return self._stale >= self._patience
