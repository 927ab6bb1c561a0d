"""Draw accuracy against speed: `plot POINTS.json OUT.png`."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure


def main() -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, (rate, f1) in json.loads(Path(sys.argv[1]).read_text()).items():
        axes.scatter(rate, f1, s=60, color="#c2410c" if name.startswith("tagger") else "#475569")
        axes.annotate(name, (rate, f1), (0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="tokens tagged a second", ylabel="CoNLL-2003 test F1")
    axes.margins(0.2)
    axes.grid(alpha=0.3)
    figure.savefig(sys.argv[2], dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    main()
