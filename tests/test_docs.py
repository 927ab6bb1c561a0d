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
