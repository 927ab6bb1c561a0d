"""A YAML document as dotted keys, each with its text and the place where it stands."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from tagger import limits
from tagger.errors import TaggerError, printable, quote

Value = str | list["Value"] | dict[str, "Value"] | None

NO_BREAK_ADVICE = "It holds a no-break space, which YAML takes for a letter. Type a plain space."
_NULLS = ("", "~", "null", "Null", "NULL")
_TOO_LARGE = f"passes the limit of {limits.CONFIG_BYTES >> 20} MiB for a config, aliases expanded."


class Setting(NamedTuple):
    value: Value
    where: str
    folder: Path  # what its paths are relative to
    inner: Mapping[tuple[str, ...], str] = {}  # where the keys of a table stand


def read_settings(path: Path) -> dict[str, Setting]:
    name = printable(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise TaggerError(f"{name}: cannot be read: {error.strerror}.") from None
    if len(data) > limits.CONFIG_BYTES:
        raise TaggerError(f"{name}: {_TOO_LARGE} Is this the config, or a data file?")
    root = _compose(data, name, has_lines=True)
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise TaggerError(
            f'{name}:{root.start_mark.line + 1}: a config is YAML with keys, as in "data: '
            '{train: train.conll}". For a data file, `tagger init` writes one.'
        )
    settings: dict[str, Setting] = {}
    for key, line, node in _leaves(root, name):
        where = f"{name}:{line}"
        if key in settings:
            raise _repeated(where, key, settings[key].where)
        inner = {keys: f"{name}:{line}" for keys, line in _inner_lines(node, name)}
        settings[key] = Setting(_value(node, key, where), where, path.parent, inner)
    return settings


def parse_override(text: str) -> tuple[str, Setting]:
    """`KEY=VALUE`, where the value is taken as typed unless it is a YAML list, table or quoted."""
    key, _, typed = (part.strip() for part in text.partition("="))
    where = f"--set {printable(key)}"
    value: Value = None if typed in _NULLS else typed
    if typed.startswith(("[", "{", '"', "'")) and (node := _compose(typed, where, has_lines=False)):
        list(_inner_lines(node, where))  # refuses a repeated key
        value = _value(node, key, where)
    return key, Setting(value, where, Path())


def _compose(data: str | bytes, name: str, has_lines: bool) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(data, yaml.BaseLoader)
        if root and _expanded_size(root, {}) > limits.CONFIG_BYTES:
            raise TaggerError(f"{name}: {_TOO_LARGE}")
    except RecursionError:  # also an alias that holds itself
        raise TaggerError(f"{name}: is nested too deeply, or {_TOO_LARGE}") from None
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if has_lines and error.problem_mark else ""
        problem = printable(", ".join(filter(None, [error.context, error.problem])))
        advice = _advice(data if isinstance(data, str) else data.decode(errors="replace"), problem)
        raise TaggerError(f"{name}{line}: not valid YAML: {problem}. {advice}") from None
    except (yaml.YAMLError, ValueError):
        raise TaggerError(f"{name}: this is not UTF-8 text. Save the config as UTF-8.") from None
    return root


def _advice(text: str, problem: str) -> str:
    if "\u00a0" in text:
        return NO_BREAK_ADVICE
    if ":" not in text.lstrip().partition("\n")[0] and not text.lstrip().startswith(("#", "-")):
        return "If this is a data file, `tagger init` writes a config for it."
    return "Indent with spaces, not tabs." if "\\t" in problem else "Check the indents and quotes."


def _expanded_size(node: yaml.Node, sizes: dict[int, int]) -> int:
    if id(node) not in sizes:
        if isinstance(node, yaml.ScalarNode):
            sizes[id(node)] = len(node.value) + 1
        else:
            is_list = isinstance(node, yaml.SequenceNode)
            children = node.value if is_list else [side for pair in node.value for side in pair]
            sizes[id(node)] = 1 + sum(_expanded_size(child, sizes) for child in children)
    return sizes[id(node)]


def _entries(
    mapping: yaml.MappingNode, prefix: str, name: str
) -> Iterator[tuple[str, int, yaml.Node]]:
    seen: dict[str, int] = {}
    for key_node, node in mapping.value:
        line = key_node.start_mark.line + 1
        if not isinstance(key_node, yaml.ScalarNode):
            raise TaggerError(f"{name}:{line}: a key must be a plain word.")
        key = prefix + key_node.value
        if key in seen:
            raise _repeated(f"{name}:{line}", key, f"{name}:{seen[key]}")
        seen[key] = line
        yield key, line, node


def _leaves(root: yaml.MappingNode, name: str) -> Iterator[tuple[str, int, yaml.Node]]:
    for key, line, node in _entries(root, "", name):
        if isinstance(node, yaml.MappingNode) and "." not in key:
            yield from _entries(node, f"{key}.", name)
        else:
            yield key, line, node


def _inner_lines(node: yaml.Node, name: str) -> Iterator[tuple[tuple[str, ...], int]]:
    for key, line, child in _entries(node, "", name) if isinstance(node, yaml.MappingNode) else ():
        yield (key,), line
        yield from (((key, *keys), line) for keys, line in _inner_lines(child, name))


def _value(node: yaml.Node, key: str, where: str) -> Value:
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value in _NULLS else str(node.value)
    if isinstance(node, yaml.MappingNode):
        return {name.value: _value(child, key, where) for name, child in node.value}
    return [
        _value(item, key, where) if not _is_scalar(item, key) else item.value for item in node.value
    ]


def _is_scalar(item: yaml.Node, key: str) -> bool:
    """In a list, null is text, unless it is one of the values of a sweep."""
    return isinstance(item, yaml.ScalarNode) and not key.startswith("sweep")


def nested(where: str, key: str) -> TaggerError:
    advice = "Check the indents, and put no space after a colon within a value."
    return TaggerError(f"{where}: {quote(key)} holds further keys or lists. {advice}")


def _repeated(where: str, key: str, first: str) -> TaggerError:
    return TaggerError(f"{where}: the key {quote(key)} is repeated from {first}. Keep one of them.")
