"""Serves a user's Python class over the program protocol. `PythonPlayer` starts this."""

import json
import os
import random
import sys

import numpy as np

from doublecross.agents.acting import observer_for
from doublecross.core.checks import whole
from doublecross.core.errors import InputError
from doublecross.core.plugins import construct, find_class
from doublecross.core.settings import split_options, typed
from doublecross.envs.board import make_board
from doublecross.envs.observations import Observer, first_of
from doublecross.envs.rules import Games


def serve(target: str, folder: str = ".") -> None:
    # What the user's code prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    hello = json.loads(input())
    del hello["protocol"]
    board = make_board(**hello)
    name, options = split_options(target)
    layout = {"observation": options.pop("observation")} if "observation" in options else {}
    try:
        os.chdir(folder)
        arguments = {key: typed(text) for key, text in options.items()}
        player = construct(find_class(name), arguments, board=board, **layout)
        if not hasattr(player, "act"):
            raise InputError(f"{name} has no method act(observation)")
        observe = Observer(board, layout["observation"]) if layout else observer_for(player, board)
    except InputError as error:
        print("error", *str(error).rstrip(".").split(), file=replies)
        return
    games = Games.new(board, 1)
    observe(games)  # compile before the clock runs
    print("ready probabilities" if hasattr(player, "probabilities") else "ready", file=replies)

    for request in map(json.loads, sys.stdin):
        games.drawn[0] = list(map(int, request["drawn"]))
        games.boxes[0] = np.equal.outer([0, 1], request["owners"])
        games.score[0] = games.boxes[0].sum(1)
        games.to_play[0] = request["to_play"]
        random.seed(request["seed"])
        np.random.seed(request["seed"])
        if hasattr(player, "reseed"):
            player.reseed(request["seed"])
        observation = first_of(observe(games))
        observation["action_mask"][:] = np.isin(np.arange(board.line_count), request["legal"])
        if request.get("probabilities"):
            print(*np.asarray(player.probabilities(observation))[request["legal"]], file=replies)
            continue
        action = player.act(observation)
        line = whole(action)
        print(" ".join(str(action).split()) if line is None else line, file=replies)


if __name__ == "__main__":
    serve(*sys.argv[1:])
