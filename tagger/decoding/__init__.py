"""From a chain to tags and probabilities, in the scheme that the user sees."""

from tagger.decoding.decoder import Decoded, Decoder
from tagger.decoding.options import PLAIN, Decoding

__all__ = ["PLAIN", "Decoded", "Decoder", "Decoding"]
