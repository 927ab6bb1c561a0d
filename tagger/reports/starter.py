"""A short commented config for a corpus."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import yaml

from tagger.config import TrainConfig
from tagger.errors import counted, printable, some
from tagger.hub import HUB
from tagger.reading import ReadOptions
from tagger.training.corpus import Corpus

_ENGLISH_THE = 0.01  # of all tokens; in prose it is about 0.05


def starter_config(paths: Mapping[str, str], options: ReadOptions, corpus: Corpus) -> str:
    tagset = corpus.card.tagset
    schedule = corpus.schedule(TrainConfig())
    kind = f"{tagset.scheme.name.upper()} spans" if tagset.scheme.has_spans else "Plain labels"
    sizes = {
        "train": corpus.train + corpus.dev * ("dev" not in paths),
        "dev": corpus.dev,
        "test": corpus.test,
    }
    lines = [
        "# Train with: tagger train THIS_FILE. Paths are relative to this file.",
        printable(f"# {kind}: {some(tagset.labels, 8) or 'untyped'}. Format: {corpus.layout}."),
        "data:",
    ]
    for part, path in paths.items():
        remark = (
            "write the file's path here" if path == "-" else counted(len(sizes[part]), "sentence")
        )
        lines.append(f"  {part}: {_scalar(path)}  # {remark}")
    if "dev" not in paths:
        lines.append("  # dev: FILE  # picks the best epoch; without it, a tenth of train does")
    if "test" not in paths:
        lines.append("  # test: FILE  # scored once, at the end")
    lines += [f"  {key}: {_scalar(v)}" for key, v in asdict(options).items() if v is not None]
    lines += [
        "model:",
        "  type: neural  # linear and hmm train in seconds, and score lower",
        f"  # vectors: {HUB}{_vectors_for(corpus)}  # often points better; needs the extra `hub`",
        "train:",
        "  seed: 1",
        f"  # epochs: {schedule.epochs}  # the default for this much data",
        "# output: runs/my-run  # default: runs/<this file's name>, numbered if taken",
    ]
    return "\n".join([*lines, ""])


def _vectors_for(corpus: Corpus) -> str:
    """A hub model that suits the corpus's script."""
    letters = Counter(c for word in corpus.words for c in word if c.isalpha())
    total = letters.total()
    han = sum(n for c, n in letters.items() if unicodedata.name(c, "").startswith("CJK"))
    kana = sum(n for c, n in letters.items() if unicodedata.name(c, "").startswith("HIRAGANA"))
    if 2 * han > total > 50 * kana:
        return "google-bert/bert-base-chinese"
    # Many languages share English's letters, but not its commonest word.
    is_english = corpus.words["the"] > _ENGLISH_THE * corpus.words.total()
    return f"google-bert/bert-base-{'uncased' if is_english else 'multilingual-cased'}"


def _scalar(value: Any) -> str:
    """A value as YAML, on one line."""
    value = list(value) if isinstance(value, tuple) else value
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    flow = yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=2**30
    )
    return flow.strip()[1:-1]
