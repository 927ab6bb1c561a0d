"""Set runs, groups of seeds and prediction files side by side on the same gold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from tagger.assessment import assess
from tagger.errors import Notify, TaggerError, printable
from tagger.evaluation import bootstrap
from tagger.evaluation.pairing import compare_files
from tagger.evaluation.scores import Assessment, Comparison, headline, measure_of
from tagger.files import model_files
from tagger.formats import Want, read_labelled
from tagger.models import folder as model_folder
from tagger.models.saved_config import reported_settings
from tagger.predictor import Tagger
from tagger.reading import ReadOptions
from tagger.training.own_data import own_gold


class System(NamedTuple):
    name: str
    members: list[Path]  # run folders or prediction files


class Scoring(NamedTuple):
    gold: str | None  # by default, each run's own test set
    options: ReadOptions
    strict: bool
    notify: Notify


def find_systems(names: Sequence[str]) -> list[System]:
    systems = [system for name in names for system in _systems(name)]
    if len(systems) < 2:
        raise TaggerError(f"{printable(names[0])}: this is one system. Name another beside it.")
    return systems


def compare(systems: Sequence[System], scoring: Scoring, resamples: int) -> dict[str, Any]:
    """What `compare --json` prints. The first system is the baseline of every test."""
    assessed = [[_assess(member, scoring) for member in system.members] for system in systems]
    first = assessed[0][0]
    _require_same_gold(
        [member for system in systems for member in system.members],
        [comparison for group in assessed for comparison, _ in group],
    )
    if first.report["sentences"] < bootstrap.FEWEST_SENTENCES:
        raise TaggerError(
            f"{first.comparison.sentences[0].source}: a bootstrap test needs at least "
            f"{bootstrap.FEWEST_SENTENCES} gold sentences. With fewer, use `eval` or `score`."
        )
    settings = [_settings(system.members) for system in systems]
    keys = dict.fromkeys(key for own in settings for key in own)
    differing = [key for key in keys if len({repr(own.get(key)) for own in settings if own}) > 1]
    tallies = [[comparison.tallies for comparison, _ in group] for group in assessed]
    described = []
    for index, (system, group) in enumerate(zip(systems, assessed, strict=True)):
        reports = [report for _, report in group]
        test = bootstrap.paired_test(tallies[0], tallies[index], resamples) if index else None
        described.append(
            {
                "name": system.name,
                "members": list(map(str, system.members)),
                "config": {key: settings[index].get(key) for key in differing},
                **bootstrap.spread(list(map(headline, reports))),
                "per_label": _mean_per_label(reports),
                "difference": test and test._asdict(),
            }
        )
    sizes = {key: first.report[key] for key in ("sentences", "tokens")}
    gold = {"gold": first.comparison.sentences[0].source, **sizes}
    return gold | {
        "measure": measure_of(first.report),
        "resamples": resamples,
        "systems": described,
    }


def _systems(name: str) -> Iterator[System]:
    """A sweep's folder stands for its groups, and `a,b,c` for one group."""
    path = Path(name)
    if (path / model_files.SWEEP).exists():
        with model_folder.reading(path / model_files.SWEEP):
            groups = model_folder.read_json(path / model_files.SWEEP)["groups"]
            for group in groups:
                point = ",".join(f"{key}={value}" for key, value in group["settings"].items())
                own = f"{name} {point}" if len(groups) > 1 else name
                yield System(own, [path / Path(run).name for run in group["runs"]])
        if not groups:
            raise TaggerError(f"{printable(name)}: no run of this sweep is finished.")
        return
    members = [path] if path.exists() else list(map(Path, filter(None, name.split(","))))
    for member in members or [Path(",")]:
        if not member.exists():
            raise TaggerError(f"{printable(str(member))}: there is no such run or file.")
    yield System(name, members)


def _assess(member: Path, scoring: Scoring) -> Assessment:
    gold_path, options, strict, notify = scoring
    if not member.is_dir():
        if gold_path is None:
            raise TaggerError(
                f"{printable(str(member))}: to compare predictions, give --gold FILE."
            )
        comparison = compare_files(gold_path, str(member), options, strict, notify)
        return Assessment(comparison, comparison.report())
    tagger = Tagger.load(member)
    request = tagger.card.request(Want.GOLD, replace(options, predicted_column=None), notify)
    if gold_path is None:
        gold, options = own_gold(member, tagger.card, request)
    else:
        _, gold = read_labelled(gold_path, request)
    return assess(member, tagger, gold, options, strict, notify)


def _require_same_gold(members: list[Path], comparisons: list[Comparison]) -> None:
    def gold(comparison: Comparison) -> list[object]:
        spans = comparison.scheme.spans if comparison.scheme.has_spans else list
        return [(s.tokens, spans(s.tags or ())) for s in comparison.sentences]

    first = gold(comparisons[0])
    for member, comparison in zip(members[1:], comparisons[1:], strict=True):
        if gold(comparison) != first:
            raise TaggerError(
                printable(
                    f"{member}: its gold sentences or tags are not those of {members[0]}, so "
                    "their scores cannot be compared. Name one file with --gold, and its column "
                    "with --gold-column."
                )
            )


def _settings(members: list[Path]) -> dict[str, Any]:
    """The config of the runs by dotted key, with a list where the members differ."""
    values: dict[str, list[Any]] = {}
    for member in (member for member in members if (member / model_files.CONFIG).exists()):
        tree = reported_settings(member)
        for key, value in ((f"{s}.{k}", v) for s, part in tree.items() for k, v in part.items()):
            if value not in values.setdefault(key, []):
                values[key].append(value)
    return {key: found[0] if len(found) == 1 else found for key, found in values.items()}


def _mean_per_label(reports: list[dict[str, Any]]) -> dict[str, Any]:
    labels = sorted({label for report in reports for label in report["per_label"]})
    return {
        label: {
            rate: fmean(report["per_label"].get(label, {}).get(rate, 0) for report in reports)
            for rate in ("precision", "recall", "f1")
        }
        for label in labels
    }
