"""What one line, `vectors: hf:...`, gains over the default."""

from scripts.bench import inputs
from scripts.bench.harness import table, train

# As `tagger init` proposes them.
_SOURCES = dict.fromkeys(["conll2000", "ncbi-disease", "skillspan"], "bert-base-uncased")
_SOURCES["uner-chinese"] = "bert-base-chinese"


def measure() -> dict[str, str]:
    rows = []
    for corpus, name in _SOURCES.items():
        plain, lined = (
            train(inputs.config_of(corpus), "line", *line)[1]["test"]
            for line in ((), (f"model.vectors=hf:google-bert/{name}",))
        )
        rows.append([corpus, f"`{name}`", f"{lined:.2f}", f"**{lined - plain:+.2f}**"])
        print(*rows[-1], sep="  ", flush=True)
    return {"one_line": table(["corpus", "hub model", "test", "gain over the default"], rows)}
