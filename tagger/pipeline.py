"""Tag files as a stream: read blocks, tag them on all cores, and write them in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tagger.decoding import Decoding
from tagger.errors import Notify, TaggerError, ignore
from tagger.formats import WRITERS, Block, EditableBlock, Want, open_corpus
from tagger.formats.output import for_terminal
from tagger.parallel import map_in_order
from tagger.predictor import Tagger
from tagger.reading import Format, ReadOptions
from tagger.reports.highlight import highlighted
from tagger.sentence import EXTRA_COLUMNS, Prediction

_ANSWERS: dict[Format, Format] = {"text": "jsonl", "tokens": "conll"}


class Job(NamedTuple):
    block: Block
    source: Format
    target: Format
    opens_file: bool


@dataclass
class Pipeline:
    tagger: Tagger
    options: ReadOptions
    decoding: Decoding
    to: Format | None = None
    is_terminal: bool = False
    notify: Notify = ignore

    def run(self, paths: Sequence[str]) -> Iterator[str]:
        """The output, in pieces. Each comes as soon as its input has."""
        card, decoding = self.tagger.card, self.decoding
        self.tagger.decoder(decoding, False)  # refuses what the model cannot do, before any input
        extras = [n for n in EXTRA_COLUMNS if getattr(decoding, n.removeprefix("joint_"))]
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

    def _jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        request = self.tagger.card.request(Want.GOLD_IF_ANY, self.options, self.notify)
        request = replace(request, is_streaming=True)
        first: Format | None = None
        for path in paths:
            reader = open_corpus(path, request)
            target = self.to or _ANSWERS.get(reader.format, reader.format)
            if self.decoding.n_best and target != "jsonl":
                raise TaggerError(
                    f"{reader.source.name}: {target} cannot hold n-best lists. Add --to jsonl."
                )
            reader.is_edited = target == reader.format
            for index, block in enumerate(reader):
                if (first := first or target) != target:
                    raise TaggerError(
                        f"{reader.source.name}: its answer would be {target}, after {first} for "
                        "the files before it. Choose one format with --to, or tag them apart."
                    )
                yield Job(block, reader.format, target, opens_file=index == 0)

    def _tag(self, job: Job) -> tuple[Job, list[Prediction]]:
        return job, self.tagger.tag_sentences(job.block.sentences, self.decoding, threads=1)
