"""Have the model that `train.teacher` names score the text that its student learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagger import limits
from tagger.arrays import Floats, offsets_of
from tagger.chain import Chain, Constraints, Transitions
from tagger.config import Config
from tagger.errors import Notify, TaggerError, counted, quote, some
from tagger.files import model_files
from tagger.hub import is_on_hub, name_of
from tagger.models import folder as model_folder
from tagger.models.saved_config import saved_config
from tagger.predictor import Tagger
from tagger.sentence import Sentence
from tagger.tagset import TagSet
from tagger.training.calibration import compared
from tagger.training.corpus import Corpus
from tagger.training.fitting import token_bar
from tagger.training.holding_out import digest
from tagger.training.kept_scores import Teacher, kept_scores
from tagger.training.provenance import checksum

_LEAST_AGREEMENT = 0.1  # with the gold tags
_LOWEST = -1e4  # for -inf, which a swapped mention could turn into a sentence without any path


def with_teacher(corpus: Corpus, config: Config, notify: Notify, say: Notify) -> Corpus:
    source = config.train.teacher
    if not source or config.model.kind != "neural":
        return corpus
    name, teacher = name_of(source), _open(source, corpus, config)
    places = _places(name, teacher.tagset, corpus.card.tagset, notify)
    say(f"teacher: {name}, for {counted(corpus.tokens, 'token')}")
    with token_bar("teacher", corpus.tokens, say) as bar:

        def scored(sentences: Sequence[Sentence]) -> Iterator[Floats]:
            for emissions in kept_scores(teacher, sentences):
                yield _as_students(emissions, places)
                bar.update(len(emissions))

        transitions = _transitions(teacher.model.transitions, places, corpus.card.tagset)
        parts = list(scored(corpus.train))
        agreement = _agreement(name, _chain(parts, corpus.train, transitions), corpus)
        parts += scored(corpus.unlabelled)
    say(f"teacher: {agreement}")
    return replace(corpus, teaching=_chain(parts, corpus.train + corpus.unlabelled, transitions))


def _open(source: str, corpus: Corpus, config: Config) -> Teacher:
    folder = Path(source)
    if is_on_hub(source) or (folder / "config.json").exists():
        from tagger.models.hub_tagger import open_hub_tagger  # torch is slow to import

        return Teacher(*open_hub_tagger(source, corpus.train))
    tagger, name = Tagger.load(folder), name_of(source)
    card = tagger.card
    if card.evidence:
        raise TaggerError(
            f"{name}: this model reads other columns than the tokens, which a teacher cannot. "
            "Name one that was trained without them."
        )
    _check_held_out(folder, corpus, config)
    for sentence in corpus.train + corpus.unlabelled:
        limits.check_sentence(sentence.where(), len(sentence.tokens), len(card.tagset))
    return Teacher(
        card.tagset, tagger.model, str(checksum(folder / model_files.CARD)), card.context
    )


def _check_held_out(folder: Path, corpus: Corpus, config: Config) -> None:
    """A teacher passes on what it learned from the student's dev or test set."""
    records = model_files.CONFIG, model_files.PROVENANCE, model_files.HISTORY
    if not all((folder / record).exists() for record in records):
        return
    checksums = model_folder.read_json(folder / model_files.PROVENANCE)["sha256"]
    learned = {checksums.get(str(path), "") for path in saved_config(folder).data.train}
    name, data = name_of(str(folder)), config.data
    if learned.intersection(map(checksum, data.test)):
        raise TaggerError(
            f"{name}: this teacher was trained on data.test, so its student's score there would be "
            "too high. Name another teacher or another test set, or none."
        )
    if data.dev:
        is_learned = bool(learned.intersection(map(checksum, data.dev)))
    else:
        own_dev = model_folder.read_json(folder / model_files.HISTORY).get("dev_sha256")
        is_learned = own_dev != digest(corpus.dev) and bool(
            learned & set(map(checksum, data.train))
        )
    if is_learned:
        raise TaggerError(
            f"{name}: this teacher was trained on dev sentences, so its student's score there "
            "would be too high. Give both the same data.dev, or the same data.train and "
            "data.dev_seed."
        )


def _places(name: str, own: TagSet, students: TagSet, notify: Notify) -> list[list[int]]:
    """For each of the student's tags, the teacher's that count as it. Its namesake is first."""
    own.require_like(students, f"{name}: this teacher")
    numbers = {tag.casefold(): number for number, tag in enumerate(own.names)}
    numbers |= {tag: number for number, tag in enumerate(own.names)}
    found = [numbers.get(tag, numbers.get(tag.casefold())) for tag in students.names]
    places = [[number] for number in found if number is not None]
    if len(places) < len(found):
        lacking = _without(students.labels, own.labels) or ["O"]
        raise TaggerError(
            f"{name}: this teacher has no label {some(list(map(quote, lacking)))}, and would teach "
            f"that there is none. Its labels are {some(list(map(quote, own.labels)), 8)}. Rename "
            "those of data.train, or train a teacher on it."
        )
    if extra := _without(own.labels, students.labels):
        fate = 'counts as "O"' if students.has_outside else "is ruled out"
        notify(f"data.train never has {some(list(map(quote, extra)))}, so from {name} it {fate}")
        if students.has_outside:
            places[-1] += sorted(set(range(len(own))).difference(found))
    return places


def _without(labels: Sequence[str], others: Sequence[str]) -> list[str]:
    folded = {label.casefold() for label in others}
    return [label for label in labels if label.casefold() not in folded]


def _as_students(emissions: Floats, places: list[list[int]]) -> Floats:
    columns = emissions[:, [own[0] for own in places]]
    if extra := places[-1][1:]:  # the best alone, as several can stand for one tag of a hub model
        columns[:, -1] = np.logaddexp(columns[:, -1], emissions[:, extra].max(axis=1))
    return columns.clip(min=_LOWEST)


def _transitions(own: Transitions, places: list[list[int]], tagset: TagSet) -> Transitions:
    first = [numbers[0] for numbers in places]
    parts = (own.pairs[np.ix_(first, first)], own.start[first], own.end[first])
    finite = Transitions(*(scores.clip(min=_LOWEST) for scores in parts))
    return finite.within(Constraints(*tagset.allowed()))


def _chain(parts: list[Floats], sentences: Sequence[Sentence], transitions: Transitions) -> Chain:
    return Chain(np.concatenate(parts), offsets_of(len(s.tokens) for s in sentences), transitions)


def _agreement(name: str, chain: Chain, corpus: Corpus) -> str:
    """In words. A teacher for another language or task is refused."""
    tagset = corpus.card.tagset
    score = compared(chain, corpus.train, tagset).headline()
    found = f"{'F1' if tagset.scheme.has_spans else 'accuracy'} {100 * score:.2f} on data.train"
    if score < _LEAST_AGREEMENT:
        raise TaggerError(f"{name}: this teacher has {found}. Name one for this language and task.")
    return found
