"""The BiLSTM that the transformer teaches. The part `transformer` leaves that teacher."""

from scripts.bench import inputs
from scripts.bench.harness import WORK, table, train
from scripts.bench.speed import CORPUS
from scripts.bench.transformer import TEACHER
from scripts.bench.vectors import tagging


def measure() -> dict[str, str]:
    if not (WORK / TEACHER / "model.json").exists():
        raise SystemExit("error: there is no teacher. Run the part `transformer` first.")
    name, teacher = f"{CORPUS}-distilled", f"train.teacher={WORK / TEACHER}"
    train(inputs.config_of(name), name, teacher, "train.epochs=1")  # keeps the teacher's scores
    cost, scores = train(inputs.config_of(name), name, teacher)
    row = [name, f"{scores['dev']:.2f}", f"**{scores['test']:.2f}**", f"{cost.seconds:.0f}"]
    return {
        "distilled": f"{table(['config', 'dev', 'test', 'training, s'], [row])}\n\n{tagging(name)}"
    }
