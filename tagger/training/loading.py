"""Read and check the train, dev and test sets that a config names."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from tagger import limits
from tagger.config import Config
from tagger.errors import NoTagsError, Notify, TaggerError, counted, ignore, quote, short_name, some
from tagger.evaluation.checks import find_problems, summarise
from tagger.evaluation.pairing import report_unknown, require_related
from tagger.formats import Landmark, Request, Want, read_labelled
from tagger.formats.column import landmark_of, tags_of
from tagger.formats.detect.evidence import evidence_landmarks
from tagger.formats.paragraphs import DOCUMENT_MARK
from tagger.models.base import Card
from tagger.reading import setting
from tagger.scheme_detection import detect_scheme, illegal_sequences, likeliest_scheme, mark_unknown
from tagger.schemes import Scheme, SchemeName, is_typed
from tagger.sentence import MOST_CONTEXT, Sentence
from tagger.splitting import Splitter
from tagger.splitting.conventions import is_cut_into_characters
from tagger.tagset import TagSet, labels_in
from tagger.templates import columns_in, parse_templates
from tagger.training.base_model import BaseModel
from tagger.training.corpus import Corpus, count_words
from tagger.training.holding_out import documents_in, hold_out
from tagger.training.partial import settle_partial
from tagger.training.untagged import by_word, read_dictionary, read_untagged, tagset_of, without


def load_corpus(config: Config, notify: Notify = ignore, holds_out: bool = True) -> Corpus:
    """`holds_out`: without a data.dev, take a tenth of train."""
    data, model = config.data, config.model
    if model.type != "hmm":
        return _load_tagged(config, notify, holds_out)
    if model.states or model.emissions or not data.train:
        return _load_untagged(config, notify)
    try:
        corpus = _load_tagged(config, notify, holds_out)
    except NoTagsError as error:
        advice = "An HMM also learns from untagged text: name it in data.unlabelled, and set"
        raise TaggerError(f"{error} {advice} model.states or data.dictionary.") from None
    like = Request(Want.TOKENS, splitter=corpus.card.splitter)
    text = read_untagged(data.unlabelled, data.unlabelled_options, like, notify)
    return replace(
        corpus, unlabelled=text, dictionary=by_word(read_dictionary(data), corpus.card.tagset)
    )


def _load_untagged(config: Config, notify: Notify) -> Corpus:
    """The states come from the config or a dictionary. Gold serves only for the final scores."""
    data, model, splitter = config.data, config.model, Splitter()
    like = Request(Want.TOKENS, splitter=splitter)
    text = read_untagged(data.train, data.read_options, like, notify)
    text += read_untagged(data.unlabelled, data.unlabelled_options, like, notify)
    if pairs := read_dictionary(data):
        tagset = tagset_of(pairs, data.scheme)
        if count_words(text).keys().isdisjoint(count_words(pairs)):
            raise TaggerError(
                f"{pairs[0].source}: none of its words, such as {quote(pairs[0].tokens[0])}, is in "
                "the text. Put each word first on its line, and its tags after it."
            )
    else:
        digits = len(str(model.states))
        numbered = (f"state{n + 1:0{digits}}" for n in range(model.states or 0))
        tagset = TagSet(Scheme("none"), tuple(model.emissions or numbered))
        limits.check_tags("model.emissions", len(tagset))
        if any(map(is_typed, tagset.labels)) and data.scheme != "none":
            raise TaggerError(
                "model.emissions: given states are plain labels, and would mark no entities. If "
                "that is meant, set data.scheme: none."
            )
    for sentence in text:
        limits.check_sentence(sentence.where(), len(sentence.tokens), len(tagset))
    if text and is_cut_into_characters(count_words(text)):
        splitter = Splitter(characters=True)
    card = Card(model.type, tagset, splitter, data.tag_column, data.labels, (), bool(model.states))
    request = card.request(Want.GOLD, data.read_options, notify)
    dev, test = (
        [sentence for path in paths for sentence in read_labelled(short_name(path), request)[1]]
        for paths in (data.dev, data.test)
    )
    return Corpus([], dev, test, card, "no tags", text, by_word(pairs, tagset))


def _load_tagged(config: Config, notify: Notify, holds_out: bool) -> Corpus:
    data, model = config.data, config.model
    keys, context = list(dict.fromkeys(model.columns)), model.context
    if model.kind == "transformer":
        keys = []
    elif model.type != "neural":
        keys, context = columns_in(parse_templates(model.features)) * (model.type == "linear"), 0
    base = BaseModel.load(config.train.init_from) if config.train.init_from else None
    evidence = [Landmark((), False, key) for key in keys]
    has_teacher = model.kind == "neural" and bool(config.train.teacher)
    request = Request(Want.GOLD, data.read_options, notify=notify, evidence=evidence)
    request = replace(request, context=MOST_CONTEXT if has_teacher else context)
    if base and isinstance(base.card.tag_column, int):  # it was one of several like columns
        request = replace(request, landmark=base.card.landmark)
    reader, first = read_labelled(short_name(data.train[0]), request)
    evidence = evidence_landmarks(first, keys)
    request = replace(
        request, landmark=landmark_of(first, reader.layout.tag_key), evidence=evidence
    )
    train = first + _read_more(data.train[1:], request, first, may_add_labels=True)
    request = replace(request, landmark=landmark_of(train, reader.layout.tag_key))
    if context and not base and not _has_documents(train):
        raise TaggerError(
            f"{train[0].source}: it marks no documents, so model.context has nothing to read. "
            f'Start each with a line "{DOCUMENT_MARK}" or "# newdoc", or add a column "doc_id".'
        )
    # Text that the default splitter cut for training must be cut the same way later.
    splitter = Splitter() if reader.layout.cuts_text else Splitter.fit(count_words(train))
    if base:
        splitter = replace(
            base.card.splitter, lexicon=base.card.splitter.lexicon | splitter.lexicon
        )
    request = replace(request, splitter=splitter)
    dev, test = (_read_more(paths, request, train) for paths in (data.dev, data.test))
    for part in (train, dev, test) if context else ():
        if part and not _has_documents(part):
            notify(f"{part[0].source} marks no documents, so it is read without context")
    unknown = mark_unknown(train + dev + test, data.unknown_tag, data.scheme)
    for part in filter(None, (dev, test)):
        report_unknown(part, data.unknown_tag, data.scheme, ignore)
    scheme = detect_scheme(train + dev + test, data.scheme)
    tagset = TagSet.fit(train, scheme)
    if base:
        tagset = base.joined(tagset, notify)
        limits.check_tags(train[0].source, len(tagset))
    if not tagset.labels:
        raise TaggerError(
            f'{train[0].source}: every tag is "O", so there is nothing to learn. If this is the '
            f"wrong column, name the right one with {setting('tag_column')}."
        )
    _check(train, dev, test, tagset, data.scheme, notify)
    if unknown:
        settle_partial(train, tagset, notify)
    if not dev and holds_out:
        # On the data of the model that it goes on from, only that model's dev set is new to it.
        as_before = base and base.split_of(train, tagset)
        train, dev = as_before or hold_out(train, config.dev_seed, tagset)
        notify(f"no data.dev, so {_describe_dev(train, dev)}")
        if lost := set(tagset.labels) - labels_in(tags_of(train).counts, scheme):
            notify(
                f"only dev has {some(sorted(map(quote, lost)))}; name a data.dev to train on all"
            )
    card = Card(model.kind, tagset, splitter, reader.layout.tag_key, data.labels, tuple(evidence))
    card = replace(card, unknown_tag=data.unknown_tag, context=context)
    layout = ", ".join(filter(None, [reader.layout.format, reader.layout.description]))
    paths = data.unlabelled if has_teacher else ()
    text = without(
        read_untagged(paths, data.unlabelled_options, request, notify), dev + test, notify
    )
    for sentence in text:
        limits.check_sentence(sentence.where(), len(sentence.tokens), len(tagset))
    return Corpus(train, dev, test, card, layout, text, base=base)


def _has_documents(sentences: Sequence[Sentence]) -> bool:
    return any(sentence.context for sentence in sentences)


def _describe_dev(train: list[Sentence], dev: list[Sentence]) -> str:
    served = f"{counted(len(dev), 'sentence')} of train serve as dev"
    if not {sentence.document for sentence in dev if sentence.document}.isdisjoint(
        sentence.document for sentence in train
    ):
        return f"{served}, and share their documents with it"
    documents = len(documents_in(dev))
    return (
        f"{served}, in {counted(documents, 'whole document')}" if documents < len(dev) else served
    )


def _read_more(
    paths: Sequence[Path], request: Request, train: Sequence[Sentence], may_add_labels: bool = False
) -> list[Sentence]:
    """Even a file that may bring other labels cannot have spans where train has plain labels."""
    sentences: list[Sentence] = []
    theirs = tags_of(train)
    for path in paths:
        _, more = read_labelled(short_name(path), request)
        ours = tags_of(more)
        if not (may_add_labels and ours.has_spans == theirs.has_spans):
            require_related(more[0].source, ours, theirs, "those of train", setting("tag_column"))
        sentences += more
    return sentences


def _check(
    train: list[Sentence],
    dev: list[Sentence],
    test: list[Sentence],
    tagset: TagSet,
    declared: SchemeName | None,
    notify: Notify,
) -> None:
    scheme = tagset.scheme
    parts = {"train": train, "dev": dev, "test": test}
    longest = max(chain(*parts.values()), key=lambda sentence: len(sentence.tokens))
    limits.check_sentence(longest.where(), len(longest.tokens), len(tagset))
    for sentences in (dev, test) if declared is None else ():
        own = likeliest_scheme(sentences)
        if illegal_sequences(sentences, scheme) and not illegal_sequences(sentences, own):
            names = f"{own.name.upper()}, and the data as a whole {scheme.name.upper()}"
            notify(f"{sentences[0].source} is {names}; `tagger convert --scheme` makes them alike")
    for line in summarise(find_problems(parts, scheme, training="train")):
        notify(line)
