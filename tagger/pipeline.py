"""Tag files as a stream: read blocks, tag them on all cores, and write them in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from typing import Any, NamedTuple

from tagger.alignment import on_pieces
from tagger.conversion import LossNotes, in_dialect, lost_in, target_of
from tagger.decoding import Decoding
from tagger.errors import Notify, TaggerError, ignore, printable
from tagger.files.output import Output, for_terminal
from tagger.formats import WRITERS, Block, EditableBlock, Want, Writer, Written, open_corpus
from tagger.formats.joining import Table
from tagger.parallel import map_in_order
from tagger.predictor import Tagger
from tagger.reading import UNTAGGED, Format, ReadOptions, Target
from tagger.reports.highlight import highlighted
from tagger.schemes import UNKNOWN, UNKNOWN_MARK
from tagger.sentence import EXTRA_COLUMNS, Prediction, Sentence

_BLANK = "_"  # beside "?", it marks a tag that is to be filled in
_ANSWERS: dict[Format, Target] = {"text": "jsonl", "tokens": "conll"}


class Job(NamedTuple):
    block: Block
    file: int  # its number among the paths
    source: Format
    target: Target


@dataclass
class Pipeline:
    tagger: Tagger
    options: ReadOptions
    decoding: Decoding
    to: Target | None = None
    output: Output = field(default_factory=Output)
    notify: Notify = ignore

    def run(self, paths: Sequence[str]) -> Iterator[str]:
        """The output, in pieces. Each comes as soon as its input has."""
        card, is_terminal = self.tagger.card, self.output.is_terminal
        is_coloured = is_terminal and self.to is None and not (self.extras or self.decoding.n_best)
        writer, table, notes = None, None, LossNotes(self.notify)
        for job, predictions in self.tagged(paths):
            if is_coloured and job.source == "text":
                yield "".join(highlighted(p, card.tagset.labels) for p in predictions)
                continue
            writer = writer or WRITERS[job.target](card.landmark, self.extras)
            table = table or Table(job.target, len(self.extras) + 1)
            if isinstance(job.block, EditableBlock) and table.has_heading_of_another(job.file):
                job.block.has_heading = False
            seam = table.seam(job.file, job.block, is_edited=job.source == job.target)
            text, dropped = self._written(job, predictions, writer)
            self.output.drop(paths[job.file], dropped)
            notes.add(job.block, job.source, job.target)
            table.note_written(text := in_dialect(seam + text, job.block, self.to, self.output))
            yield for_terminal(text) if is_terminal else text
        target = target_of(self.to, self.output) or "jsonl"
        yield (writer or WRITERS[target](card.landmark)).close()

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

    def _written(self, job: Job, predictions: list[Prediction], writer: Writer) -> Written:
        block = job.block
        if job.source == job.target and isinstance(block, EditableBlock):
            return block.with_predictions(predictions, self.extras)
        text = "".join(map(writer.write, block.sentences, predictions))
        keeps_lines = job.source in UNTAGGED and job.target == "jsonl"
        return Written(text, None if keeps_lines else lost_in(job.target, block))

    def _jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        keeps_tags = bool(self.decoding.kept_scheme)
        want = Want.GOLD if keeps_tags else Want.TOKENS
        request = self.tagger.card.request(want, self.options, self.notify)
        request = replace(request, is_streaming=True, keeps_rejected=True)
        if keeps_tags and not request.options.unknown_tag:
            request = replace(request, options=replace(request.options, unknown_tag=_BLANK))
        first: Target | None = None
        for file, path in enumerate(paths):
            reader = open_corpus(path, request)
            source = reader.layout.format
            target = target_of(self.to, self.output, reader) or _ANSWERS.get(source, source)
            if target in UNTAGGED:
                raise TaggerError(
                    f"{printable(self.output.path)}: {target} holds no tags. Name a .conll or a "
                    ".jsonl file, or choose a format with --to."
                )
            self.require_room(reader.source.name, target)
            reader.is_edited = target == source and not keeps_tags
            for block in reader:
                if (first := first or target) != target:
                    raise TaggerError(
                        f"{reader.source.name}: its answer would be {target}, after {first} for "
                        "the files before it. Choose one format with --to, or tag them apart."
                    )
                yield Job(block, file, source, target)

    def _tag(self, job: Job) -> tuple[Job, list[Prediction]]:
        given = job.block.sentences
        if self.decoding.kept_scheme:
            known = [
                replace(s, tags=self._known(s.tags or [UNKNOWN] * len(s.tokens))) for s in given
            ]
            return job, self.tagger.tag_sentences(known, self.decoding, threads=1)
        inputs = list(map(Sentence.for_model, given)) if job.source == "jsonl" else given
        predictions = self.tagger.tag_sentences(inputs, self.decoding, threads=1)
        if job.target in ("jsonl", "html"):
            job.block.sentences = inputs
        elif job.source == "jsonl":  # columns can show gold only on tokens that end where it does
            predictions = [on_pieces(p, s.tokens) for p, s in zip(predictions, given, strict=True)]
        return job, predictions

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
    paths = [fspath(source)]
    output = Output.of(fspath(target), paths, "the target")
    with output.open() as write:
        for text in Pipeline(tagger, ReadOptions(), Decoding(**options), to, output).run(paths):
            write(text)
