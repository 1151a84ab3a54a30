"""Serves a user's Python class over the program protocol. `PythonPlayer` starts this."""

import inspect
import json
import os
import pkgutil
import random
import sys

import numpy as np

from doublecross.core.checks import whole
from doublecross.envs.board import make_board
from doublecross.envs.observations import Observer, first_of
from doublecross.envs.rules import Games


def serve(target: str) -> None:
    # What the user's code prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    sys.path.insert(0, os.getcwd())

    hello = json.loads(input())
    del hello["protocol"]
    board = make_board(**hello)
    kind = pkgutil.resolve_name(target)
    player = kind(board=board) if "board" in inspect.signature(kind).parameters else kind()
    act = player.act
    observe = Observer(board)
    games = Games.new(board, 1)
    observe(games)  # compile before the clock runs
    print("ready", file=replies)

    for request in map(json.loads, sys.stdin):
        games.drawn[0] = list(map(int, request["drawn"]))
        games.boxes[0] = np.equal.outer([0, 1], request["owners"])
        games.to_play[0] = request["to_play"]
        random.seed(request["seed"])
        np.random.seed(request["seed"])
        if hasattr(player, "reseed"):
            player.reseed(request["seed"])
        observation = first_of(observe(games))
        observation["action_mask"][:] = np.isin(np.arange(board.line_count), request["legal"])
        action = act(observation)
        line = whole(action)
        print(" ".join(str(action).split()) if line is None else line, file=replies)


if __name__ == "__main__":
    serve(sys.argv[1])
