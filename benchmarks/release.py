"""Release 0.1.0, taken from git, to measure against."""

import io
import subprocess
import tarfile
from pathlib import Path

COMMIT = "0cb7d74"
FOLDER = Path("runs/benchmarks/0.1.0").resolve()


def checkout():
    """Return a folder from which the release imports as `doublecross`."""
    package = FOLDER / "doublecross"
    if not (package / "__init__.py").exists():
        root = Path(__file__).resolve().parent.parent
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=root)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(package, filter="data")
        (package / "__init__.py").touch()
    return FOLDER


def released(variant):
    """The path of its `hard`."""
    return str(checkout() / "doublecross" / "agents" / "tiers" / variant / "hard.safetensors")
