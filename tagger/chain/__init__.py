"""The engine: every question about a chain of scores. It knows nothing of words, tags or torch."""

from tagger.chain.chain import Chain, Constraints, Counts, Paths, Transitions

__all__ = ["Chain", "Constraints", "Counts", "Paths", "Transitions"]
