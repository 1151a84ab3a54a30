"""Earlier releases, taken from git, to measure against."""

import io
import subprocess
import tarfile
from pathlib import Path

COMMITS = {"0.1.0": "0cb7d74", "0.2.0": "a653ca1"}


def checkout(release="0.1.0"):
    """Return a folder from which the release imports as `doublecross`."""
    package = Path("runs/benchmarks", release, "doublecross").resolve()
    if not (package / "__init__.py").exists():
        root = Path(__file__).resolve().parent.parent
        archive = subprocess.check_output(["git", "archive", COMMITS[release]], cwd=root)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(package, filter="data")
        (package / "__init__.py").touch()
    return package.parent


def released(variant, release="0.1.0"):
    """The path of its `hard`."""
    return str(checkout(release) / "doublecross/agents/tiers" / variant / "hard.safetensors")
