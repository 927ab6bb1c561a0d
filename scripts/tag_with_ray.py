"""Tag every file of a folder on Ray Data, as `tagger predict` would. It needs the extra `ray`.

On a cluster, both folders must be at the same paths on every machine. The model need not be.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tagger import Tagger, TaggerError, tag_file
from tagger.errors import needs_extra
from tagger.reading import SUFFIXES, suffix_of


class TagFile:
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            Path(row["target"]).parent.mkdir(parents=True, exist_ok=True)
            # Under the same name, the answer to a .tok file would have no room for tags.
            is_tokens = SUFFIXES.get(suffix_of(row["source"])) == "tokens"
            tag_file(self._tagger, row["source"], row["target"], "conll" if is_tokens else None)
        except (TaggerError, OSError) as error:  # one bad file must not stop the rest
            return {"error": str(error)}
        return {"error": ""}


@contextmanager
def cluster(address: str | None, workers: int | None) -> Iterator[Any]:
    """The Ray cluster at this address, or else one on this machine that nothing else can reach."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not address:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: use loopback only
    with needs_extra("ray", "tagging on Ray"):
        import ray.data
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        if address:
            ray.init(address)
        else:
            # Without this file, Ray asks the clouds' metadata services where it runs.
            Path(home, "ray_bootstrap_config.yaml").write_text("{}")
            os.environ["HOME"] = home
            ray.init("local", num_cpus=workers, include_dashboard=False)
        try:
            yield ray
        finally:
            ray.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "source", "target"):
        parser.add_argument(name, type=lambda text: Path(text).expanduser().resolve())
    parser.add_argument("--address", default=os.environ.get("RAY_ADDRESS"), help="of a cluster")
    parser.add_argument("--workers", type=int, help="default: one for each core")
    arguments = parser.parse_args()
    source, target = arguments.source, arguments.target
    if target.is_relative_to(source) or source.is_relative_to(target):
        raise TaggerError(f"{target}: neither folder may hold the other.")
    names = sorted(path.relative_to(source) for path in source.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    rows = [{"source": str(source / name), "target": str(target / name)} for name in names]
    if not rows:
        raise TaggerError(f"{source}: there are no files here. Name a folder that holds some.")
    tagger = Tagger.load(arguments.model, threads=1)
    with cluster(arguments.address, arguments.workers) as ray:
        workers = min(arguments.workers or int(ray.cluster_resources()["CPU"]), len(rows))
        files = ray.data.from_items(rows, override_num_blocks=min(len(rows), 50 * workers))
        pool = ray.data.ActorPoolStrategy(size=workers)
        results = files.map(TagFile, fn_constructor_args=[tagger], compute=pool, num_cpus=1)
        errors = sorted(row["error"] for row in results.iter_rows() if row["error"])
    print(f"tagged {len(rows) - len(errors):,} of {len(rows):,} files", file=sys.stderr)
    if errors:
        raise TaggerError("\nerror: ".join(errors))


if __name__ == "__main__":
    try:
        main()
    except TaggerError as error:
        sys.exit(f"error: {error}")
