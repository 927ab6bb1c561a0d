"""The models with pretrained vectors: scores, training time, and tagging speed."""

from scripts.bench import inputs
from scripts.bench.harness import TAGGER, WORK, peer, run, table, train, typical
from scripts.bench.speed import CORPUS

_CORPORA = (CORPUS, "ewt", "resume", "wnut17")


def measure() -> dict[str, str]:
    rows = []
    for corpus in _CORPORA:
        cost, scores = train(inputs.config_of(f"{corpus}-vectors"), f"{corpus}-vectors")
        size = sum(path.stat().st_size for path in (WORK / f"{corpus}-vectors").iterdir())
        figures = f"{scores['dev']:.2f}", f"**{scores['test']:.2f}**", f"{cost.seconds:.0f}"
        rows.append([corpus, *figures, f"{size / 1e6:.0f}"])
        print(*rows[-1], sep="  ", flush=True)
    large, predict = inputs.large(), (TAGGER, "predict", "--model", f"{CORPUS}-vectors")
    if not (WORK / "CRFsuite").exists():
        run(*peer("CRFsuite"), "train", inputs.two_columns(CORPUS, "train", "iobes"), "CRFsuite", 0)
    ours, theirs = typical(*predict, large), typical(*peer("CRFsuite"), "tag", large, "CRFsuite")
    (WORK / "one.txt").write_text("Ada Moen left Oslo.\n")
    remark = (
        f"The CoNLL-2003 model tags the large input in {ours.seconds:.1f} s with "
        f"{ours.megabytes:.0f} MB, **{theirs.seconds / ours.seconds:.1f}×** as fast as CRFsuite, "
        f"and one sentence in {typical(*predict, 'one.txt').seconds:.2f} s from start to exit."
    )
    header = ["corpus", "dev", "test", "training, s", "folder, MB"]
    return {"vectors": f"{table(header, rows)}\n\n{remark}"}
