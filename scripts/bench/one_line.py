"""What one line, `vectors: hf:...`, gains on the corpora that have no config with vectors."""

from scripts.bench import inputs
from scripts.bench.harness import table, train

# As `tagger init` proposes them.
_SOURCES = dict.fromkeys(["conll2000", "ncbi-disease", "skillspan"], "bert-base-uncased")
_SOURCES["uner-chinese"] = "bert-base-chinese"


def measure() -> dict[str, str]:
    rows = []
    for corpus, name in _SOURCES.items():
        settings = ((), (f"model.vectors=hf:google-bert/{name}",))
        plain, helped = (train(inputs.config_of(corpus), "line", *s)[1]["test"] for s in settings)
        rows.append([corpus, f"`{name}`", f"{helped:.2f}", f"**{helped - plain:+.2f}**"])
        print(*rows[-1], sep="  ", flush=True)
    return {"one_line": table(["corpus", "hub model", "test", "gain over the default"], rows)}
