"""Train the feature CRF, or logistic regression, on the whole corpus at each step."""

import math
import time
from itertools import islice

import numpy as np

from tagger.arrays import Floats
from tagger.config import Config
from tagger.errors import TaggerError, counted
from tagger.training.corpus import Corpus
from tagger.training.fitting import DevScore, Fitted, Job, progress
from tagger.training.lbfgs import minimise
from tagger.training.linear_problem import LinearProblem

_ITERATIONS = 60
_SPAN = 10  # the iterations between reports, and over which the tolerance is measured


def fit_linear(config: Config, corpus: Corpus, job: Job) -> Fitted:
    problem = LinearProblem(config, corpus)
    most = config.train.epochs or _ITERATIONS
    job.say(f"{counted(len(problem.features), 'feature')}, {counted(len(problem.start), 'weight')}")
    point: Floats = np.zeros(len(problem.start))
    started = time.perf_counter()
    epochs: list[dict[str, float]] = []
    steps = minimise(problem.objective, point, problem.l1, problem.scale)
    with job.until_interrupted(lambda: epochs):
        for number, (value, point) in enumerate(islice(steps, most), 1):
            loss = value / corpus.words.total()
            epochs.append({"epoch": number, "loss": loss, "seconds": time.perf_counter() - started})
            if number % _SPAN == 0:
                score = DevScore.of(problem.model(point), corpus)
                epochs[-1][score.measure] = score.value
                job.say(f"{progress('iteration', number, most)}  loss {loss:.4f}  {score}")
            gain = (epochs[-1 - _SPAN]["loss"] - loss) / _SPAN if number > _SPAN else math.inf
            if gain <= config.train.tolerance * loss:
                job.say(f"converged after {counted(number, 'iteration')}")
                break
            started = time.perf_counter()
    model = problem.model(point, prunes=True)
    if not model.describe(0)["features"]:
        raise TaggerError(
            "no feature has a weight, so the model would ignore the words. Lower train.l1 or "
            "model.min_count, or add model.features."
        )
    return Fitted(
        model, model.parts, {"best_epoch": len(epochs), "epochs": epochs}, {"epochs": most}
    )
