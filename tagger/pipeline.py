"""Tag files as a stream: read blocks, tag them on all cores, and write them in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Any, NamedTuple

from tagger.decoding import Decoding
from tagger.errors import Notify, TaggerError, ignore, printable
from tagger.formats import WRITERS, Block, EditableBlock, Want, open_corpus
from tagger.formats.output import for_terminal, open_output
from tagger.parallel import map_in_order
from tagger.predictor import Tagger
from tagger.reading import Format, ReadOptions, Target
from tagger.reports.highlight import highlighted
from tagger.schemes import UNKNOWN, UNKNOWN_MARK
from tagger.sentence import EXTRA_COLUMNS, Prediction

_BLANK = "_"  # beside "?", it marks a tag that is to be filled in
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
        extras = self.extras
        writers = {name: writer(card.landmark, extras) for name, writer in WRITERS.items()}
        is_coloured = self.is_terminal and self.to is None and not (extras or decoding.n_best)
        ending = "\n\n"
        for job, predictions in self.tagged(paths):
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

    def tagged(self, paths: Sequence[str]) -> Iterator[tuple[Job, list[Prediction]]]:
        self.tagger.decoder(self.decoding)  # refuses what the model cannot do, before any input
        return map_in_order(self._tag, self._jobs(paths), self.tagger.threads)

    @property
    def extras(self) -> list[str]:
        return [n for n in EXTRA_COLUMNS if getattr(self.decoding, n.removeprefix("joint_"))]

    def require_room(self, where: str, target: Target) -> None:
        if self.decoding.n_best and target != "jsonl":
            message = f"{target} cannot hold n-best lists. Add --to jsonl."
            raise TaggerError(f"{printable(where)}: {message}")

    def _jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        keeps_tags = bool(self.decoding.kept_scheme)
        want = Want.GOLD if keeps_tags else Want.GOLD_IF_ANY
        request = replace(
            self.tagger.card.request(want, self.options, self.notify), is_streaming=True
        )
        if keeps_tags and not request.options.unknown_tag:
            request = replace(request, options=replace(request.options, unknown_tag=_BLANK))
        first: Target | None = None
        for path in paths:
            reader = open_corpus(path, request)
            target = self.to or _ANSWERS.get(reader.format, reader.format)
            self.require_room(reader.source.name, target)
            reader.is_edited = target == reader.format and not keeps_tags
            for index, block in enumerate(reader):
                if (first := first or target) != target:
                    raise TaggerError(
                        f"{reader.source.name}: its answer would be {target}, after {first} for "
                        "the files before it. Choose one format with --to, or tag them apart."
                    )
                yield Job(block, reader.format, target, opens_file=index == 0)

    def _tag(self, job: Job) -> tuple[Job, list[Prediction]]:
        sentences = job.block.sentences
        if self.decoding.kept_scheme:
            sentences = [replace(s, tags=s.tags and self._known(s.tags)) for s in sentences]
        return job, self.tagger.tag_sentences(sentences, self.decoding, threads=1)

    def _known(self, tags: list[str]) -> list[str]:
        card = self.tagger.card
        marks = {UNKNOWN_MARK, _BLANK}.difference(card.tagset.labels)
        marks.add(self.options.unknown_tag or card.unknown_tag or UNKNOWN)
        return [UNKNOWN if tag in marks else tag for tag in tags]


def tag_file(
    tagger: Tagger,
    source: str | PathLike[str],
    target: str | PathLike[str],
    to: Target | None = None,
    **options: Any,
) -> None:
    """What `tagger predict SOURCE -o TARGET` does. `options` are the fields of `Decoding`."""
    if not isinstance(tagger, Tagger):
        raise TypeError("tag_file takes a Tagger first, as Tagger.load(folder) gives one")
    with open_output(fspath(target)) as write:
        for text in Pipeline(tagger, ReadOptions(), Decoding(**options), to).run([fspath(source)]):
            write(text)
