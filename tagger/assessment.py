"""Score a model on gold sentences."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from tagger.alignment import aligned
from tagger.decoding import PLAIN, Decoding
from tagger.errors import Notify, TaggerError, counted, ignore, quote, some
from tagger.evaluation.many_to_one import many_to_one
from tagger.evaluation.pairing import report_repairs, report_unknown, require_related
from tagger.evaluation.reliability import reliability
from tagger.evaluation.scores import Assessment, Comparison, Report
from tagger.formats.column import landmark_column, tags_of
from tagger.models.training_hashes import load_hashes
from tagger.predictor import Tagger
from tagger.reading import ReadOptions, setting
from tagger.scheme_detection import detect_scheme, illegal_sequences
from tagger.schemes import PREFIXES, Scheme, SchemeName
from tagger.sentence import Prediction, Sentence
from tagger.tagset import labels_in

_TOO_MANY_FOR_PERFECTION = 5000  # tokens


def assess(
    folder: Path,
    tagger: Tagger,
    gold: Sequence[Sentence],
    options: ReadOptions,
    strict: bool = False,
    notify: Notify = ignore,
    decoding: Decoding = PLAIN,
    in_depth: bool = False,
) -> Assessment:
    """Of the model in `folder`. `in_depth` adds the scores of seen and unseen entities."""
    card, own = tagger.card, tagger.card.tagset.scheme
    report_unknown(gold, options.unknown_tag or card.unknown_tag, own.name, notify)
    scheme = own if card.is_induced else _check_gold(tagger, gold, options.scheme, strict, notify)
    gold, predicted, predictions = tag_gold(tagger, gold, scheme, decoding)
    if card.is_induced:
        return many_to_one(gold, predicted)
    comparison = Comparison(gold, predicted, scheme, own, strict)
    training = None
    if in_depth or not own.has_spans:
        training = load_hashes(folder, "entities" if own.has_spans else "words")
    report = comparison.report(training)
    if decoding.confidence:
        chances = list(chain.from_iterable(map(_confidences, predictions)))
        report["calibration"] = reliability(chances, comparison.verdicts())
    return Assessment(comparison, report)


def tag_gold(
    tagger: Tagger, gold: Sequence[Sentence], scheme: Scheme, decoding: Decoding = PLAIN
) -> tuple[Sequence[Sentence], list[list[str]], list[Prediction]]:
    """The gold, a list of predicted tags for each of its sentences, and the model's own answers.

    Raw text is cut as `predict` cuts it, so the edges of gold spans do not help the model.
    """
    inputs = [part for sentence in gold for part in sentence.for_model().parts()]
    predictions = tagger.tag_sentences(inputs, decoding)
    if not any(sentence.model_input for sentence in gold):
        return gold, [prediction.tags for prediction in predictions], predictions
    answers = [replace(s, tags=p.tags) for s, p in zip(inputs, predictions, strict=True)]
    gold, answers = aligned(gold, scheme, answers, tagger.card.tagset.scheme)
    return gold, [answer.tags or [] for answer in answers], predictions


def _check_gold(
    tagger: Tagger,
    gold: Sequence[Sentence],
    declared: SchemeName | None,
    strict: bool,
    notify: Notify,
) -> Scheme:
    tagset, column = tagger.card.tagset, tags_of(gold)
    if not column.counts.keys() <= set(tagset.labels):
        model = landmark_column(tagger.card.landmark)
        require_related(gold[0].source, column, model, "the model's", setting("tag_column"))
    scheme = _gold_scheme(gold, tagset.scheme, declared)
    report_repairs(gold, scheme, strict, notify)
    if unknown := sorted(labels_in(column.counts, scheme) - set(tagset.labels)):
        what, names = counted(len(unknown), "gold label"), some([quote(x) for x in unknown], 5)
        notify(f"{what} that the model never learned will count against it: {names}")
    return scheme


def _confidences(prediction: Prediction) -> list[float]:
    if not prediction.scheme.has_spans:
        return prediction.confidence or []
    return [entity.confidence or 0.0 for entity in prediction.entities]


def question_perfection(report: Report, where: str, is_piped: bool, notify: Notify) -> None:
    """Tags that `predict` added to a file without gold look like gold, and score 100%."""
    if report["accuracy"] < 1:
        return
    doubt = f"{where}: every tag equals the model's, so they may be its own prediction"
    if is_piped and report["tokens"] >= _TOO_MANY_FOR_PERFECTION:
        raise TaggerError(f"{doubt}. If they are gold, name their column with --gold-column.")
    notify(doubt)


def _gold_scheme(gold: Sequence[Sentence], model: Scheme, declared: SchemeName | None) -> Scheme:
    """The model's scheme, unless the file follows another more closely."""
    if declared and (declared != "none") != model.has_spans:
        kind = "spans" if model.has_spans else "plain labels"
        raise TaggerError(
            f"the model tags {kind}, so it cannot be scored on the scheme {declared}."
        )
    if declared or not model.has_spans:
        return detect_scheme(gold, declared or "none")
    own = detect_scheme(gold)
    if own.name not in PREFIXES:
        return detect_scheme(gold, "io")
    if model.name == "io":
        return own if any(own.spans(sentence.tags or []) for sentence in gold) else model
    if own.name == model.name:
        return model
    is_closer = len(illegal_sequences(gold, own)) < len(illegal_sequences(gold, model))
    return own if is_closer else model
