"""Write the manual's reference from the source: commands, config keys, Python and JavaScript.

Run it after you change any of those. A test fails while the pages are out of date.
"""

import ast
import inspect
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main
from pydantic import BaseModel

from doublecross.arena import TournamentConfig
from doublecross.cli.main import app
from doublecross.train import TrainConfig
from doublecross.train.config.defaults import TABLE

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "docs" / "reference"
NOTE = "<!-- Written by scripts/reference.py. Change the source, and run that. -->\n"
# The modules of each page of the Python reference. MkDocs fills in their docstrings.
MODULES = {
    "envs": "envs envs.aec envs.tensor envs.rules envs.render adapters adapters.sb3 "
    "adapters.openspiel adapters.text",
    "agents": "agents agents.solver agents.search agents.network",
    "train": "train train.sweeps train.supervision.dataset",
    "arena": "arena analysis play",
}


def table(headings: list[str], rows: list[list[str]]) -> str:
    rows = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(' '.join(cell.split()) for cell in row)} |\n" for row in rows)


def shown(default: Any) -> str:
    if default in (None, (), {}, ""):
        return ""
    return f"`{default if isinstance(default, str | Path) else json.dumps(default)}`"


def commands() -> Iterator[str]:
    yield "# Commands\n"
    yield "A mistake ends a command with exit status 2, and a message that names the cause.\n"
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        arguments, rows = [], []
        for each in command.params:
            if each.param_type_name == "argument":
                label = each.name.upper() + "..." * (each.nargs != 1)
                arguments.append(label if each.required else f"[{label}]")
            else:
                label = ", ".join([*each.opts, *each.secondary_opts])
            default = "required" if each.required else shown(each.default)
            rows.append([f"`{label}`", default, each.help or ""])
        yield f"## {name}\n\n{inspect.cleandoc(command.help)}\n"
        yield f"```\n{' '.join(['doublecross', name, *arguments, '[OPTIONS]'])}\n```\n"
        yield table(["Argument or option", "Default", "Meaning"], rows)


def meanings(model: type[BaseModel]) -> dict[str, str]:
    """The docstring under each key. Pydantic could read these, but at every start of a command."""
    found = {}
    for kind in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        definition: Any = ast.parse(inspect.getsource(kind)).body[0]
        for pair in itertools.pairwise(definition.body):
            match pair:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    found[key] = text
    return found


def keys(model: type[BaseModel], title: str, prefix: str = "") -> Iterator[str]:
    fields = model.model_fields.items()
    sections = {name: type(f.default) for name, f in fields if isinstance(f.default, BaseModel)}
    meaning = meanings(model)
    rows = [
        [f"`{prefix}{name}`", "required" if f.is_required() else shown(f.default), meaning[name]]
        for name, f in fields
        if name not in sections
    ]
    yield f"{title}\n\n{inspect.getdoc(model)}\n"
    yield table(["Key", "Default", "Meaning"], rows)
    for name, section in sections.items():
        yield from keys(section, f"### {name}", f"{name}.")


def defaults() -> Iterator[str]:
    yield "### Other defaults\n"
    yield (
        "A row applies if all its conditions hold, and overrules the rows above it. A small "
        "board has up to 24 lines, a variant is misère or no extra turn, and an own algorithm "
        "derives from none of ours. On a board of over 25 boxes, [the starts are later]"
        "(../training.md#train-on-several-boards).\n"
    )
    rows = []
    for conditions, row in TABLE.items():
        pairs = ((f"{section}.{key}", x) for section in row for key, x in row[section].items())
        values = (f"`{key}={json.dumps(value)}`" for key, value in pairs)
        rows.append([" and ".join(conditions), ", ".join(values)])
    yield table(["With", "Defaults"], rows)


def config() -> Iterator[str]:
    yield "# Config keys\n"
    yield from keys(TrainConfig, "## Training")
    yield from defaults()
    yield from keys(TournamentConfig, "## Tournaments")


def javascript() -> Iterator[str]:
    yield "# JavaScript\n"
    yield "These are the exports of `doublecross.mjs`, as `doublecross.d.mts` declares them.\n"
    yield f"```ts\n{(ROOT / 'web' / 'static' / 'doublecross.d.mts').read_text('utf-8')}```\n"


def python(page: str) -> Iterator[str]:
    yield f"# Python: {page}\n"
    yield "`python3 scripts/run.py manual` fills this page with the modules' docstrings.\n"
    yield from (f"::: doublecross.{module}\n" for module in MODULES[page].split())


def pages() -> dict[Path, str]:
    parts = {"commands": commands(), "config": config(), "javascript": javascript()}
    parts |= {page: python(page) for page in MODULES}
    return {FOLDER / f"{name}.md": "\n".join([*texts, NOTE]) for name, texts in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
