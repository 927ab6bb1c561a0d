"""The manual's examples run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tagger.config.schema import known_keys

ROOT = Path(__file__).parent.parent


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def output_of(*arguments):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(arguments, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme_and_the_python_page():
    Path("data").symlink_to(ROOT / "data")
    _, usage = examples("README.md", "sh")
    assert '"text": "Oslo"' in output_of("bash", "-eo", "pipefail", "-c", usage)
    Path("runs/demo").symlink_to("ner")
    code = "\n".join(examples("README.md", "python") + examples("docs/python.md", "python"))
    assert "LOC Lima" in output_of(sys.executable, "-c", code)
    Path("scripts").symlink_to(ROOT / "scripts")
    (exporting,) = examples("docs/deploying.md", "sh")
    assert "B-LOC" in output_of("bash", "-eo", "pipefail", "-c", exporting)
    for name in ("test.conll", "gold.conll"):
        Path(name).symlink_to("data/sample/test.conll")
    output_of("tagger", "predict", "gold.conll", "-o", "predicted.conll")
    scoring = "".join(examples("docs/scoring.md", "sh"))
    assert output_of("bash", "-eo", "pipefail", "-c", scoring).count("overall") == 5


def test_the_experiments_page():
    Path("data").symlink_to(ROOT / "data")
    (config,) = examples("docs/experiments.md", "yaml")
    Path("grid.yaml").write_text(config)
    out = output_of("bash", "-eo", "pipefail", "-c", "".join(examples("docs/experiments.md", "sh")))
    assert (out.count("dev F1"), out.count("significant"), out.count(" -> ")) == (2, 1, 5)


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", ROOT / "data" / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            titles = re.findall("(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_models_page():
    Path("configs").symlink_to(ROOT / "configs")
    (commands,), (code,) = (examples("docs/models.md", kind) for kind in ("sh", "python"))
    assert '"log_probability": -23.3202' in output_of("bash", "-eo", "pipefail", "-c", commands)
    assert "loaded" in output_of(sys.executable, "-c", code)


def test_the_functions_that_the_formulas_point_to_exist():
    page = (ROOT / "docs" / "models.md").read_text("utf-8")
    section = page.partition("## The mathematics")[2].partition("\n## ")[0]
    source = "".join(path.read_text("utf-8") for path in (ROOT / "tagger").rglob("*.py"))
    names = re.findall(r"`(?:(\w+)\.)?(\w+)`", section)
    assert len(names) > 15
    assert [
        n for owner, n in names if f"def {n}(" not in source or f"class {owner}" not in source
    ] == []


def test_every_config_key_is_in_the_manual():
    page = (ROOT / "docs" / "training.md").read_text("utf-8")
    assert [key for key in known_keys() if f"{key.rpartition('.')[2]}`" not in page] == []
