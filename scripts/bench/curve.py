"""Test scores on CoNLL-2003 by the number of training sentences."""

from scripts.bench import inputs
from scripts.bench.harness import table, train
from scripts.bench.speed import CORPUS

_SIZES = (200, 1000, 5000)
_MODELS = {
    "linear": (CORPUS, "model.type=linear"),
    "default": (CORPUS,),
    "with vectors": (f"{CORPUS}-vectors",),
}


def measure() -> dict[str, str]:
    whole = inputs.two_columns(CORPUS, "train")
    assert whole
    rows = []
    for size in _SIZES:
        rows.append([f"{size:,}"])
        data = f"data.train={inputs.sample(whole, size)}"
        for config, *settings in _MODELS.values():
            cost, scores = train(inputs.config_of(config), "curve", data, *settings)
            rows[-1].append(f"**{scores['test']:.1f}**, {cost.seconds:.0f} s")
        print(*rows[-1], sep="  ", flush=True)
    return {"curve": table(["sentences", *_MODELS], rows)}
