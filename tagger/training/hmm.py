"""Train an HMM: from tags, from text, from both, or from given parameters."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from tagger.arrays import Bools, Floats
from tagger.chain import Constraints, Counts
from tagger.config import Config
from tagger.decoding.restriction import Restriction
from tagger.errors import counted
from tagger.features.spelling import clean
from tagger.models.hmm import HmmModel, Symbols
from tagger.training.baum_welch import Step, Text, baum_welch
from tagger.training.corpus import Corpus
from tagger.training.fitting import DevScore, Fitted, Job, progress
from tagger.training.hmm_counts import Parameters, Structure
from tagger.training.schedule import EarlyStopping

_ITERATIONS = 100
_PATIENCE = 5
_REPORTS = 10  # iterations between two lines of progress
_FILLING_IN = 8  # iterations that guess the transitions at unknown tags
_TEXT_SHARE = 0.3  # untagged text may weigh so much against the tagged, and no more


def fit_hmm(config: Config, corpus: Corpus, job: Job) -> Fitted:
    trainer = _Trainer(config, corpus, job)
    if config.model.emissions:
        model = trainer.from_parameters()
    else:
        model = trainer.from_tags() if corpus.train else trainer.from_text()
    return Fitted(model, model.parts, trainer.history, {"epochs": trainer.most})


class _Trainer:
    def __init__(self, config: Config, corpus: Corpus, job: Job) -> None:
        self._config, self._corpus, self._job = config, corpus, job
        self._tagset = corpus.card.tagset
        self.most = config.train.epochs or _ITERATIONS
        self.history: dict[str, Any] = {"best_epoch": 0, "epochs": []}

    def from_parameters(self) -> HmmModel:
        model, states = self._config.model, self._tagset.labels
        emitted = [_by_clean_word((model.emissions or {})[state]) for state in states]
        words = list(dict.fromkeys(chain.from_iterable(emitted)))
        counts = Counts(
            np.array([_row(chances, words) for chances in emitted]).T,
            np.array([_row((model.transitions or {}).get(state), states) for state in states]),
            _row(model.start, states),
            _row(model.end, states),
        )
        allowed = Constraints(*(given > 0 for given in counts[1:]))
        structure = Structure(counts.emissions > 0, allowed, has_end=bool(counts.end.any()))
        symbols, parameters = _closed(words), structure.parameters(counts)
        if self._corpus.unlabelled:
            text = Text(self._corpus.unlabelled, symbols, self._tagset)
            steps = baum_welch(text, parameters, structure, text.no_counts())
            parameters = self._iterate(steps).parameters
        return HmmModel(self._tagset, symbols, *parameters)

    def from_tags(self) -> HmmModel:
        corpus, (words, structure) = self._corpus, self._structure(has_end=True)
        tagged = Text(corpus.train, _closed(words), self._tagset)
        parameters = structure.parameters(Counts(*(n + 1 for n in tagged.no_counts())))
        for _ in range(1 if tagged.is_tagged else _FILLING_IN):
            _, counts = tagged.expect(parameters)
            symbols, prior = structure.smoothed(words, counts, self._config.model.smoothing)
            parameters = structure.parameters(prior)
        if corpus.unlabelled:
            weight = min(1, _TEXT_SHARE * corpus.words.total() / corpus.untagged_words.total())
            text = Text(corpus.unlabelled, symbols, self._tagset)
            steps = baum_welch(text, parameters, structure, prior, weight)
            judged = self._iterate(steps, lambda p: HmmModel(self._tagset, symbols, *p))
            parameters = judged.parameters
            if not self.history["best_epoch"]:
                self._job.say("the untagged text did not help on dev, so the first model is kept")
        return HmmModel(self._tagset, symbols, *parameters)

    def from_text(self) -> HmmModel:
        train = self._config.train
        # Without an end, nothing would keep a sentence from stopping within a span.
        words, structure = self._structure(has_end=self._tagset.scheme.has_spans)
        text = Text(self._corpus.unlabelled, _closed(words), self._tagset)
        frequencies = _row(_by_clean_word(self._corpus.untagged_words), words)
        runs: list[float] = []
        for restart in range(train.restarts):
            if train.restarts > 1:
                self._job.say(progress("start", restart + 1, train.restarts))
            random = np.random.default_rng([train.seed, restart])
            # States must differ to begin with, unless a dictionary tells them apart.
            spread = 0 if self._corpus.dictionary and not restart else 1
            noise = Counts(*(random.lognormal(0, spread, n.shape) for n in text.no_counts()))
            shares = structure.emissions / structure.emissions.sum(axis=1, keepdims=True)
            counts = noise._replace(emissions=noise.emissions * shares * frequencies[:, None])
            steps = baum_welch(text, structure.parameters(counts), structure, text.no_counts())
            last = self._iterate(steps)
            if last.log_likelihood > max(runs, default=-np.inf):
                best, history = last, self.history
            runs.append(last.log_likelihood)
            if self._job.interruption:
                break
        self.history = history | {"restarts": runs}
        symbols, counts = structure.smoothed(words, best.expected, self._config.model.smoothing)
        return HmmModel(self._tagset, symbols, *structure.parameters(counts))

    def _iterate(
        self, steps: Iterator[Step], judged: Callable[[Parameters], HmmModel] | None = None
    ) -> Step:
        """The last step; or, given how to make a model of one, the best on dev."""
        train, tokens = self._config.train, self._corpus.untagged_words.total()
        stopping = EarlyStopping(train.patience or _PATIENCE)
        epochs: list[dict[str, float]] = []
        started, before = time.perf_counter(), -np.inf
        kept: list[Step] = []
        with self._job.until_interrupted(lambda: kept):
            for number, step in enumerate(islice(steps, self.most + 1)):
                seconds, value = time.perf_counter() - started, step.log_likelihood
                epochs.append({"epoch": number, "log_likelihood": value, "seconds": seconds})
                line = f"{progress('iteration', number, self.most)}  log-likelihood {value:,.2f}"
                is_better = True
                if judged:
                    score = DevScore.of(judged(step.parameters), self._corpus)
                    epochs[-1][score.measure] = score.value
                    is_better = not number or score.value > stopping.best  # of equals, the first
                    stopping.is_best(score.value)
                if is_better:
                    kept[:], self.history = [step], {"best_epoch": number, "epochs": epochs}
                if judged or number % _REPORTS == 0:
                    self._job.say(f"{line}  {score}{' *' * is_better}" if judged else line)
                # From a random start, the first steps can be as small as the last.
                has_converged = number > _REPORTS and value - before < train.tolerance * tokens
                if has_converged or stopping.should_stop:
                    reason = "converged" if has_converged else "no better on dev"
                    self._job.say(f"{reason} after {counted(number, 'iteration')}")
                    break
                started, before = time.perf_counter(), value
        return kept[0]

    def _structure(self, has_end: bool) -> tuple[list[str], Structure]:
        corpus = self._corpus
        spelt = chain(corpus.words, corpus.untagged_words, corpus.dictionary)
        words = list(dict.fromkeys(map(clean, spelt)))
        allowed = Constraints(*self._tagset.allowed())
        return words, Structure(self._allowed_tags(words), allowed, has_end)

    def _allowed_tags(self, words: Sequence[str]) -> Bools:
        """(words, K) by the dictionary. The tags that a word has in training are allowed too."""
        corpus, size = self._corpus, len(self._tagset)
        allowed = np.ones((len(words), size), bool)
        if not corpus.dictionary:
            return allowed
        rows = {word: row for row, word in enumerate(words)}
        allowed[[rows[clean(word)] for word in corpus.dictionary]] = False
        restriction = Restriction(self._tagset)
        states = restriction.states
        for word, names in corpus.dictionary.items():
            allowed[rows[clean(word)], states.tags[[name in names for name in states.names]]] = True
        places, tags = restriction.candidates(restriction.encode(corpus.train))
        allowed[_closed(words).rows(corpus.train)[places], tags] = True
        return allowed


def _closed(words: Sequence[str]) -> Symbols:
    """These words and no others."""
    return Symbols(words, (), np.full(len(words), -1))


def _by_clean_word(numbers: Mapping[str, float]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for word, number in numbers.items():
        sums[clean(word)] += number
    return sums


def _row(numbers: Mapping[str, float] | None, names: Sequence[str]) -> Floats:
    return np.array([(numbers or {}).get(name, 0) for name in names], np.float64)
