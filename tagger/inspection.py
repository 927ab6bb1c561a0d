"""What a model is and what it learned, as `inspect --json` prints it."""

from pathlib import Path
from typing import Any

import numpy as np

from tagger.arrays import Floats
from tagger.decoding.states import States
from tagger.evaluation.scores import headline
from tagger.files import model_files
from tagger.models import folder as model_folder
from tagger.models.saved_config import reported_settings
from tagger.predictor import Tagger


def inspect_model(folder: Path, tagger: Tagger, top: int) -> dict[str, Any]:
    card, tagset = tagger.card, tagger.card.tagset
    files = (folder / name for name in model_files.FILES)
    facts = {
        "folder": str(folder),
        "type": "neural" if card.type == "transformer" else card.type,
        "bytes": sum(path.stat().st_size for path in files if path.exists()),
        "scheme": tagset.scheme.name,
        "labels": tagset.labels,
        "tags": States(tagset, tagset.scheme).printed,
        "columns": [landmark.key for landmark in card.evidence],
        "context": card.context,
        "temperature": card.temperature,
        **_run(folder),
        **tagger.model.describe(top),
    }
    pairs, start, end = tagger.model.transitions
    is_hmm = card.type == "hmm"
    shown = {"pairs": pairs, "start": start, "end": end}
    if is_hmm and not facts["has_end"]:
        del shown["end"]
    transitions = {name: _listed(np.exp(s) if is_hmm else s) for name, s in shown.items()}
    kind = "probabilities" if is_hmm else "scores"
    return facts | {"transitions": {"kind": kind, "tags": tagset.names, **transitions}}


def _run(folder: Path) -> dict[str, Any]:
    """What the folder says of its training. A model predicts without these files."""
    facts: dict[str, Any] = {}
    if (folder / model_files.CONFIG).exists():
        settings = reported_settings(folder)
        facts["model"] = settings.get("model", {})
        facts["teacher"] = settings.get("train", {}).get("teacher")
        facts["data"] = settings["data"]
    if (folder / model_files.HISTORY).exists():
        with model_folder.reading(path := folder / model_files.HISTORY):
            history = model_folder.read_json(path)
            facts["interrupted"] = bool(history.get("interrupted"))
            facts["history"] = [{k: float(v) for k, v in e.items()} for e in history["epochs"]]
            facts["training"] = {
                k: int(history.get(k, 0)) for k in ("tokens", "sentences", "best_epoch")
            }
    if (folder / model_files.METRICS).exists():
        with model_folder.reading(path := folder / model_files.METRICS):
            facts["metrics"] = model_folder.read_json(path)
            facts["scores"] = {part: headline(report) for part, report in facts["metrics"].items()}
    return facts


def _listed(scores: Floats) -> Any:
    """With null where a transition is forbidden."""
    return np.where(np.isfinite(scores), scores.astype(object), np.array(None)).tolist()
