"""The files that play tiers in a browser or in Node, and make their folder an npm package."""

import json
from importlib.metadata import version
from pathlib import Path

_FOLDER = Path(__file__).parents[2] / "web" / "static"
_SOURCES = {path.name: path for path in _FOLDER.glob("[!.]*")}
# Many servers do not know that .mjs is JavaScript, and browsers then refuse it.
_SOURCES["doublecross.js"] = _SOURCES["doublecross.mjs"]
_SOURCES["doublecross.d.ts"] = _SOURCES["doublecross.d.mts"]
FILES = sorted([*_SOURCES, "package.json"])


def files() -> dict[str, bytes]:
    package = {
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
    contents = {name: path.read_bytes() for name, path in _SOURCES.items()}
    return contents | {"package.json": json.dumps(package, indent=2).encode()}
