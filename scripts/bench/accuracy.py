"""Test scores of the defaults beside CRFsuite's, on each corpus and on a tenth of it."""

from scripts.bench import inputs
from scripts.bench.harness import SeededRuns, peer, peer_score, run, table, train

# Each corpus's config, and how many seeds it gets.
SEEDS = {"conll2003": 3, "ewt": 3, "resume": 3} | dict.fromkeys(
    ["conll2000", "wnut17", "ncbi-disease", "uner-chinese", "skillspan"], 1
)
_PLAIN_LABELS = ("ewt",)


def measure() -> dict[str, str]:
    rows = []
    for corpus, seeds in SEEDS.items():
        scheme = None if corpus in _PLAIN_LABELS else "iobes"
        whole, test = (inputs.two_columns(corpus, part, scheme) for part in ("train", "test"))
        dev = inputs.two_columns(corpus, "dev", scheme)
        assert whole and test
        config = inputs.config_of(corpus)
        ours = SeededRuns.of(config, corpus, seeds)
        tenth = inputs.sample(whole)
        files = [
            f"data.train={tenth}",
            f"data.dev={dev or ''}",
            f"data.test={test}",
            "data.tag_column=",
        ]
        _, small = train(config, "tenth", *files)
        theirs = []
        for path in (whole, tenth):
            run(*peer("CRFsuite"), "train", path, "CRFsuite", 0)
            theirs.append(f"{peer_score('CRFsuite', test):.2f}")
        of_tenth = f"**{small['test']:.2f}**"
        rows.append([corpus, ours.test, theirs[0], ours.seconds, of_tenth, theirs[1]])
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
