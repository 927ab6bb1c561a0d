"""Tag files as a stream: read blocks, tag them on all cores, and write them in order."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from os import PathLike, fspath
from typing import Any, NamedTuple

from tagger.decoding import Decoding
from tagger.errors import Notify, TaggerError, ignore, printable
from tagger.formats import WRITERS, Block, EditableBlock, Want, open_corpus
from tagger.formats.jsonl_output import JsonlWriter
from tagger.formats.output import for_terminal, open_output
from tagger.parallel import map_in_order
from tagger.predictor import Tagger
from tagger.reading import Format, ReadOptions, Target
from tagger.reports.highlight import highlighted
from tagger.schemes import UNKNOWN, UNKNOWN_MARK
from tagger.sentence import EXTRA_COLUMNS, Prediction, Sentence

_ANSWERS: dict[Format, Target] = {"text": "jsonl", "tokens": "conll"}


class Job(NamedTuple):
    block: Block
    source: Format
    target: Target
    opens_file: bool


@dataclass
class Pipeline:
    tagger: Tagger
    options: ReadOptions
    decoding: Decoding
    to: Target | None = None
    is_terminal: bool = False
    notify: Notify = ignore

    def run(self, paths: Sequence[str]) -> Iterator[str]:
        """The output, in pieces. Each comes as soon as its input has."""
        card, decoding = self.tagger.card, self.decoding
        self.tagger.decoder(decoding)  # refuses what the model cannot do, before any input
        extras = self._extras
        writers = {name: writer(card.landmark, extras) for name, writer in WRITERS.items()}
        is_coloured = self.is_terminal and self.to is None and not (extras or decoding.n_best)
        ending = "\n\n"
        for job, predictions in map_in_order(self._tag, self._jobs(paths), self.tagger.threads):
            if is_coloured and job.source == "text":
                yield "".join(highlighted(p, card.tagset.labels) for p in predictions)
                continue
            if job.source == job.target and isinstance(job.block, EditableBlock):
                text = job.block.with_predictions(predictions, extras)
            else:
                text = "".join(map(writers[job.target].write, job.block.sentences, predictions))
            # The last sentence of one file must not run into the first of the next.
            if job.opens_file and job.target in ("conll", "conllu") and ending.count("\n") < 2:
                text = "\n" + text
            ending = text[-4:].replace("\r", "")[-2:] or ending
            yield for_terminal(text) if self.is_terminal else text
        yield writers[self.to].close() if self.to else ""

    def least_certain(self, paths: Sequence[str], count: int) -> Iterator[str]:
        """The sentences whose best path is least likely, in that order, and each text once."""
        target, asked = self.to or "jsonl", self.decoding.n_best
        self._require_room(paths[0], target)
        ranking = replace(self, decoding=replace(self.decoding, n_best=asked or 1), to="jsonl")
        self.tagger.decoder(ranking.decoding)
        kept: dict[tuple[str, ...], tuple[float, Sentence, Prediction]] = {}
        jobs = (job._replace(block=_apart(job.block)) for job in ranking._jobs(paths))
        for job, predictions in map_in_order(ranking._tag, jobs, self.tagger.threads):
            for sentence, prediction in zip(job.block.sentences, predictions, strict=True):
                chance = (prediction.n_best or [])[0].probability
                kept.setdefault(tuple(sentence.tokens), (chance, sentence, prediction))
            if len(kept) > 2 * count:
                kept = dict(heapq.nsmallest(count, kept.items(), lambda item: item[1][0]))
        writer = WRITERS[target](self.tagger.card.landmark, self._extras)
        for chance, sentence, prediction in heapq.nsmallest(count, kept.values(), itemgetter(0)):
            prediction.n_best = prediction.n_best if asked else None
            if isinstance(writer, JsonlWriter):
                yield writer.write(
                    sentence, prediction, {"where": sentence.where(), "probability": chance}
                )
            else:
                yield writer.write(sentence, prediction)
        yield writer.close()

    @property
    def _extras(self) -> list[str]:
        return [n for n in EXTRA_COLUMNS if getattr(self.decoding, n.removeprefix("joint_"))]

    def _require_room(self, where: str, target: Target) -> None:
        if self.decoding.n_best and target != "jsonl":
            message = f"{target} cannot hold n-best lists. Add --to jsonl."
            raise TaggerError(f"{printable(where)}: {message}")

    def _jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        request = self.tagger.card.request(Want.GOLD_IF_ANY, self.options, self.notify)
        request = replace(request, is_streaming=True)
        first: Target | None = None
        for path in paths:
            reader = open_corpus(path, request)
            target = self.to or _ANSWERS.get(reader.format, reader.format)
            self._require_room(reader.source.name, target)
            reader.is_edited = target == reader.format and not self.decoding.kept_scheme
            has_tags = False
            for index, block in enumerate(reader):
                has_tags = has_tags or any(sentence.tags for sentence in block.sentences)
                if (first := first or target) != target:
                    raise TaggerError(
                        f"{reader.source.name}: its answer would be {target}, after {first} for "
                        "the files before it. Choose one format with --to, or tag them apart."
                    )
                yield Job(block, reader.format, target, opens_file=index == 0)
            if self.decoding.kept_scheme and not has_tags:
                self.notify(f"{reader.source.name}: found no tags to keep; --tag-column names them")

    def _tag(self, job: Job) -> tuple[Job, list[Prediction]]:
        sentences = job.block.sentences
        if self.decoding.kept_scheme:
            sentences = [replace(s, tags=s.tags and self._known(s.tags)) for s in sentences]
        return job, self.tagger.tag_sentences(sentences, self.decoding, threads=1)

    def _known(self, tags: list[str]) -> list[str]:
        card = self.tagger.card
        marks = {UNKNOWN_MARK, "_"}.difference(card.tagset.labels)
        marks.add(self.options.unknown_tag or card.unknown_tag or UNKNOWN)
        return [UNKNOWN if tag in marks else tag for tag in tags]


def tag_file(
    tagger: Tagger, source: str | PathLike[str], target: str | PathLike[str], **options: Any
) -> None:
    """What `tagger predict SOURCE -o TARGET` does. `options` are the fields of `Decoding`."""
    with open_output(fspath(target)) as write:
        for text in Pipeline(tagger, ReadOptions(), Decoding(**options)).run([fspath(source)]):
            write(text)


def _apart(block: Block) -> Block:
    """Each sentence of a line on its own."""
    return Block([part for whole in block.sentences for part in whole.parts()])
