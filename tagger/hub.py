"""Open a model of the `transformers` library, from the Hugging Face hub or a folder.

Only the library's own architectures are built, so no code that comes with a model runs.
"""

import errno
import json
import os
import pickle
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError

from tagger.errors import TaggerError, needs_extra, printable, quote, short_name, some

HUB = "hf:"  # before the name of a model on the hub

# With these, and those that start with "_", a config can ask for kernels or code from elsewhere.
_UNSAFE_KEYS = ("auto_map", "quantization_config", "attn_implementation", "experts_implementation")
_NO_LIMIT = 2**31
# The library names a missing package only in the words of its error.
_ASKS_FOR_PACKAGE = re.compile(r"(?:need to install|requires the) ([\w-]+) (?:to use|library)")


class HubModel(NamedTuple):
    module: Any  # torch's, in float32
    tokenizer: str  # JSON, as the tokenizers library saves one
    unknown: int | None  # the piece for what the tokenizer cannot spell
    longest: int  # input, in pieces
    last_piece: int  # the highest number that the tokenizer gives to text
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
    with _loading(source):
        fields, _ = library.PreTrainedConfig.get_config_dict(name)
        _require_architecture(library, fields, name_of(source))
        config = _config(
            library, library.AutoConfig.from_pretrained(name, trust_remote_code=False).to_dict()
        )
        tokenizer = _tokenizer(library, source)
        kind = library.AutoModelForTokenClassification if with_head else library.AutoModel
        module, found = kind.from_pretrained(
            name,
            config=config,
            dtype="float32",
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # refused below: the library's error names no weight
        )
        saved = tokenizer.backend_tokenizer.to_str()
    if misfits := sorted(key for key, *_ in found["mismatched_keys"]):
        raise TaggerError(
            f"{name_of(source)}: {some(misfits, 2)} should have another size, according to "
            "config.json. Use the config that was saved with these weights."
        )
    missing = sorted(key for key in found["missing_keys"] if "pooler" not in key)
    longest, last_piece = _longest_input(config, tokenizer), _last_piece(tokenizer)
    return HubModel(module, saved, tokenizer.unk_token_id, longest, last_piece, missing)


def reason_of(error: BaseException) -> str:
    """A library's error, short enough to stand in one of ours."""
    return printable(str(error).strip().split("\n")[0][:300]) or type(error).__name__


def config_of(module: Any) -> dict[str, Any]:
    """What `rebuilt` needs beside the weights, as JSON."""
    return _safe(json.loads(module.config.to_json_string(use_diff=False)))


def rebuilt(config: Mapping[str, Any], weights: Mapping[str, Any]) -> Any:
    """An encoder from what was saved of it, without the network."""
    library = _library()
    _require_architecture(library, config, "this model's encoder")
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


def _require_architecture(library: Any, fields: Mapping[str, Any], name: str) -> None:
    kind = fields.get("model_type")
    if kind is None or kind in library.CONFIG_MAPPING:
        return
    advice = "A later release may have it: pip install --upgrade transformers"
    if "auto_map" in fields:
        advice = "It comes with code of its own, which tagger never runs. Name another model."
    raise TaggerError(
        f"{name} cannot be loaded, as transformers {library.__version__} has no architecture "
        f"{quote(str(kind))}. {advice}"
    )


def _tokenizer(library: Any, source: str) -> Any:
    name = name_of(source)
    try:
        tokenizer = library.AutoTokenizer.from_pretrained(
            source.removeprefix(HUB), trust_remote_code=False
        )
    except (ImportError, ValueError) as error:
        # Whatever keeps the library from reading a SentencePiece file, it then asks for tiktoken.
        if "tiktoken" not in str(error).lower():
            raise
        with needs_extra("hub", name):
            import sentencepiece  # noqa: F401
        raise TaggerError(
            f"{name}: its tokenizer's .model file is damaged, or is not SentencePiece's. "
            + _copy_again(source)
        ) from None
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise TaggerError(
            f"{name}: its {type(tokenizer).__name__} is no fast tokenizer, the only kind that "
            "tagger can save. Name a model that has one, such as FacebookAI/roberta-base."
        )
    # Without its files, the library makes up a tokenizer that knows only the special pieces.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise TaggerError(f"{name}: it has no tokenizer. Save that into the folder too.")
    return tokenizer


def _longest_input(config: Any, tokenizer: Any) -> int:
    """A model without a limit gives none, or -1, as XLNet does."""
    limits = [_NO_LIMIT]
    if tokenizer.model_max_length > 0:
        limits.append(int(tokenizer.model_max_length))
    if (positions := getattr(config, "max_position_embeddings", None) or 0) > 0:
        limits.append(positions - 2)  # RoBERTa and its like keep two for themselves
    return min(limits)


def _last_piece(tokenizer: Any) -> int:
    special = {number for number, piece in tokenizer.added_tokens_decoder.items() if piece.special}
    numbers: set[int] = set(tokenizer.get_vocab().values())
    return max(numbers - special, default=0)


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        yield
    except (TaggerError, MemoryError):
        raise
    except Exception as error:  # the libraries have many kinds, for the network and for each format
        message = f"{name_of(source)}: this model cannot be loaded ({reason_of(error)})."
        advice = (_advice(source, cause) for cause in _causes(error))
        raise TaggerError(f"{message} {next(filter(None, advice), '')}".strip()) from None


def _advice(source: str, error: BaseException) -> str | None:
    """None, unless the error shows what would help."""
    from huggingface_hub import errors as hub

    unreachable = (hub.HfHubHTTPError, hub.LocalEntryNotFoundError, hub.HFValidationError)
    if isinstance(error, ImportError) and (package := _missing_package(error)):
        return f"The package {package} is missing. Install it with: pip install {package}"
    if isinstance(error, hub.GatedRepoError):
        return "Ask for access on the model's page, and log in with `hf auth login`."
    if isinstance(error, (*unreachable, ConnectionError, TimeoutError)):
        return "Check the name and the network, or name an existing folder that holds the model."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Make room, or set HF_HOME to a folder on another disk."
    if isinstance(error, PermissionError):
        return "Check the permissions of that path."
    if isinstance(error, (SafetensorError, json.JSONDecodeError, UnicodeDecodeError, EOFError)):
        return f"A file is damaged. {_copy_again(source)}"
    if isinstance(error, pickle.UnpicklingError):
        return f"Its weights are damaged, or hold more than tensors. {_copy_again(source)}"
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those behind it: the library wraps most in a plain OSError."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _missing_package(error: ImportError) -> str | None:
    if found := _ASKS_FOR_PACKAGE.search(str(error)):
        return found[1].lower()
    return error.name if isinstance(error, ModuleNotFoundError) else None


def _copy_again(source: str) -> str:
    if is_on_hub(source):
        name = printable(source.removeprefix(HUB))
        return f"Remove it from the cache with `hf cache rm model/{name}`."
    return "Copy the whole folder again; in a clone, run `git lfs pull`."
