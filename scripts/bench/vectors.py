"""The models with pretrained vectors: scores, training time, and tagging speed."""

from scripts.bench import inputs
from scripts.bench.harness import TAGGER, WORK, SeededRuns, folder_size, peer, run, table, typical
from scripts.bench.speed import CORPUS

_CORPORA = (CORPUS, "ewt", "resume", "wnut17")
_SEEDS = 3


def measure() -> dict[str, str]:
    rows = []
    for corpus in _CORPORA:
        figures = SeededRuns.of(inputs.config_of(name := f"{corpus}-vectors"), name, _SEEDS)
        rows.append([corpus, *figures, folder_size(name)])
        print(*rows[-1], sep="  ", flush=True)
    header = ["corpus", "dev", "test", "training, s", "folder, MB"]
    return {"vectors": f"{table(header, rows)}\n\n{tagging(f'{CORPUS}-vectors')}"}


def tagging(model: str) -> str:
    """Its speed beside CRFsuite's, in words."""
    large, predict = inputs.large(), (TAGGER, "predict", "--model", model)
    if not (WORK / "CRFsuite").exists():
        run(*peer("CRFsuite"), "train", inputs.two_columns(CORPUS, "train", "iobes"), "CRFsuite", 0)
    ours, theirs = typical(*predict, large), typical(*peer("CRFsuite"), "tag", large, "CRFsuite")
    (WORK / "one.txt").write_text("Ada Moen left Oslo.\n")
    return (
        f"The CoNLL-2003 model tags the large input in {ours.seconds:.1f} s with "
        f"{ours.megabytes:.0f} MB, **{theirs.seconds / ours.seconds:.1f}×** as fast as CRFsuite, "
        f"and one sentence in {typical(*predict, 'one.txt').seconds:.2f} s from start to exit."
    )
