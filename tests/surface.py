"""What programs can see of the installed doublecross, as JSON.

Each `stored/RELEASE/surface.json` is this script's output under that release, and never changes.
"""

import asyncio
import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import re
import shlex
import sys
import tempfile
import typing
from pathlib import Path

import gymnasium
import pydantic
import typer

PACKAGES = (
    *("envs", "envs.records", "envs.render", "adapters", "analysis", "arena", "play"),
    *("agents", "agents.external", "agents.network", "agents.search", "agents.solver"),
    *("train", "train.algorithms", "train.data", "train.sweeps", "train.tiers"),
)
# Beside each package's `__all__`: what the manual and the examples use, or those hand out.
OTHER_NAMES = {
    "envs": "drawing",
    "envs.aec": "DotsAndBoxes ParallelDotsAndBoxes",
    "envs.chains": "narrowed_mask",
    "envs.drawing": "picture save_gif svg",
    "envs.features": "Features ROLES SUMMARY TOKENS encode summarise",
    "envs.observations": "Observer",
    "envs.planes": "PLANES Planes encode_planes",
    "envs.rules": "Games Positions",
    "envs.tensor": "TensorEnv",
    "envs.text": "diagram",
    "agents.duel": "DuelEnv VectorDuelEnv",
    "agents.network": "Network",
    "agents.sampling": "Sampling",
    "adapters.sb3": "VecDuelEnv",
    "train.data.dataset": "make_dataset",
    "train.tiers": "Export",
    "play.computer": "Computer",
    "play.lobby": "Lobby",
    "play.results": "Results",
    "cli.main": "main",
}


def find(name):
    module, _, attribute = name.rpartition(".")
    return getattr(importlib.import_module(module), attribute)


def parameters(function):
    """Each parameter's name, kind and default. Only a plain default is written out."""

    def default(value):
        plain = isinstance(value, int | float | str | tuple | None)
        return "required" if value is inspect.Parameter.empty else repr(value) if plain else "..."

    found = inspect.signature(function).parameters.values()
    return [f"{p.name} {p.kind.name} {default(p.default)}" for p in found]


def describe(thing):
    if inspect.ismodule(thing):
        return {}
    if isinstance(thing, dict):
        return {"keys": dict.fromkeys(thing, True)}
    if typing.get_origin(thing):  # the name of a type
        return {}
    if not callable(thing):
        return {"value": json.loads(json.dumps(thing))}
    if not inspect.isclass(thing):
        return {"parameters": parameters(thing)}
    ours = [kind for kind in thing.__mro__ if kind.__module__.startswith("doublecross.")]
    members = {name: getattr(thing, name, None) for kind in ours for name in vars(kind)}
    if dataclasses.is_dataclass(thing):
        members |= dict.fromkeys(field.name for field in dataclasses.fields(thing))
    found = {
        name: {"parameters": parameters(member)} if callable(member) else {}
        for name, member in members.items()
        if not name.startswith(("_", "model_"))
    }
    if issubclass(thing, BaseException):
        return {"bases": dict.fromkeys((kind.__name__ for kind in thing.__mro__), True)}
    if issubclass(thing, pydantic.BaseModel) or typing.Protocol in thing.__bases__:
        return {"members": found}  # `configs` has a model's keys, and nobody calls a protocol
    return {"parameters": parameters(thing), "members": found}


def public_names():
    """Every promised name, under its package and under the module that defines it."""
    found = {f"doublecross.{m}.{n}" for m, names in OTHER_NAMES.items() for n in names.split()}
    for package in (importlib.import_module(f"doublecross.{name}") for name in PACKAGES):
        for name in package.__all__:
            home = getattr(getattr(package, name), "__module__", package.__name__)
            home = home if home.startswith("doublecross.") else package.__name__
            found |= {f"{package.__name__}.{name}", f"{home}.{name}"}
    return sorted(found | {"doublecross.agents.names.NAMES", "doublecross.agents.solver.UNSOLVED"})


def attributes():
    """What instances hold, which their classes do not show."""
    from doublecross import agents, envs

    made = {
        "Position": envs.Position("1x2"),
        "VectorEnv": envs.VectorEnv(1),
        "env": envs.env(),
        "parallel_env": envs.parallel_env(),
        "DuelEnv": gymnasium.make("doublecross.envs:DotsAndBoxes-v0").unwrapped,
        "VectorDuelEnv": gymnasium.make_vec("doublecross.envs:DotsAndBoxes-v0", 2),
        "Player": agents.load("random"),
        "tier": agents.load("hard"),
        "Solver": agents.Solver(megabytes=1),
        "Solution": agents.solve([], "1x2"),
    }
    return {k: {name: True for name in vars(v) if name[0] != "_"} for k, v in made.items()}


def commands():
    """Each command's arguments in order, and each flag's default."""
    found = {}
    group = typer.main.get_command(find("doublecross.cli.main.app"))
    for name, command in {"": group, **group.commands}.items():
        flags = [p for p in command.params if p.param_type_name == "option"]
        found[name] = {
            "arguments": [p.name for p in command.params if p not in flags],
            "flags": {o: str(p.default) for p in flags for o in (*p.opts, *p.secondary_opts)},
        }
    return found


def settings(model):
    """Every key that can be read from a config as an attribute, which old names can too."""
    if isinstance(model, pydantic.BaseModel):
        return {key: settings(value) for key, value in vars(model).items()}
    return json.loads(json.dumps(model))


def configs():
    """Every key's default."""
    from doublecross.arena import TournamentConfig
    from doublecross.train import TrainConfig

    return {
        "train": settings(TrainConfig(steps=1)),
        "tournament": settings(TournamentConfig(players=["a", "b"])),
    }


