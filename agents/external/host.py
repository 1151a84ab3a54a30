"""Serves a user's Python class over the program protocol. `PythonPlayer` starts this.

Beyond that protocol, it answers `{"sources": true}` with the files that the player was made from.
"""

import importlib.util
import json
import os
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from doublecross.agents.acting import observer_for
from doublecross.agents.external.process import PlayerFaultError
from doublecross.agents.player import Player
from doublecross.core.checks import whole
from doublecross.core.errors import InputError
from doublecross.core.plugins import construct, find_class
from doublecross.core.settings import split_options, typed
from doublecross.envs.board import make_board
from doublecross.envs.observations import Observer, first_of
from doublecross.envs.rules import Games

_CACHE = re.compile(r"\.(pyc|nbi|nbc)\b|[/\\]\.cache[/\\]")  # Python's, Numba's and others'


class _Seeder:
    """Seeds the global generators. Most players never import torch, so it is seeded if they do."""

    def __call__(self, seed: int) -> None:
        self.seed = seed
        random.seed(seed)
        np.random.seed(seed)
        if generator := getattr(sys.modules.get("torch"), "default_generator", None):
            generator.manual_seed(seed)

    def find_spec(self, name: str, *_: Any) -> Any:
        if name != "torch" or self not in sys.meta_path:
            return None
        sys.meta_path.remove(self)
        spec: Any = importlib.util.find_spec(name)
        sys.meta_path.insert(0, self)
        load = spec.loader.exec_module

        def load_and_seed(torch: Any) -> None:
            load(torch)
            torch.default_generator.manual_seed(self.seed)

        spec.loader.exec_module = load_and_seed
        return spec


class _Main(ModuleType):
    """Stands in for `__main__`, where a pickle looks for the classes of a script."""

    def __init__(self, module: str) -> None:
        super().__init__("__main__")
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not hasattr(module := sys.modules.get(self._module), name):
            as_pickle_says = f"Can't get attribute {name!r} on <module '__main__'>"
            raise AttributeError(as_pickle_says)
        return getattr(module, name)


def _with_advice(message: str, module: str) -> str:
    if lost := re.search(r"attribute '([\w.]+)' on <module '__main__'", message):
        return (
            f"{message.rstrip('.')}. The pickle was saved by a script that defined {lost[1]}. "
            f"Define or import that class in {module}.py, before the pickle is loaded."
        )
    return message


def _sources(opened: list[tuple[Any, ...]], module: str) -> Iterator[str]:
    """The player's package, and what it has imported from the working folder or only read there."""
    ours = tuple(
        os.path.join(x, "") for x in (sys.prefix, sys.base_prefix, Path(__file__).parents[2])
    )
    files = {os.path.abspath(x): x for x, *_ in opened if isinstance(x, str)}
    for path, _, flags in opened:
        if isinstance(path, str) and (flags & (os.O_WRONLY | os.O_RDWR) or _CACHE.search(path)):
            files.pop(os.path.abspath(path), None)
    for name, loaded in list(sys.modules.items()):
        if file := getattr(loaded, "__dict__", {}).get("__file__"):
            files[file] = name
    for file, name in files.items():
        local = Path(file).is_relative_to(os.getcwd()) and not file.startswith(ours)
        if os.path.isfile(file) and (local or name.split(".")[0] == module.split(".")[0]):
            yield file


def serve(name: str, module: str, options: dict[str, str]) -> None:
    # What the user's code prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    sys.meta_path.insert(0, seed := _Seeder())
    seed(0)
    opened: list[tuple[Any, ...]] = []
    starting = True
    sys.addaudithook(
        lambda kind, call: opened.append(call) if starting and kind == "open" else None
    )

    hello = json.loads(input())
    del hello["protocol"]
    board = make_board(**hello)
    layout = {"observation": options.pop("observation")} if "observation" in options else {}
    try:
        arguments = {key: typed(text) for key, text in options.items()}
        player = construct(find_class(name), arguments, board=board, **layout)
        if not hasattr(player, "act"):
            raise InputError(f"{name} has no method act(observation)")
        observe = Observer(board, layout["observation"]) if layout else observer_for(player, board)
    except InputError as error:
        print("error", *_with_advice(str(error), module).rstrip(".").split(), file=replies)
        return
    starting = False
    games = Games.new(board, 1)
    observe(games)  # compile before the clock runs
    batched = isinstance(player, Player)  # its `probabilities` takes games, and may only refuse
    offers = player.has_probabilities if batched else hasattr(player, "probabilities")
    print("ready probabilities" if offers else "ready", file=replies)

    for request in map(json.loads, sys.stdin):
        if request.get("sources"):
            print(json.dumps(sorted(_sources(opened, module))), file=replies)
            continue
        games.drawn[0] = list(map(int, request["drawn"]))
        games.boxes[0] = np.equal.outer([0, 1], request["owners"])
        games.score[0] = games.boxes[0].sum(1)
        games.to_play[0] = request["to_play"]
        seed(request["seed"])
        if hasattr(player, "reseed"):
            player.reseed(request["seed"])
        observation = first_of(observe(games))
        observation["action_mask"][:] = np.isin(np.arange(board.line_count), request["legal"])
        if request.get("probabilities"):
            chances = (
                player.probabilities(games)[0] if batched else player.probabilities(observation)
            )
            print(*np.asarray(chances)[request["legal"]], file=replies)
            continue
        try:
            action = player.act(observation)
        except PlayerFaultError as fault:  # a `Player` has failed to move, and can go on
            action = "error " + str(fault).removeprefix(getattr(player, "name", "")).rstrip(".")
        line = whole(action)
        print(" ".join(str(action).split()) if line is None else line, file=replies)


def main(target: str, folder: str = ".") -> None:
    """The player sees what it would if its own file were run, with no arguments."""
    name, options = split_options(target)
    module = name.split(":")[0] if ":" in name else name.rpartition(".")[0]
    os.chdir(folder)
    sys.argv = [f"{module}.py"]
    sys.modules[__spec__.name] = sys.modules["__main__"]
    sys.modules["__main__"] = _Main(module)
    try:
        serve(name, module, options)
    except AttributeError as error:
        error.args = (_with_advice(str(error), module),)
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
