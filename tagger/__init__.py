"""A fast sequence tagger for NER, POS and chunking."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagger.errors import TaggerError
    from tagger.nn.crf import CRF
    from tagger.pipeline import tag_file
    from tagger.predictor import Tagger
    from tagger.sentence import Entity, Prediction

__all__ = ["CRF", "Entity", "Prediction", "Tagger", "TaggerError", "__version__", "tag_file"]
__version__ = "0.1.0"

# Imported on first use: torch alone takes a second.
_HOMES = {
    "CRF": "tagger.nn.crf",
    "Entity": "tagger.sentence",
    "Prediction": "tagger.sentence",
    "Tagger": "tagger.predictor",
    "TaggerError": "tagger.errors",
    "tag_file": "tagger.pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tagger' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
