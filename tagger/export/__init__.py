"""A model as one ONNX graph, from the features of a sentence's tokens to its tags."""

import json
import os
import zlib
from pathlib import Path

from tagger.conversion import require_convertible
from tagger.decoding.states import States
from tagger.errors import TaggerError, printable
from tagger.export.emissions import EMISSIONS
from tagger.export.graph import Graph
from tagger.export.viterbi import add_viterbi
from tagger.formats.output import replacing
from tagger.models import folder as model_folder
from tagger.schemes import Scheme, SchemeName

_MOST_BYTES = 2**31 - 2**20  # of a protocol buffer


def export(folder: Path, out: str, scheme: SchemeName | None) -> tuple[Path, Path]:
    """Write the graph and its vocabulary, and return their paths."""
    card = model_folder.load_card(folder)
    if card.type == "transformer":
        raise TaggerError(
            f"{folder}: a transformer cannot be exported. Name it as the train.teacher of a "
            "BiLSTM, and export that."
        )
    tagset, parts = card.tagset, model_folder.load_parts(folder, card)
    if scheme:
        require_convertible("the model", tagset.scheme, scheme)
    if scheme == "io" != tagset.scheme.name:
        raise TaggerError("the scheme io could join two entities. Use one with prefixes.")
    if parts.vectors or "marks" in parts.vocabulary:
        raise TaggerError(
            f"{folder}: a neural model with vectors, columns, gazetteers or context cannot be "
            "exported. Train one without them."
        )
    graph = Graph()
    emissions, vocabulary = EMISSIONS[card.type](graph, parts, len(tagset))
    states = States(tagset, Scheme(scheme) if scheme else tagset.scheme)
    add_viterbi(graph, emissions, model_folder.model_of(folder, card, parts).transitions, states)
    if graph.size > _MOST_BYTES:
        raise TaggerError(f"{folder}: this model passes ONNX's limit of 2 GB.")
    path = _place(out)
    beside = path.with_name(f"{path.name}.json")
    tables = json.dumps({"type": card.type, **vocabulary}).encode()
    try:
        if out.endswith(("/", os.sep)):
            path.parent.mkdir(exist_ok=True)
        with replacing(path) as graph_draft, replacing(beside) as tables_draft:
            tables_draft.write_bytes(tables)
            # With another model's vocabulary, the graph would give wrong tags and no error.
            graph_draft.write_bytes(graph.serialised(vocabulary_crc32=str(zlib.crc32(tables))))
    except OSError as error:
        raise TaggerError(f"{printable(str(path))}: cannot be written: {error.strerror}.") from None
    return path, beside


def _place(out: str) -> Path:
    is_folder = Path(out).is_dir() or out.endswith(("/", os.sep))
    path = Path(out, "model.onnx") if is_folder else Path(out)
    is_own = {path.name, f"{path.name}.json"} & set(model_folder.FILES)
    if model_folder.is_model(path.parent) and (is_folder or is_own):
        raise TaggerError(
            f"{printable(out)}: this is {'a model' if is_folder else 'part of a model'}. Name the "
            "file to write, such as ner.onnx, and the model with --model."
        )
    return path
