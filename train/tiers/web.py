"""The files that play tiers in a browser or in Node."""

from pathlib import Path

_FOLDER = Path(__file__).parents[2] / "web" / "static"
FILES = sorted(path.name for path in _FOLDER.glob("[!.]*"))


def files() -> dict[str, bytes]:
    return {name: (_FOLDER / name).read_bytes() for name in FILES}
