"""Every type of model on three corpora: score, training time and tagging speed."""

from scripts.bench import inputs
from scripts.bench.harness import TAGGER, table, train, typical

MODELS = {
    "HMM": ["model.type=hmm"],
    "logistic regression": ["model.type=linear", "model.head=softmax"],
    "feature CRF": ["model.type=linear"],
    "embedding + CRF": ["model.encoder=none"],
    "BiLSTM + softmax": ["model.head=softmax"],
    "BiLSTM-CRF": [],
}
CORPORA = {"conll2003": "CoNLL-2003", "ewt": "EWT", "resume": "Resume"}


def measure() -> dict[str, str]:
    large = inputs.large()
    tokens = inputs.count_tokens(large)
    rows = []
    for name, settings in MODELS.items():
        train(inputs.config_of("demo"), "compared", "train.epochs=1", *settings)  # compiles
        row = [name]
        for corpus in CORPORA:
            cost, scores = train(inputs.config_of(corpus), "compared", *settings)
            row.append(f"**{scores['test']:.2f}**, {cost.seconds:.0f} s")
            if corpus == "conll2003":
                seconds = typical(TAGGER, "predict", "--model", "compared", large).seconds
        rows.append([*row, f"{round(tokens / seconds, -3):,.0f}"])
        print(*rows[-1], sep="  ", flush=True)
    return {"models": table(["model", *CORPORA.values(), "tagging, tokens/s"], rows)}
