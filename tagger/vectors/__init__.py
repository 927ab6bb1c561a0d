"""Pretrained word vectors: where they come from, and how a model keeps and finds them."""

from tagger.vectors.tables import Pretrained

__all__ = ["Pretrained"]
