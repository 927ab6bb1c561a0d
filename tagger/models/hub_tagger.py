"""A token-classification model from the hub, as a model with a chain like any other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tagger.arrays import Floats
from tagger.chain import Chain, Transitions
from tagger.hub import name_of
from tagger.models.neural import transitions_of
from tagger.models.transformer import TransformerModel, digest_of, open_encoder
from tagger.nn.transformer import Regrouping
from tagger.scheme_detection import detect_scheme
from tagger.schemes import UNKNOWN, Scheme
from tagger.sentence import Sentence
from tagger.tagset import TagSet

_SAMPLE = 100  # sentences, whose tags show the model's scheme


def open_hub_tagger(source: str, text: Sequence[Sentence]) -> tuple[TagSet, TransformerModel, str]:
    """Its tags, the model, and a digest of it. `text` is of the kind that it is to tag."""
    cutter, module = open_encoder(source, context=0, with_head=True)
    names = [name for _, name in sorted(module.config.id2label.items())]
    free = transitions_of(TagSet(Scheme("none"), tuple(names)), {})
    sample = text[:: -(-len(text) // _SAMPLE)]
    found = TransformerModel(cutter, module, Regrouping(np.eye(len(names))), free).chain(sample)
    tagset = _tagset(name_of(source), names, found)
    head = Regrouping(_columns(names, tagset))
    digest = repr((names, cutter, digest_of(module)))
    return tagset, TransformerModel(cutter, module, head, _transitions(tagset)), digest


def _tagset(source: str, names: list[str], sample: Chain) -> TagSet:
    """The names cannot tell IOB1 from IOB2, but the model's own tags do."""
    tags = [names[number] for number in sample.emissions.argmax(axis=1).tolist()]
    lists = [tags[low:high] for low, high in pairwise(sample.offsets.tolist())]
    lists += [[UNKNOWN, name, UNKNOWN] for name in names]
    sentences = [Sentence(own, own, source) for own in lists]
    return TagSet.fit(sentences, detect_scheme(sentences))


def _columns(names: list[str], tagset: TagSet) -> Floats:
    """(names, tags): 1 where the name is a spelling of the tag."""
    scheme = tagset.scheme
    spellings = zip(tagset.spellings(scheme), tagset.spellings(scheme, touches=True), strict=True)
    wanted = [set(map(scheme.standard, pair)) for pair in spellings]
    return np.array([[float(scheme.standard(n) in own) for own in wanted] for n in names])


def _transitions(tagset: TagSet) -> Transitions:
    """In IOB1, `I-X I-X` is one span, so it must not be read as two."""
    is_iob1 = tagset.scheme.name == "iob1"
    return transitions_of(replace(tagset, scheme=Scheme("io")) if is_iob1 else tagset, {})
