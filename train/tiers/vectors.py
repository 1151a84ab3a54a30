"""Test vectors for a port: positions, and the inputs, outputs and choices that they give."""

import json
from typing import Any

import numpy as np

from doublecross.agents.names import load
from doublecross.agents.network import predict
from doublecross.agents.network.inputs import inputs_for
from doublecross.agents.network.player import NetworkPlayer
from doublecross.arena.match import play_match
from doublecross.envs.board import make_board
from doublecross.envs.choices import choices
from doublecross.envs.position import Position
from doublecross.train.tiers.calibrate import Candidate

VECTORS = "vectors.json"
VERSION = 1
_OTHER_BOARDS = ("2x3", "tri4")  # our own network plays on any
_STAGES = 8  # of each game


def _vector(position: Position, chosen: dict[str, Candidate]) -> dict[str, Any]:
    board, games = position.board, position.games
    hard = chosen["hard"]
    mask = choices(board, games.drawn, hard.sampling.narrow)
    features = inputs_for(hard.network, board, games.positions(), mask)
    logits, values = predict(hard.network, board, games.positions(), mask)
    players = {name: NetworkPlayer(board, c.network, c.sampling) for name, c in chosen.items()}
    chances = {name: p.sampling.chances(games, p.logits)[0] for name, p in players.items()}
    return {
        "board": board.name,
        **board.rules,
        "moves": position.moves,
        "inputs": {name: array.tolist() for name, array in features._asdict().items()},
        "logits": logits[0].tolist(),
        "value": float(values[0]),
        "chances": {name: row.astype(float).round(6).tolist() for name, row in chances.items()},
    }


def make_vectors(chosen: dict[str, Candidate]) -> str:
    """The positions come from careless games, which have chains, loops and boxes on offer."""
    header = chosen["hard"].header
    vectors = []
    for name in dict.fromkeys([header.board, *(_OTHER_BOARDS if header.shape else ())]):
        board = make_board(name, **header.variant.rules)
        (moves,) = play_match(load("careless", board, 0), load("greedy", board, 1), 1).moves
        moves = moves[moves >= 0]
        for stage in np.unique(np.linspace(0, len(moves) - 1, _STAGES).astype(int)):
            vectors.append(_vector(Position(board, moves[:stage]), chosen))
    return json.dumps({"version": VERSION, "vectors": vectors}) + "\n"
