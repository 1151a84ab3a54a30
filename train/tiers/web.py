"""The files that play tiers in a browser or in Node, and make their folder an npm package."""

import contextlib
import hashlib
import json
from importlib.metadata import version
from pathlib import Path

_FOLDER = Path(__file__).parents[2] / "web" / "static"
_PACKAGE = "package.json"
# Many servers do not know that .mjs is JavaScript, and browsers then refuse it.
_COPIES = {"doublecross.js": "doublecross.mjs", "doublecross.d.ts": "doublecross.d.mts"}


def module() -> dict[str, bytes]:
    """The JavaScript module and its types. No game would give its own files these names."""
    names = _COPIES | {name: name for name in _COPIES.values()}
    return {name: (_FOLDER / source).read_bytes() for name, source in names.items()}


def page() -> dict[str, bytes]:
    """Our page, and the `package.json` that lists its files as they were written."""
    paths = (path for path in sorted(_FOLDER.glob("[!.]*")) if path.name not in _COPIES.values())
    files = {path.name: path.read_bytes() for path in paths}
    written = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return files | {_PACKAGE: json.dumps(_package() | {"written": written}, indent=2).encode()}


def _package() -> dict[str, object]:
    return {
        "name": "doublecross",
        "version": version("doublecross"),
        "description": "Dots and boxes, with trained players and an expert.",
        "license": "MIT",
        "type": "module",
        "types": "./doublecross.d.mts",
        "exports": {
            ".": {"types": "./doublecross.d.mts", "default": "./doublecross.mjs"},
            "./*": "./*",
        },
    }


def users_own(folder: Path) -> list[str]:
    """The files with the names of our page's that no export wrote, or that were edited since."""
    package, written = {}, {}
    with contextlib.suppress(OSError, ValueError, TypeError):
        package = dict(json.loads((folder / _PACKAGE).read_bytes()))
        written = dict(package.pop("written", {}))

    def is_ours(name: str, content: bytes) -> bool:
        if name == _PACKAGE:
            return package | {"version": 0} == _package() | {"version": 0}
        there = (folder / name).read_bytes()
        return there == content or hashlib.sha256(there).hexdigest() == written.get(name)

    return [x for x, content in page().items() if (folder / x).exists() and not is_ours(x, content)]
