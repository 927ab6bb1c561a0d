"""Open a model of the `transformers` library, from the Hugging Face hub or a folder.

Only the library's own architectures are built, so no code that comes with a model runs.
"""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tagger.errors import TaggerError, needs_extra, printable, short_name, some

HUB = "hf:"  # before the name of a model on the hub

# With these, and those that start with "_", a config can ask for kernels or code from elsewhere.
_UNSAFE_KEYS = ("auto_map", "quantization_config", "attn_implementation", "experts_implementation")


class HubModel(NamedTuple):
    module: Any  # torch's, in float32
    tokenizer: str  # JSON, as the tokenizers library saves one
    unknown: int | None  # the piece for what the tokenizer cannot spell
    longest: int  # input, in pieces
    missing: list[str]  # the weights that the source lacks, and which are therefore random


def is_on_hub(source: str) -> bool:
    return source.startswith(HUB)


def name_of(source: str) -> str:
    """As a message should show it."""
    return printable(source if is_on_hub(source) else short_name(Path(source)))


def open_model(source: str, with_head: bool = False) -> HubModel:
    """`source` is `hf:NAME` or a folder. `with_head`: with its layer that classifies tokens."""
    name, library = source.removeprefix(HUB), _library(shows_progress=True)
    if Path(name).is_dir() and not Path(name, "config.json").exists():
        raise TaggerError(
            f"{name_of(source)}: this folder holds no transformer, as it has no config.json. "
            "Name a folder that `save_pretrained` wrote. A vector file is named itself, and a run "
            "of tagger goes in train.init_from."
        )
    kind = library.AutoModelForTokenClassification if with_head else library.AutoModel
    with _loading(source):
        config = _config(
            library, library.AutoConfig.from_pretrained(name, trust_remote_code=False).to_dict()
        )
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        module, found = kind.from_pretrained(
            name, config=config, dtype="float32", trust_remote_code=False, output_loading_info=True
        )
        saved = tokenizer.backend_tokenizer.to_str()
    # Without its files, the library makes up a tokenizer that knows only the special pieces.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise TaggerError(f"{name_of(source)}: it has no tokenizer. Save that into the folder too.")
    # RoBERTa and its like keep two positions for themselves.
    positions = getattr(config, "max_position_embeddings", None) or 2**31
    longest = min(tokenizer.model_max_length, positions - 2)
    missing = sorted(key for key in found["missing_keys"] if "pooler" not in key)
    return HubModel(module, saved, tokenizer.unk_token_id, longest, missing)


def config_of(module: Any) -> dict[str, Any]:
    """What `rebuilt` needs beside the weights, as JSON."""
    return _safe(json.loads(module.config.to_json_string(use_diff=False)))


def rebuilt(config: Mapping[str, Any], weights: Mapping[str, Any]) -> Any:
    """An encoder from what was saved of it, without the network."""
    library = _library()
    made = _config(library, config)
    module, found = library.MODEL_MAPPING[type(made)].from_pretrained(
        None, config=made, state_dict=dict(weights), dtype="float32", output_loading_info=True
    )
    if missing := sorted(found["missing_keys"]):
        raise ValueError(f"the weights lack {some(missing)}")
    return module


def _library(shows_progress: bool = False) -> Any:
    # For a model with only `.bin` weights, the library would ask an outside service to convert it.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    # The hub's client would report on its downloads. It reads this as it is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    with needs_extra("hub", "a model from the hub"):
        import transformers
    transformers.logging.set_verbosity_error()
    if not (shows_progress and sys.stderr.isatty()):
        transformers.logging.disable_progress_bar()
    return transformers


def _safe(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _safe(value) if isinstance(value, dict) and key != "label2id" else value
        for key, value in fields.items()
        if not (str(key).startswith("_") or key in _UNSAFE_KEYS)
    }


def _config(library: Any, fields: Mapping[str, Any]) -> Any:
    return library.AutoConfig.for_model(**_safe(fields))


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the libraries have many kinds, for the network and for each format
        reason = printable(str(error).strip().split("\n")[0][:300])
        advice = "Check the name and the network, or name an existing folder that holds the model."
        raise TaggerError(
            f"{name_of(source)}: this model cannot be loaded ({reason}). "
            + (advice if is_on_hub(source) else "Copy the whole folder again.")
        ) from None
