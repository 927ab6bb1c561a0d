"""The feature CRF's loss over a whole corpus, and which weights it has."""

from functools import partial

import numpy as np

from tagger.arrays import Floats, Ints, offsets_of
from tagger.chain import Chain, Constraints, Transitions
from tagger.config import Config, ModelConfig
from tagger.decoding.restriction import Restriction
from tagger.errors import TaggerError, quote, some
from tagger.features.feature_set import EDGE_NAME, Feature, FeatureSet
from tagger.features.spelling import clean, could_be
from tagger.models.linear import LinearModel, Support, add_to_weights, tag_scores
from tagger.parallel import available_cores, map_in_order
from tagger.tagset import TagSet
from tagger.templates import COLUMN, parse_feature, parse_templates
from tagger.training.corpus import Corpus
from tagger.training.fitting import stretches

_SHARDS = 4  # fixed, so that sums are the same on any number of cores
_COMMON = 20  # a feature seen so often may also speak against the tags that it never had


class LinearProblem:
    """The penalised loss, as a function of one vector: the weights, then the transitions.

    The vector is what is added to `start`, so the penalties hold a fine-tuned model near its base.
    """

    def __init__(self, config: Config, corpus: Corpus) -> None:
        model, tagset = config.model, corpus.card.tagset
        self._tagset, self._restriction = tagset, Restriction(tagset)
        self._allowed, self._is_chain = Constraints(*tagset.allowed()), model.head == "crf"
        templates = parse_templates(model.features, corpus.is_characters)
        given = list(map(_given_feature, model.weights or ()))
        # The config's check cannot know which kind of `default` the corpus gets.
        templates = list(dict.fromkeys(templates + [template for template, _ in given]))
        base = corpus.base and LinearModel.from_parts(corpus.base.card.tagset, corpus.base.parts)
        inherited = list(map(base.features.feature, range(len(base.features)))) if base else []
        self.features = FeatureSet.fit(templates, corpus.train, model.min_count, given + inherited)
        cells = np.zeros(0, np.int64)  # feature * tags + tag, for each of the base's weights
        if base and corpus.base:
            tags = tagset.numbers_of(corpus.base.card.tagset)
            owners = self.features.numbers(inherited)[base.support.owners()]
            cells = owners * len(tagset) + tags[base.support.tags]
        self._stretches = [
            (*self.features.at(run), self._restriction.encode(run))
            for run in stretches(corpus.train, len(tagset))
        ]
        self._support, uses = self._observed_support(len(given), cells)
        frozen = _given_weights(model, tagset).ravel()
        self.start = np.zeros(len(uses))
        if base:
            places = (self._support.owners() * len(tagset) + self._support.tags).searchsorted(cells)
            self.start[places] = base.weights
            for ours, theirs in zip(self._transitions(self.start), base.transitions, strict=True):
                ours[np.ix_(*[tags] * ours.ndim)] = np.where(np.isfinite(theirs), theirs, 0)
        self.start[: len(frozen)] = frozen
        is_free = (np.arange(len(uses)) >= len(frozen)).astype(np.float64)
        pairs, start, end = self._transitions(is_free)
        pairs *= self._allowed.pairs & self._is_chain
        start *= self._allowed.start & self._is_chain
        end *= self._allowed.end & (self._is_chain and model.end_scores)
        self.l1, self._l2 = config.train.l1 * is_free, config.train.l2 * is_free
        self.scale = is_free / np.sqrt(uses + 1)

    def objective(self, point: Floats) -> tuple[float, Floats]:
        """The loss and the L2 penalty, and their gradient."""
        gradient = 2 * self._l2 * point
        value = float(gradient @ point) / 2
        threads = min(available_cores(), _SHARDS, len(self._stretches))
        for loss, part in map_in_order(
            partial(self._shard, self.start + point), range(_SHARDS), threads
        ):
            value += loss
            gradient += part
        return value, gradient

    def model(self, point: Floats, prunes: bool = False) -> LinearModel:
        """`prunes`: leave out the weights that are 0, and the features that have no others."""
        features, support, point = self.features, self._support, self.start + point
        weights = point[: len(support.tags)]
        if prunes:
            is_kept = weights != 0
            sizes = np.bincount(support.owners()[is_kept], minlength=len(features))
            features = FeatureSet(features.templates, features.values, features.known[sizes > 0])
            support = Support(offsets_of(sizes[sizes > 0].tolist()), support.tags[is_kept])
            weights = weights[is_kept]
        return LinearModel(self._tagset, features, support, weights, self._transitions(point))

    def _shard(self, point: Floats, shard: int) -> tuple[float, Floats]:
        loss, gradient = 0.0, np.zeros(len(point))
        transitions = self._transitions(point).within(self._allowed)
        for features, offsets, codes in self._stretches[shard::_SHARDS]:
            scores = tag_scores(features, *self._support, point, len(self._tagset))
            if self._is_chain:
                losses, counts = self._restriction.loss(Chain(scores, offsets, transitions), codes)
                for total, part in zip(self._transitions(gradient), counts[1:], strict=True):
                    total += part
            else:
                losses, counts = self._restriction.token_loss(Chain.of_lone_tokens(scores), codes)
            add_to_weights(features, *self._support, counts.emissions, gradient)
            loss += losses.sum()
        return loss, gradient

    def _transitions(self, vector: np.ndarray) -> Transitions:
        """Views of the vector's end."""
        size = len(self._tagset)
        rows = vector[len(vector) - (size + 2) * size :].reshape(size + 2, size)
        return Transitions(rows[:size], rows[size], rows[size + 1])

    def _observed_support(self, given: int, inherited: Ints) -> tuple[Support, Floats]:
        """Each feature's tags in training; and how often each place of the vector is in play."""
        size, count = len(self._tagset), len(self.features)
        features = np.concatenate([features for features, _, _ in self._stretches], axis=1)
        rows, tags = self._restriction.candidates(
            np.concatenate([codes for _, _, codes in self._stretches])
        )
        uses = np.bincount(features[features >= 0], minlength=count)
        full = np.union1d(np.arange(given), (uses >= max(_COMMON, size)).nonzero()[0])
        cells = [(full[:, None] * size + np.arange(size)).ravel(), inherited]
        for of_template in features:
            found = of_template[rows].astype(np.int64)
            cells.append(_distinct((found * size + tags)[found >= 0]))
        owners, own_tags = np.divmod(_distinct(np.concatenate(cells)), size)
        starts = np.searchsorted(owners, np.arange(count + 1))
        support = Support(starts, own_tags.astype(np.int32))
        seen = np.zeros(len(owners) + (size + 2) * size)
        for features, offsets, codes in self._stretches:
            rows, tags = self._restriction.candidates(codes)
            marks = np.zeros((len(codes), size))
            marks[rows, tags] = 1
            add_to_weights(features, *support, marks, seen)
            pairs, start, end = self._transitions(seen)
            pairs += marks[:-1].T @ marks[1:]
            start += marks[offsets[:-1]].sum(axis=0)
            end += marks[offsets[1:] - 1].sum(axis=0)
        return support, seen


def _distinct(numbers: Ints) -> Ints:
    """Several times faster than np.unique, which hashes."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]


def _given_feature(name: str) -> Feature:
    template, values = parse_feature(name)
    for place, (view, _) in enumerate(template):
        if values[place] != EDGE_NAME and not view.startswith(COLUMN):
            values[place] = clean(values[place])
            if not could_be(view, values[place]):
                raise TaggerError(
                    f"model.weights: no token has {quote(name)}, as {view} is never "
                    f"{quote(values[place])}. `tagger inspect` shows how features are written."
                )
    return template, [None if value == EDGE_NAME else value for value in values]


def _given_weights(model: ModelConfig, tagset: TagSet) -> Floats:
    """(given features, K). A tag that a feature does not name has the weight 0."""
    names, given = tagset.names, model.weights or {}
    for feature, weights in given.items():
        for tag in weights.keys() - set(names):
            raise TaggerError(
                f"model.weights: {quote(feature)} names the tag {quote(tag)}, but the model's tags "
                f"are {some(list(map(quote, names)), 6)}. Spans are IOBES inside a model."
            )
    return np.array([[weights.get(name, 0.0) for name in names] for weights in given.values()])
