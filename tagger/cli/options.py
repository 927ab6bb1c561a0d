"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from tagger import limits
from tagger.files.output import Output as Place
from tagger.reading import Format, Offsets, ReadOptions, class_names, column_key, encoding_name
from tagger.schemes import SchemeName, scheme_name

_METHODS = ("viterbi", "posterior")


def _option(
    *names: str, parse: Callable[[str], Any], metavar: str, help: str, values: Iterable[str] = ()
) -> Any:
    def parser(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    def complete(incomplete: str) -> list[str]:
        return [value for value in values if value.startswith(incomplete)]

    return typer.Option(*names, parser=parser, metavar=metavar, help=help, autocompletion=complete)


def _one_of(values: Sequence[str], plural: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in values:
            raise ValueError(f"the {plural} are {', '.join(values)}")
        return text.lower()

    return parse


def _number(low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        with suppress(ValueError):
            if low <= float(text) <= high:
                return float(text)
        raise ValueError(f"give a number from {low} to {high}")

    return parse


class _LabelFile(tuple[str, ...]):
    """Names from a file, which the command must therefore not replace."""

    path: str


def _labels(text: str) -> tuple[str, ...]:
    if "," in text:
        return class_names(text.split(","))
    try:
        names = _LabelFile(class_names(Path(text).read_text("utf-8-sig").strip().split("\n")))
    except OSError:
        raise ValueError(
            "give names with commas between them, or a file with a name a line"
        ) from None
    names.path = text
    return names


def _require_pairs(overrides: list[str] | None) -> list[str] | None:
    if not all("=" in override for override in overrides or ()):
        raise typer.BadParameter("write KEY=VALUE, as in train.seed=2")
    return overrides


def _formats(name: str, help: str, *more: str) -> Any:
    values = (*get_args(Format), *more)
    parse, help = _one_of(values, "formats"), f"{help}: {', '.join(values)}."
    return _option(name, parse=parse, metavar="FORMAT", help=help, values=values)


def _schemes(name: str, help: str) -> Any:
    values = get_args(SchemeName)
    return _option(
        name,
        parse=scheme_name,
        metavar="SCHEME",
        help=f"{help}: {', '.join(values)}.",
        values=values,
    )


def _column(*names: str, what: str) -> Any:
    return _option(
        *names,
        parse=column_key,
        metavar="COLUMN",
        help=f"The column of {what}: a number from 1, or a name.",
    )


# Typer takes no unions, so the parsed values are typed as Any.
From = Annotated[Any, _formats("--from", "The input's format, if it is not to be detected")]
To = Annotated[Any, _formats("--to", "The format to write", "html")]
FromScheme = Annotated[
    Any, _schemes("--from-scheme", "The input's scheme, if it is not to be detected")
]
ToScheme = Annotated[Any, _schemes("--scheme", "The scheme to write")]
TokenColumn = Annotated[Any, _column("--token-column", what="the tokens")]
TagColumn = Annotated[Any, _column("--tag-column", what="the tags")]
GoldColumn = Annotated[Any, _column("--gold-column", "--tag-column", what="the gold tags")]
PredictedColumn = Annotated[Any, _column("--predicted-column", what="the predicted tags")]
Encoding = Annotated[
    Any,
    _option(
        "--encoding",
        parse=encoding_name,
        metavar="NAME",
        help="The input's encoding, if not UTF-8.",
    ),
]
Labels = Annotated[
    Any,
    _option(
        "--labels",
        parse=_labels,
        metavar="NAMES",
        help="The names of class numbers, from 0: O,B-PER,... or a file with a name a line.",
    ),
]
OffsetUnit = Annotated[
    Any,
    _option(
        "--offsets",
        parse=_one_of(get_args(Offsets), "ways to count"),
        metavar="UNIT",
        help="What the offsets of character spans count: characters or utf16.",
        values=get_args(Offsets),
    ),
]
UnknownTag = Annotated[
    str | None,
    typer.Option(
        "--unknown-tag", metavar="TAG", help='The mark of an unknown tag. Among span tags: "?".'
    ),
]
Model = Annotated[
    Path | None,
    typer.Option(
        "--model",
        "-m",
        metavar="DIR",
        help="The model. Default: $TAGGER_MODEL, else the last run trained from this directory.",
    ),
]
Threads = Annotated[
    int | None,
    typer.Option(
        "--threads",
        min=1,
        max=1024,
        metavar="N",
        help="Cores to use. Default: all that are allowed.",
    ),
]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here, whole or not at all. It may be the input if nothing is lost.",
    ),
]
Decode = Annotated[
    Any,
    _option(
        "--decode",
        parse=_one_of(_METHODS, "methods"),
        metavar="METHOD",
        help="viterbi: the likeliest path. posterior: the highest sum of marginals.",
        values=_METHODS,
    ),
]
MinConfidence = Annotated[
    Any,
    _option(
        "--min-confidence",
        parse=_number(0, 1),
        metavar="P",
        help="Drop the entities whose probability is below P.",
    ),
]
OutsideBias = Annotated[
    Any,
    _option(
        "--outside-bias",
        parse=_number(-limits.OUTSIDE_BIAS, limits.OUTSIDE_BIAS),
        metavar="X",
        help="Add X to the score of O: above 0 for precision, below for recall.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Errors = Annotated[
    bool, typer.Option("--errors", help="Add the confusion matrix, and each error by file:line.")
]
Html = Annotated[
    str | None, typer.Option("--html", metavar="FILE", help="Write a page with scores and errors.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key, as in train.seed=2. It can be repeated.",
        callback=_require_pairs,
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Count only well-formed entities.")]


_READING = {
    "format": From,
    "scheme": FromScheme,
    "token_column": TokenColumn,
    "tag_column": TagColumn,
    "encoding": Encoding,
    "labels": Labels,
    "offsets": OffsetUnit,
}


def reads_corpus(**changed: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the reading options, which reach it as one argument, `reading`."""
    options = _READING | changed

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            if isinstance(labels := arguments["labels"], _LabelFile):
                for path in filter(None, map(arguments.get, ("output", "html"))):
                    Place(path).spare([labels.path])
            command(ReadOptions(**{name: arguments.pop(name) for name in options}), **arguments)

        _, *own = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in options.items()
        ]
        wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in [*own, *added]}
        return wrapper

    return decorate


reads_predictions = reads_corpus(
    tag_column=GoldColumn, predicted_column=PredictedColumn, unknown_tag=UnknownTag
)
