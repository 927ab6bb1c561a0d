"""Make sure that gold and predicted tags belong together before they are scored."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from tagger import limits
from tagger.alignment import aligned
from tagger.errors import Notify, TaggerError, counted, quote, some
from tagger.evaluation.scores import Comparison, entity_texts
from tagger.formats import Request, Want, read_labelled
from tagger.formats.column import Column, landmark_of, tags_of
from tagger.reading import ReadOptions
from tagger.scheme_detection import (
    check_tags,
    describe_repairs,
    detect_scheme,
    illegal_sequences,
    mark_unknown,
)
from tagger.schemes import OUTSIDE, PREFIXES, SPAN_ROLES, UNKNOWN, Scheme, SchemeName
from tagger.sentence import Sentence

_EVIDENCE = 20  # fewer departures from the gold scheme are mistakes, not another scheme


def compare_files(
    path: str, predicted_path: str | None, options: ReadOptions, strict: bool, notify: Notify
) -> Comparison:
    """One file with both kinds of tags, or a gold file and a predicted one."""
    if predicted_path is None:
        reader, gold = read_labelled(path, Request(Want.BOTH, options, notify=notify))
        inputs = (part for sentence in gold for part in sentence.for_model().parts())
        predicted = [replace(sentence, tags=sentence.predicted) for sentence in inputs]
        by_characters = reader.layout.has_character_spans
    else:
        gold, predicted, by_characters = _read_both(path, predicted_path, options, notify)
    if not by_characters:
        _require_same_tokens(gold, predicted)
    report_unknown(gold, options.unknown_tag, options.scheme, notify)
    ours = tags_of(gold)
    require_related(gold[0].source, ours, tags_of(predicted), "the predicted ones", "--gold-column")
    # Gold that is all O shows no scheme.
    scheme = detect_scheme(gold if ours.labels else predicted, options.scheme)
    per_label = len(SPAN_ROLES) if scheme.has_spans else 1
    limits.check_tags(gold[0].source, per_label * len(ours.labels))
    own = _scheme_of_prediction(predicted, scheme)
    if own.name != scheme.name:
        notify(f"gold is {scheme.name.upper()} and the prediction {own.name.upper()}")
    report_repairs(gold, scheme, strict, notify)
    if by_characters:
        gold, predicted = aligned(gold, scheme, predicted, own)
        _require_same_tokens(gold, predicted)
    return Comparison(gold, [sentence.tags or [] for sentence in predicted], scheme, own, strict)


def seen_in(path: str, comparison: Comparison, options: ReadOptions) -> set[str]:
    """The entities of a training file; for plain labels, its words."""
    options = replace(options, format=None, token_column=None, tag_column=None, scheme=None)
    landmark = landmark_of(comparison.sentences)
    _, train = read_labelled(path, Request(Want.GOLD, options, landmark))
    if not comparison.scheme.has_spans:
        return {token for sentence in train for token in sentence.tokens}
    require_related(
        train[0].source, tags_of(train), tags_of(comparison.sentences), "gold's", "`tagger convert`"
    )
    mark_unknown(train, options.unknown_tag, "iob2")
    return entity_texts(train, detect_scheme(train))


def report_unknown(
    gold: Sequence[Sentence], marker: str | None, scheme: SchemeName | None, notify: Notify
) -> None:
    """Mark the unknown gold tags, which are not scored."""
    mark_unknown(gold, marker, scheme)
    column = tags_of(gold)
    if (unknown := column.counts[UNKNOWN]) == len(column.cells):
        raise TaggerError(f"{gold[0].source}: every tag is unknown, so there is nothing to score.")
    if unknown and column.has_spans and column.labels and not any(map(_has_whole_span, gold)):
        raise TaggerError(
            f"{gold[0].source}: every entity touches an unknown tag, as in a binary annotation, "
            "so none can be scored. Score on sentences that are tagged in full."
        )
    if unknown:
        notify(f"{counted(unknown, 'gold tag')} unknown; those, and spans at them, are not scored")


def _has_whole_span(sentence: Sentence) -> bool:
    """Whether some stretch of tags other than O is free of unknown ones."""
    stretches = groupby(sentence.tags or (), OUTSIDE.__contains__)
    return any(not is_outside and UNKNOWN not in tags for is_outside, tags in stretches)


def report_repairs(gold: Sequence[Sentence], scheme: Scheme, strict: bool, notify: Notify) -> None:
    if faults := illegal_sequences(gold, scheme):
        notify(describe_repairs(faults, scheme, "left out" if strict else None))


def require_related(where: str, gold: Column, other: Column, whose: str, flag: str) -> None:
    if not gold.likeness(other):
        ours, theirs = (
            some([quote(x) for x, _ in c.labels.most_common()], 4) for c in (gold, other)
        )
        raise TaggerError(
            f"{where}: its labels ({ours or 'none'}) are unrelated to {whose} "
            f"({theirs or 'none'}). If this is the wrong column, choose with {flag}."
        )


def _read_both(
    gold_path: str, predicted_path: str, options: ReadOptions, notify: Notify
) -> tuple[list[Sentence], list[Sentence], bool]:
    """Gold, the prediction, and whether either has character spans."""
    # The prediction goes first: its labels show which column of the gold file is meant.
    request = Request(Want.PREDICTED, options, notify=notify)
    reader, predicted = read_labelled(predicted_path, request)
    landmark = landmark_of(predicted, reader.layout.tag_key)
    request = Request(Want.GOLD, replace(options, predicted_column=None), notify=notify)
    # An all-O prediction has no labels to go by, but CoNLL-U names its column.
    is_telling = landmark.labels or reader.layout.format == "conllu"
    request = replace(request, cuts=reader.cuts, landmark=landmark if is_telling else None)
    gold_reader, gold = read_labelled(gold_path, request)
    has_twin = isinstance(gold_reader.layout.tag_key, int) and options.tag_column is None
    is_same = [s.tags for s in gold] == [s.tags for s in predicted]
    if has_twin and is_same and gold_path != predicted_path:
        raise TaggerError(
            f"{gold[0].source}: it has two columns of like tags, and one equals those of "
            f"{predicted[0].source}. Give the gold file first, or choose with --gold-column."
        )
    return gold, predicted, any(r.layout.has_character_spans for r in (reader, gold_reader))


def _scheme_of_prediction(predicted: Sequence[Sentence], gold: Scheme) -> Scheme:
    if not gold.has_spans or not tags_of(predicted).labels:
        check_tags(predicted, gold)
        return gold
    own = detect_scheme(predicted)
    if own.name not in PREFIXES:
        own = Scheme("io")
    elif gold.name in PREFIXES and own.name != gold.name:
        is_clean = not illegal_sequences(predicted, own)
        has_new_prefixes = not set(PREFIXES[own.name]) <= {"B", *PREFIXES[gold.name]}
        departures = len(illegal_sequences(predicted, gold))
        if not (is_clean and departures >= (1 if has_new_prefixes else _EVIDENCE)):
            own = gold
    check_tags(predicted, own)
    return own


def _require_same_tokens(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
    for ours, theirs in zip_longest(gold, predicted):
        if ours is None or theirs is None:
            longer, shorter = (ours, predicted) if ours else (theirs, gold)
            raise TaggerError(
                f"{longer.where()}: {shorter[-1].source} ends before this sentence. Both files "
                "must hold the same tokens."
            )
        if ours.tokens != theirs.tokens:
            pairs = enumerate(zip_longest(ours.tokens, theirs.tokens))
            index = next(i for i, (one, other) in pairs if one != other)
            (here, found), (there, wanted) = (_token_at(s, index) for s in (theirs, ours))
            raise TaggerError(
                f"{here}: found {found} where {there} has {wanted}. Both files must hold the same "
                "tokens and sentence breaks."
            )


def _token_at(sentence: Sentence, index: int) -> tuple[str, str]:
    if index < len(sentence.tokens):
        return sentence.where(index), quote(sentence.tokens[index])
    line = sentence.lines if isinstance(sentence.lines, int) else sentence.lines[-1] + 1
    return f"{sentence.source}:{line}", "the end of a sentence"