def keys(value):
    """The keys of some JSON, at every depth. A list stands for its first item."""
    if isinstance(value, list | tuple) and value:
        return keys(value[0])
    return {k: keys(v) for k, v in value.items()} if isinstance(value, dict) else {}


def merged(one, other):
    return {key: merged(one.get(key, {}), other.get(key, {})) for key in one | other}


def printed_json(folder):
    record = folder / "game.json"
    record.write_text('{"board": "1x2", "moves": [0, 1]}')
    calls = {
        "solve": ["solve", "--board=1x3", "--moves=0,1,2,3,4,5"],
        "review": ["solve", "--record", str(record)],
        "analyse a position": ["analyse", "--board=1x3", "--moves=0,1", "--seconds=0.2"],
        "analyse a game": ["analyse", str(record), "--seconds=0.2"],
        "tournament": [
            "tournament",
            "greedy",
            "random",
            "--board=2x2",
            "--sequential",
            "--mistakes",
        ],
    }
    found = {}
    for name, arguments in calls.items():
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
            find("doublecross.cli.main.main")([*arguments, "--json"])
        found[name] = keys(json.loads(out.getvalue()))
    return found


def protocol(folder):
    """What a `program:` player is sent, less its seed's value."""
    from doublecross.agents import load
    from doublecross.envs import Position

    (folder / "echo.py").write_text(
        "import sys\nheard = [input()]\nprint('ready', flush=True)\nheard.append(input())\n"
        "open(sys.argv[1], 'w').write('\\n'.join(heard))\nprint('b1-c1', flush=True)\n"
    )
    command = shlex.join([sys.executable, str(folder / "echo.py"), str(folder / "heard")])
    with contextlib.closing(load(f"program:{command}", "1x2")) as player:
        line = int(player.choose(Position("1x2", [0, 2, 4, 5]).games)[0])
    hello, request = map(json.loads, (folder / "heard").read_text().splitlines())
    return {"hello": hello, "request": request | {"seed": "seed" in request}, "line": line}


def messages(folder):
    """The keys of each kind of message that the server sends, after each kind that it takes."""
    computer, found, latest = find("doublecross.play.computer.Computer")(), {}, {}
    results = find("doublecross.play.results.Results")(folder / "results.json")
    lobby = find("doublecross.play.lobby.Lobby")(computer, results, pace=0)

    def hear(message):
        latest[message["type"]] = message
        found[message["type"]] = merged(found.get(message["type"], {}), keys(message))

    async def say(page, kind, answer=None, **fields):
        latest.pop(answer, None)
        lobby.receive(page, json.dumps({"type": kind, **fields}))
        assert answer == "error" or "error" not in latest, latest["error"]
        await until(lambda: answer is None or answer in latest)

    async def until(ready):
        async with asyncio.timeout(240):
            while not ready():
                await asyncio.sleep(0.002)

    async def talk():
        ann, bo = lobby.connect(hear), lobby.connect(hear)
        await say(ann, "find", "alone", name="Ann")
        await say(ann, "create", "seated", name="Ann")
        await say(bo, "join", "state", code=latest["seated"]["code"], token="", take_over=False)
        await say(bo, "leave")
        await say(bo, "join", "closed", code="none")
        rules = {"board": "1x1", "misere": False, "extra_turn": True, "start": "icelandic"}
        await say(ann, "solo", "state", opponent="greedy", **rules)
        await say(ann, "move", "results", line="a1-b1")  # a game with a hint is counted apart
        await say(ann, "solo", "state", opponent="greedy", **rules)
        await say(ann, "hint", "hint")
        await say(ann, "move", "results", line="a1-b1")
        await say(ann, "review", "review")
        await say(ann, "record", "record")
        await say(ann, "rematch", "state")
        await say(bo, "move", "error", line=0)
        del latest["error"]
        cy = lobby.connect(hear)
        await say(cy, "hello", "results", person="a secret of sixteen letters")
        await say(cy, "beat")
        await say(cy, "solo", "state", opponent="greedy", board="2x2", name="Cy")
        await say(cy, "rename", "state", name="Cyril")
        await say(cy, "move", "state", line=0)
        await say(cy, "games", "games")
        await say(cy, "undo", "state")
        await say(cy, "watch", "state", players=["random", "greedy"], board="2x2")
        await say(cy, "pause", "state")

    with contextlib.closing(computer):
        asyncio.run(talk())
    return found


def routes(folder):
    results = find("doublecross.play.results.Results")(folder / "results.json")
    app = find("doublecross.play.make_app")(find("doublecross.play.lobby.Lobby")(None, results))
    return {route.path or "/": type(route).__name__ for route in app.routes}


def exports():
    """What the JavaScript module and its types declare."""
    import doublecross.web

    text = (Path(doublecross.web.__file__).parent / "static" / "doublecross.d.mts").read_text()
    declared = re.findall(r"(?m)^export (?:\w+ )+(\w+)|^    (?:get |readonly )?(\w+)[(:?]", text)
    found, owner = {}, None
    for name, member in declared:
        owner = found.setdefault(name, {}) if name else owner
        owner |= {member: True} if member else {}
    found["loadPlayer"] |= found.get("PlayerOptions", {})  # which 0.2.0 wrote out in place
    return found


PARTS = {
    "attributes": lambda _: attributes(),
    "commands": lambda _: commands(),
    "configs": lambda _: configs(),
    "json": printed_json,
    "protocol": protocol,
    "messages": messages,
    "routes": routes,
    "exports": lambda _: exports(),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        surface = {part: look(Path(scratch)) for part, look in PARTS.items()}
    surface["names"] = {name: describe(find(name)) for name in public_names()}
    print(json.dumps(surface, indent=1))
