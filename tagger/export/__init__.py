"""A model as one ONNX graph, from the features of a sentence's tokens to its tags."""

from pathlib import Path

from tagger.conversion import require_convertible
from tagger.decoding.states import States
from tagger.errors import TaggerError, printable
from tagger.export.emissions import EMISSIONS
from tagger.export.graph import Graph
from tagger.export.viterbi import add_viterbi
from tagger.models import folder as model_folder
from tagger.schemes import Scheme, SchemeName

_MOST_BYTES = 2**31 - 2**20  # of a protocol buffer


def export(folder: Path, out: Path, scheme: SchemeName | None) -> tuple[Path, Path]:
    """Write the graph and its vocabulary, and return their paths."""
    card = model_folder.load_card(folder)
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
    path = out / "model.onnx" if out.is_dir() else out
    beside = path.with_name(f"{path.name}.json")
    if path.parent.resolve() == folder.resolve() and {path.name, beside.name} & set(
        model_folder.FILES
    ):
        raise TaggerError(f"{printable(str(path))}: this is one of the model's own files.")
    try:
        model_folder.write_json(beside, {"type": card.type, **vocabulary}, indent=None)
        model_folder.write_bytes(path, graph.serialised())
    except OSError as error:
        raise TaggerError(f"{printable(str(path))}: cannot be written: {error.strerror}.") from None
    return path, beside
