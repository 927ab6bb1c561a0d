"""A model as one ONNX graph, from the features of a sentence's tokens to its tags."""

import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from tagger.conversion import require_convertible
from tagger.decoding.states import States
from tagger.errors import TaggerError, printable
from tagger.export.emissions import EMISSIONS
from tagger.export.graph import Graph
from tagger.export.viterbi import add_viterbi
from tagger.files.model_files import is_model
from tagger.files.output import Output
from tagger.models import folder as model_folder
from tagger.schemes import Scheme, SchemeName

_MOST_BYTES = 2**31 - 2**20  # of a protocol buffer
_CHECKSUM = "vocabulary_crc32"  # in the graph's metadata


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
    outputs = [Output.of_report(str(own), []) for own in (path, beside)]
    _require_export(path, _is_graph)
    _require_export(beside, _is_vocabulary)
    tables = json.dumps({"type": card.type, **vocabulary}).encode()
    if out.endswith(("/", os.sep)):
        path.parent.mkdir(exist_ok=True)
    with outputs[0].open_binary() as graph_file, outputs[1].open_binary() as tables_file:
        tables_file.write(tables)
        # With another model's vocabulary, the graph would give wrong tags and no error.
        graph_file.write(graph.serialised(**{_CHECKSUM: str(zlib.crc32(tables))}))
        graph_file.flush()  # a full disk must show before either file is replaced
    return path, beside


def _place(out: str) -> Path:
    is_folder = Path(out).is_dir() or out.endswith(("/", os.sep))
    if is_folder and is_model(Path(out)):
        raise TaggerError(
            f"{printable(out)}: this is a model. Name the file to write, such as ner.onnx, and "
            "the model with --model."
        )
    if out == "-" or (Path(out).exists() and not (is_folder or Path(out).is_file())):
        raise TaggerError(f"{printable(out)}: an export is two files. Name one such as ner.onnx.")
    return Path(out, "model.onnx") if is_folder else Path(out)


def _require_export(path: Path, is_export: Callable[[bytes], bool]) -> None:
    """`tagger export test.conll` is an easy slip."""
    if path.is_file() and (data := path.read_bytes()) and not is_export(data):
        raise TaggerError(
            f"{printable(str(path))}: this file is not an export of tagger, and would be replaced. "
            "Name another, such as ner.onnx, or delete it first."
        )


def _is_graph(data: bytes) -> bool:
    try:
        return any(entry.key == _CHECKSUM for entry in onnx.load_from_string(data).metadata_props)
    except DecodeError:
        return False


def _is_vocabulary(data: bytes) -> bool:
    return any(data.startswith(f'{{"type": "{kind}", '.encode()) for kind in EMISSIONS)
