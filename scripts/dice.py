"""The loaded dice: simulate rolls, and set what a CRF learned of them beside the truth."""

import argparse
import json
import math
import random
import sys
from collections.abc import Iterator
from pathlib import Path

DICE = ("fair", "loaded")
FACES = {"fair": [1 / 6] * 6, "loaded": [0.04] * 5 + [0.8]}
FAIR_FIRST = 0.5
SAME_AGAIN = {"fair": 0.8, "loaded": 0.35}
ROLLS = 15


def simulate(sequences: int, seed: int) -> Iterator[str]:
    """Lines with a roll and its die, and a blank one after each sequence."""
    generator = random.Random(seed)
    for _ in range(sequences):
        die = DICE[generator.random() >= FAIR_FIRST]
        for _ in range(ROLLS):
            yield f"{generator.choices(range(1, 7), FACES[die])[0]}\t{die}\n"
            if generator.random() >= SAME_AGAIN[die]:
                die = DICE[die == "fair"]
        yield "\n"


def compare(inspected: str) -> list[tuple[str, float, float]]:
    """Each probability's name, its learned value and its true one, from `tagger inspect --json`."""
    table = json.loads(inspected)["transitions"]

    def share(scores: list[float], die: str) -> float:
        # A CRF's scores are fixed only up to a constant, which this takes out.
        return math.exp(scores[table["tags"].index(die)]) / sum(map(math.exp, scores))

    rows = dict(zip(table["tags"], table["pairs"], strict=True))
    return [
        ("P(fair first)", share(table["start"], "fair"), FAIR_FIRST),
        *((f"P({die} | {die})", share(rows[die], die), SAME_AGAIN[die]) for die in DICE),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    simulation = jobs.add_parser("simulate", help="write train.conll and dev.conll")
    simulation.add_argument("folder", type=Path)
    simulation.add_argument("--sequences", type=int, default=20_000, help="in train.conll")
    simulation.add_argument("--seed", type=int, default=1)
    jobs.add_parser("compare", help="read `tagger inspect --json` from standard input")
    arguments = parser.parse_args()
    if arguments.job == "simulate":
        arguments.folder.mkdir(parents=True, exist_ok=True)
        for number, (part, count) in enumerate([("train", arguments.sequences), ("dev", 2000)]):
            lines = simulate(count, 2 * arguments.seed + number)
            (arguments.folder / f"{part}.conll").write_text("".join(lines), "utf-8")
        return
    print(f"{'':20}{'learned':>8}{'true':>8}")
    for name, learned, true in compare(sys.stdin.read()):
        print(f"{name:20}{learned:8.3f}{true:8.3f}")


if __name__ == "__main__":
    main()
