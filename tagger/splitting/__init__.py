"""Cut raw text into tokens and sentences without changing a character of it."""

from tagger.splitting.offsets import token_starts
from tagger.splitting.splitter import Splitter

__all__ = ["Splitter", "token_starts"]
