"""Measure, and write the tables into the manual. Run nothing else meanwhile."""

import argparse
import compileall
import re

from scripts.bench import (
    accuracy,
    classical,
    commands,
    curve,
    distilled,
    layer,
    lifecycle,
    models,
    one_line,
    speed,
    transformer,
    trust,
    vectors,
)
from scripts.bench.harness import CORPORA, ROOT, WORK

PARTS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        *(layer, speed, commands, accuracy, classical, models, vectors, one_line, curve),
        *(transformer, distilled, trust, lifecycle),
    )
}
PAGES = [ROOT / "docs" / name for name in ("performance.md", "models.md")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all"
    )
    names = parser.parse_args().parts or list(PARTS)
    if not PARTS.keys() >= set(names):
        parser.error(f"the parts are {', '.join(PARTS)}")
    if names != ["layer"] and not (CORPORA / "conll2003").is_dir():
        raise SystemExit("error: the corpora are missing. data/README.md says how to get them.")
    WORK.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(ROOT / "tagger", quiet=1)  # as pip does for the peers
    for name in names:
        for key, text in PARTS[name].measure().items():
            print(f"\n{text}\n", flush=True)
            page = next(p for p in PAGES if f"<!-- {key} -->" in p.read_text("utf-8"))
            marked = f"(?s)<!-- {key} -->.*<!-- /{key} -->"
            before, after = re.split(marked, page.read_text("utf-8"))
            page.write_text(f"{before}<!-- {key} -->\n{text}\n<!-- /{key} -->{after}", "utf-8")


main()
