"""The rules that join several keys of a config."""

from collections.abc import Collection, Mapping

from tagger.config.schema import Config, ModelConfig
from tagger.errors import nearest, quote
from tagger.templates import parse_feature, parse_templates, spell

_SLACK = 0.01  # for probabilities typed as 0.333


class InconsistentError(Exception):
    def __init__(self, key: str, message: str, *inner: str) -> None:
        """`inner` names an entry of the key's table."""
        super().__init__(message)
        self.key, self.inner = key, inner


def check_consistency(config: Config) -> None:
    data, model = config.data, config.model
    names_states = bool(model.states or data.dictionary or _has_parameters(model))
    needs_tags = True
    if model.type == "hmm":
        needs_tags = not names_states
        _check_hmm(config)
    elif model.type == "linear":
        _check_weights(model)
    elif model.encoder == "transformer" and not (model.pretrained or config.train.init_from):
        raise InconsistentError(
            "model.encoder",
            'a transformer needs model.pretrained, such as "FacebookAI/roberta-base" for English '
            'or "FacebookAI/xlm-roberta-base" for a hundred languages.',
        )
    elif model.encoder == "none" and config.train.outside_bias:
        message = "train.outside_bias needs an encoder. Pass --outside-bias when tagging."
        raise InconsistentError("train.outside_bias", message)
    if needs_tags and not data.train:
        advice = 'Add "data:" and, indented below it, "train: FILE".'
        if model.type == "hmm":
            advice += " To learn from untagged text alone, set model.states."
        elif names_states:
            advice = 'The other keys are those of an HMM: add "type: hmm" below "model:".'
        raise InconsistentError("data.train", f"data.train is missing. {advice}")


def _has_parameters(model: ModelConfig) -> bool:
    return any(t is not None for t in (model.start, model.transitions, model.emissions, model.end))


def _check_hmm(config: Config) -> None:
    data, model = config.data, config.model
    sources = {
        "model.states": model.states,
        "model.emissions": _has_parameters(model),
        "data.dictionary": data.dictionary,
    }
    if len(named := [key for key, value in sources.items() if value]) > 1:
        message = f"{named[0]} and {named[1]} each say what the states are. Keep one of them."
        raise InconsistentError(named[0], message)
    if _has_parameters(model):
        _check_parameters(model)
    elif named and not (data.train or data.unlabelled):
        raise InconsistentError(named[0], f"{named[0]} needs text. Name it in data.unlabelled.")


def _check_parameters(model: ModelConfig) -> None:
    if not (model.start and model.transitions and model.emissions):
        missing = next(n for n in ("start", "transitions", "emissions") if not getattr(model, n))
        raise InconsistentError(
            f"model.{missing}",
            f"model.{missing} is missing. A given HMM needs start, transitions and emissions.",
        )
    states, end = model.emissions.keys(), model.end or {}
    for name in ("start", "transitions", "end"):
        _require_states(f"model.{name}", getattr(model, name) or {}, states)
    _require_sum("model.start", model.start)
    for state in states:
        row = model.transitions.get(state, {})
        _require_states("model.transitions", row, states, state)
        _require_sum("model.transitions", row, state, end=end.get(state, 0))
        _require_sum("model.emissions", model.emissions[state], state)


def _require_states(key: str, names: Collection[str], states: Collection[str], *row: str) -> None:
    for name in names:
        if name not in states:
            advice = f"Did you mean {quote(nearest(name, states) or '')}?"
            message = f"{quote(name)} is not among the states of model.emissions. {advice}"
            raise InconsistentError(key, message, *row, name)


def _require_sum(key: str, chances: Mapping[str, float], *row: str, end: float = 0) -> None:
    if abs((total := sum(chances.values()) + end) - 1) > _SLACK + 1e-9:
        whose = "".join(f" for {quote(name)}" for name in row) + ", with its end," * bool(end)
        message = f"{key}{whose} sums to {total:.4g}, not 1. Fractions such as 1/6 are exact."
        raise InconsistentError(key, message, *row)


def _check_weights(model: ModelConfig) -> None:
    templates = parse_templates(model.features) + parse_templates(model.features, True)
    seen: dict[object, str] = {}
    for name in model.weights or ():
        try:
            template, values = parse_feature(name)
        except ValueError as error:
            raise InconsistentError("model.weights", str(error), name) from None
        if template not in templates:
            message = (
                f"{quote(name)} needs the template {quote(spell(template))} in model.features."
            )
            raise InconsistentError("model.weights", message, name)
        if (first := seen.setdefault((template, *values), name)) != name:
            message = f"{quote(name)} is the same feature as {quote(first)}. Keep one of them."
            raise InconsistentError("model.weights", message, name)
