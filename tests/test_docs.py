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


def test_the_readme_and_the_python_page():
    Path("data").symlink_to(ROOT / "data")
    _, usage = examples("README.md", "sh")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    options = {"capture_output": True, "text": True, "env": environment, "check": True}
    assert (
        '"text": "Oslo"'
        in subprocess.run(["bash", "-eo", "pipefail", "-c", usage], **options).stdout
    )
    Path("runs/demo").symlink_to("ner")
    code = "\n".join(examples("README.md", "python") + examples("docs/python.md", "python"))
    assert "LOC Lima" in subprocess.run([sys.executable, "-c", code], **options).stdout


def test_every_config_key_is_in_the_manual():
    page = (ROOT / "docs" / "training.md").read_text("utf-8")
    assert [key for key in known_keys() if f"{key.rpartition('.')[2]}`" not in page] == []
