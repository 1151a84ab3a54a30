"""The defaults that depend on other keys. Each is the best setting that we have measured.

Those of the keys themselves suit PPO alone on 5x5. Each table here is laid over the ones before.
"""

from collections.abc import Mapping
from typing import Any

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import network_path
from doublecross.agents.network.weights import latest_header
from doublecross.core.settings import known_keys, merged, value_at
from doublecross.envs.board import Board, make_board
from doublecross.train.config.boards import SMALL_LINES
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.sections import StartsConfig

Layer = dict[str, Any]

NETWORK: Layer = {"network": {"rounds": 6, "cycles": True}}
ALPHAZERO: Layer = {
    "rollout": {"games": 160, "length": 6, "resign_share": 0},
    "starts": {"earliest": 0.25, "latest": 0.46, "warmup": 0.7},
}
OWN_ALGORITHM: Layer = {"rollout": {"resign_share": 0}}  # its values may mean something else
TEACHER: Layer = {
    "rollout": {"prune": True, "overlap": True, "box_reward": 0.03, "resign_share": 0},
    "starts": {"warmup": 0.2},
    "solver": {"cutoff_share": 0.8},
    "supervision": {"weight": 2},
    "scripted_positions": {"games": 112},
    "hard_examples": {"count": 160},
    "ppo": {"entropy": 0.01, "final_entropy": 0.003},
    "alphazero": {"leaf_strings": 12},
}
SMALL_BOARD_TEACHER: Layer = {  # the solver can label every position
    "network": {"rounds": 4, "cycles": False},
    "starts": {"share": 0.5, "earliest": 0, "latest": 0.4, "warmup": 0.3, "safe_only": False},
    "solver": {"cutoff_share": 0.7, "cutoff_strings": 7},
    "supervision": {"weight": 5, "strings": 24, "margin": 1},
    "scripted_positions": {"games": 0},
    "hard_examples": {"count": 0},
    "optim": {"learning_rate": 5e-3},
}
VARIANT_TEACHER: Layer = {
    "solver": {"cutoff_share": 0.7, "cutoff_strings": 9},
    "supervision": {"strings": 11, "margin": 3},
    "scripted_positions": {"games": 0},
    "hard_examples": {"count": 0},
}
# The usual rates wreck a trained network at once.
FINE_TUNING: Layer = {
    "optim": {"learning_rate": 5e-4, "muon_rate": 1e-3},
    "starts": {"warmup": 0},
    "ppo": {"entropy": 0.01, "final_entropy": 0.003},
}
# A best response makes no mistakes, so `greedy` keeps teaching the network to punish them.
BEST_RESPONSE: Layer = {
    **NETWORK,
    "rollout": {"games": 48, "length": 4, "overlap": False},
    "pool": {"share": 0.5, "size": 0, "players": ["greedy"]},
    "solver": {"cutoff_share": 0.8},
    "scripted_positions": {"games": 160, "smallest": 6},
    "optim": {"minibatch": 384, "learning_rate": 6e-3, "muon_rate": 0.012, "weight_decay": 0},
    "ppo": {"entropy": 0, "final_entropy": 0, "value_weight": 0.3, "margin_weight": 0.1},
}
FINE_BEST_RESPONSE: Layer = {"optim": {"learning_rate": 1e-3, "muon_rate": 2e-3}}
_TUNED_BOXES = 25
_SWITCHES = ("rollout.prune", "solver.cutoff_share", "supervision.weight", "alphazero.leaf_strings")
_PARTS = ("solver", "supervision", "scripted_positions", "hard_examples", "best_response")
TEACHERS_KEYS = {*_SWITCHES, *(k for k in known_keys(TrainConfig) if k.partition(".")[0] in _PARTS)}


def tunes_the_teacher(fields: Mapping[str, Any]) -> bool:
    """Whether these keys do more than switch a part of the teacher off, or one part on."""
    return any(value_at(fields, key) for key in TEACHERS_KEYS - {*_SWITCHES, "solver.megabytes"})


def defaults_for(config: TrainConfig, fields: Mapping[str, Any]) -> Layer:
    """Return the defaults of a run that has these `fields`. `config` has those outside sections."""
    board, taught = config.variant, config.teacher == "solver"
    responds = value_at(fields, "best_response.rounds")
    layers = [
        (True, NETWORK),
        (config.algorithm == "alphazero", ALPHAZERO),
        (config.algorithm not in ("ppo", "alphazero"), OWN_ALGORITHM),
        (taught, TEACHER),
        (taught and not board.classic, VARIANT_TEACHER),
        (taught and board.line_count <= SMALL_LINES, SMALL_BOARD_TEACHER),
        (config.init_from, FINE_TUNING),
        (responds, BEST_RESPONSE),
        (responds and config.init_from, FINE_BEST_RESPONSE),
    ]
    defaults = merged(*(layer for applies, layer in layers if applies))
    if (larger := board.cell_count / _TUNED_BOXES) > 1:
        starts = StartsConfig(**defaults.get("starts", {})).scaled(larger)
        defaults["starts"] = starts.model_dump() | {
            key: round(getattr(starts, key), 3) for key in ("earliest", "share")
        }
    # Other networks and named opponents may fit one board alone, and trained weights need no more.
    alone = config.observation != "graph" or config.network_class or config.init_from
    opponents = value_at(fields, "pool.players") or value_at(fields, "pool.given")
    if value_at(fields, "pool.given") or value_at(fields, "pool.matchmaker"):
        defaults = merged(defaults, {"pool": {"share": 0.5}})
    if not (alone or opponents or config.data or "boards" in fields):
        defaults |= {"board": board.name, "boards": _with_smaller_boards(board)}
    return defaults


def _with_smaller_boards(board: Board) -> dict[str, float]:
    """Smaller boards teach the same lessons more cheaply."""
    names = ("tri5", "tri4", "tri3") if board.triangular else ("5x5", "4x4", "3x3")
    if board.cell_count > _TUNED_BOXES:
        return {board.name: 1, names[0]: 2, names[1]: 1}
    smaller = [name for name in names if make_board(name).cell_count < board.cell_count]
    return {board.name: 3, smaller[0]: 1} if smaller else {}


def inherited(source: str, board: Board) -> Layer:
    """The keys that go with the weights of a run, a checkpoint or a tier: its network and pruning.

    There are none if the file is missing.
    """
    path = network_path(source, board)
    if not (path.is_file() or checkpoints(path)):
        return {}
    header = latest_header(path)
    fields: Layer = {"rollout": {"prune": True}} if header.sampling.narrow else {}
    if header.raw_layout:
        return fields | {"observation": header.raw_layout, "network": header.config["network"]}
    return fields | ({"network": header.shape.model_dump()} if header.shape else {})
