"""All that a trainer learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from tagger.chain import Chain
from tagger.config import TrainConfig
from tagger.features.marks import Marker
from tagger.features.pieces import Cutter
from tagger.models.base import Card
from tagger.sentence import Sentence
from tagger.splitting.conventions import is_cut_into_characters
from tagger.training.base_model import BaseModel
from tagger.training.schedule import Schedule
from tagger.training.untagged import Dictionary
from tagger.vectors import Pretrained


@dataclass(frozen=True)
class Corpus:
    train: list[Sentence]  # none where an HMM does without tags
    dev: list[Sentence]
    test: list[Sentence]
    card: Card
    layout: str  # of the first file, in words
    unlabelled: list[Sentence] = field(default_factory=list)
    dictionary: Dictionary = field(default_factory=dict)
    pretrained: Pretrained | None = None
    marker: Marker | None = None
    encoder: tuple[Cutter, Any] | None = None  # a pretrained transformer
    teaching: Chain | None = None  # a teacher's scores for `train`, then `unlabelled`
    base: BaseModel | None = None

    @cached_property
    def words(self) -> Counter[str]:
        return count_words(self.train)

    @cached_property
    def untagged_words(self) -> Counter[str]:
        return count_words(self.unlabelled)

    @property
    def tokens(self) -> int:
        """To train on."""
        return self.words.total() + self.untagged_words.total()

    @cached_property
    def is_characters(self) -> bool:
        return is_cut_into_characters(self.words)

    def schedule(self, config: TrainConfig) -> Schedule:
        if self.card.type == "transformer":
            return Schedule.for_transformer(config, self.words.total())
        sizes = self.tokens, len(self.train + self.unlabelled)
        return Schedule.fit(
            config,
            *sizes,
            self.is_characters,
            bool(self.pretrained or (self.base and self.base.parts.vectors)),
        )


def count_words(sentences: Sequence[Sentence]) -> Counter[str]:
    return Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
