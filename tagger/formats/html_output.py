"""Write a page with the entities highlighted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from tagger import pages
from tagger.formats.base import Writer
from tagger.formats.request import Landmark
from tagger.scheme_detection import detect_scheme
from tagger.schemes import UNKNOWN_MARK, Scheme, is_typed
from tagger.sentence import Prediction, Sentence


class HtmlWriter(Writer):
    def __init__(self, landmark: Landmark, extras: Sequence[str] = ()) -> None:
        super().__init__(landmark, extras)
        self._colours = pages.colours(landmark.labels)
        self._count = 0

    def write(self, sentence: Sentence, prediction: Prediction | None = None) -> str:
        shown = prediction or self._gold(sentence)
        opening = "" if self._count % pages.SECTION else "</section>\n<section>\n"
        opening = opening if self._count else self._opening()
        self._count += 1
        pieces, colours = self._pieces(shown), self._colours
        if shown.confidence is not None:
            pieces, colours = self._with_confidence(pieces, shown)
        return f"{opening}<p>{self._parts.marked(pieces, colours)}</p>\n"

    def close(self) -> str:
        return self._opening() * (not self._count) + "</section>\n</body>\n</html>\n"

    @cached_property
    def _parts(self) -> Any:
        return pages.parts()

    def _opening(self) -> str:
        return f"{self._parts.head('Tagged text')}<section>\n"

    def _gold(self, sentence: Sentence) -> Prediction:
        if not sentence.tags:
            return Prediction(
                sentence.tokens, ["O"] * len(sentence.tokens), Scheme("io"), sentence.text
            )
        tags, scheme = sentence.tags, Scheme("none")
        if self.landmark.has_spans:  # all schemes with prefixes are read alike
            tags = ["O" if tag == UNKNOWN_MARK else tag for tag in tags]
            has_prefixes = any(map(is_typed, tags)) or self.landmark.labels == ("",)
            scheme = detect_scheme([replace(sentence, tags=tags)], "iob2" if has_prefixes else "io")
        return Prediction(sentence.tokens, tags, scheme, sentence.text)

    def _pieces(self, shown: Prediction) -> list[pages.Piece]:
        if not shown.scheme.has_spans:
            spans = ((tag, index, index + 1) for index, tag in enumerate(shown.tags))
            return pages.pieces(shown.tokens, spans, shown.joiner)
        if shown.text is None:
            return pages.pieces(shown.tokens, shown.scheme.spans(shown.tags), shown.joiner)
        in_text = ((e.label, e.start_char or 0, e.end_char or 0) for e in shown.entities)
        return pages.pieces(shown.text, in_text, "")

    def _with_confidence(
        self, pieces: list[pages.Piece], shown: Prediction
    ) -> tuple[list[pages.Piece], dict[str, int]]:
        of_entities = [entity.confidence for entity in shown.entities]
        chances = of_entities if shown.scheme.has_spans else shown.confidence
        colours = {}
        for place, chance in zip(range(1, len(pieces), 2), chances or (), strict=True):
            text, label = pieces[place]
            colours[name := f"{label} {chance:.0%}"] = self._colours.get(label or "", 0)
            pieces[place] = text, name
        return pieces, colours
