"""Test scores of the defaults beside CRFsuite's, on each corpus and on a tenth of it."""

from statistics import mean

from scripts.bench import inputs
from scripts.bench.harness import peer, peer_score, run, table, train

# Each corpus's config, and how many seeds it gets.
SEEDS = {"conll2003": 3, "ewt": 3, "resume": 3} | dict.fromkeys(
    ["conll2000", "wnut17", "ncbi-disease", "uner-chinese", "skillspan"], 1
)
_UNTUNED = "train.outside_bias=0"  # CRFsuite gets no such tuning on dev
_PLAIN_LABELS = ("ewt",)


def measure() -> dict[str, str]:
    rows = []
    for corpus, seeds in SEEDS.items():
        scheme = None if corpus in _PLAIN_LABELS else "iobes"
        whole, test = (inputs.two_columns(corpus, part, scheme) for part in ("train", "test"))
        dev = inputs.two_columns(corpus, "dev", scheme)
        assert whole and test
        config = inputs.config_of(corpus)
        runs = [
            train(config, corpus, f"train.seed={seed}", _UNTUNED) for seed in range(1, seeds + 1)
        ]
        scores = [score["test"] for _, score in runs]
        each = f" ({', '.join(f'{score:.2f}' for score in scores)})" * (seeds > 1)
        tenth = inputs.sample(whole)
        files = [
            f"data.train={tenth}",
            f"data.dev={dev or ''}",
            f"data.test={test}",
            "data.tag_column=",
        ]
        _, small = train(config, "tenth", *files, _UNTUNED)
        theirs = []
        for path in (whole, tenth):
            run(*peer("CRFsuite"), "train", path, "CRFsuite", 0)
            theirs.append(f"{peer_score('CRFsuite', test):.2f}")
        seconds = f"{mean(cost.seconds for cost, _ in runs):.0f}"
        ours = f"**{mean(scores):.2f}**{each}"
        rows.append([corpus, ours, theirs[0], seconds, f"**{small['test']:.2f}**", theirs[1]])
        print(*rows[-1], sep="  ", flush=True)
    header = [
        "corpus",
        "tagger",
        "CRFsuite",
        "our training, s",
        "tagger, a tenth",
        "CRFsuite, a tenth",
    ]
    return {"accuracy": table(header, rows)}
