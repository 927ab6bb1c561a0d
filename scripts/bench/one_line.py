"""What one line, `vectors: hf:...`, gains over the models that the part `accuracy` leaves."""

from scripts.bench import inputs
from scripts.bench.harness import WORK, scores_of, table, train

# As `tagger init` proposes them.
_SOURCES = dict.fromkeys(["conll2000", "ncbi-disease", "skillspan"], "bert-base-uncased")
_SOURCES["uner-chinese"] = "bert-base-chinese"


def measure() -> dict[str, str]:
    if not all((WORK / corpus / "metrics.json").exists() for corpus in _SOURCES):
        raise SystemExit("error: there is nothing to compare with. Run the part `accuracy` first.")
    rows = []
    for corpus, name in _SOURCES.items():
        _, scores = train(inputs.config_of(corpus), "line", f"model.vectors=hf:google-bert/{name}")
        gain = scores["test"] - scores_of(corpus)["test"]
        rows.append([corpus, f"`{name}`", f"{scores['test']:.2f}", f"**{gain:+.2f}**"])
        print(*rows[-1], sep="  ", flush=True)
    return {"one_line": table(["corpus", "hub model", "test", "gain over the default"], rows)}
