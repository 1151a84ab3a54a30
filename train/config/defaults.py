"""The defaults that differ from the keys' own. Each is the best setting that we have measured."""

from typing import Any, NamedTuple

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import network_path
from doublecross.agents.network.weights import latest_header
from doublecross.core.settings import merged
from doublecross.envs.board import Board, make_board
from doublecross.train.config.boards import SMALL_LINES
from doublecross.train.config.sections import StartsConfig

Keys = dict[str, Any]
_TUNED_BOXES = 25


class Basis(NamedTuple):
    """All that a default may depend on."""

    board: Board
    teacher: bool
    algorithm: str | None  # the built-in one that it is or derives from, if any
    init_from: str | None
    best_response: bool

    @property
    def conditions(self) -> set[str]:
        small, variant = self.board.line_count <= SMALL_LINES, not self.board.classic
        held = {"small board": small, "variant": variant, self.algorithm or "own algorithm": True}
        held["triangles"] = self.board.triangular
        held |= {name: bool(getattr(self, name)) for name in self._fields[1:]}
        return {name for name, holds in held.items() if holds}


# What suits runs that learn from each decision, and not from a few of many.
_SMALL_BATCHES: Keys = {
    "network": {"rounds": 6},
    "rollout": {"games": 256, "length": 8, "overlap": False, "overlap_after": 0},
    "starts": {"earliest": 0.25, "latest": 0.55},
    "optim": {"minibatch": 256, "weight_decay": 0.03},
}
_PLAIN_PPO: Keys = {"exploration": 0, "advantage_filter": 0, "clip": 0.2, "gae_lambda": 0.8}
_LITTLE_ENTROPY: Keys = {"entropy": 0.01, "final_entropy": 0.003}
# A row applies if all its conditions hold, and is laid over the rows before it.
TABLE: dict[tuple[str, ...], Keys] = {
    ("triangles",): {"starts": {"earliest": 0.14, "latest": 0.38}},  # they have fewer safe lines
    ("small board",): {"starts": {"earliest": 0.1, "warmup_updates": 1000}},
    ("imitation",): {"network": {"rounds": 6}, "optim": _SMALL_BATCHES["optim"]},
    ("own algorithm",): merged(
        _SMALL_BATCHES,
        {"rollout": {"resign_share": 0}},  # its values may mean something else
        {"optim": {"schedule": "constant", "learning_rate": 6e-3, "muon_rate": 0.01}},
    ),
    ("alphazero",): merged(
        _SMALL_BATCHES,
        {"rollout": {"games": 160, "length": 6, "resign_share": 0}},
        {"starts": {"latest": 0.46, "warmup": 0.7}},
    ),
    ("teacher", "ppo"): _SMALL_BATCHES,
    ("teacher",): {
        "rollout": {"prune": True, "overlap": True, "box_reward": 0.03, "resign_share": 0},
        "starts": {"warmup": 0.2},
        "solver": {"cutoff_share": 0.8},
        "supervision": {"weight": 2},
        "scripted_positions": {"games": 112},
        "hard_examples": {"count": 160},
        "ppo": _PLAIN_PPO | _LITTLE_ENTROPY | {"value_weight": 1.5, "margin_weight": 1.5},
    },
    ("teacher", "alphazero"): {"alphazero": {"leaf_strings": 12}},
    ("teacher", "variant"): {
        "rollout": {"prune": False},
        "solver": {"cutoff_share": 0.7, "cutoff_strings": 9},
        "supervision": {"strings": 11, "margin": 3},
        "scripted_positions": {"games": 0},
        "hard_examples": {"count": 0},
    },
    ("teacher", "small board"): {  # the solver can label every position
        "network": {"rounds": 4, "cycles": False},
        "starts": {"share": 0.5, "earliest": 0, "latest": 0.4, "warmup": 0.3, "safe_only": False},
        "solver": {"cutoff_share": 0.7, "cutoff_strings": 7},
        "supervision": {"weight": 5, "strings": 24, "margin": 1},
        "scripted_positions": {"games": 0},
        "hard_examples": {"count": 0},
        "optim": {"learning_rate": 5e-3},
    },
    ("init_from",): {  # the usual rates wreck a trained network at once
        "optim": {"schedule": "constant", "learning_rate": 5e-4, "muon_rate": 1e-3},
        "starts": {"warmup": 0, "warmup_updates": 0},
        "ppo": _PLAIN_PPO | _LITTLE_ENTROPY,
    },
    # A best response makes no mistakes, so `greedy` keeps teaching the network to punish them.
    ("best_response",): {
        "network": {"rounds": 6, "cycles": True},
        "rollout": {"games": 48, "length": 4, "overlap": False},
        "pool": {"share": 0.5, "size": 0, "players": ["greedy"]},
        "solver": {"cutoff_share": 0.8},
        "scripted_positions": {"games": 160, "smallest": 6},
        "optim": {"minibatch": 384, "learning_rate": 6e-3, "muon_rate": 0.012}
        | {"weight_decay": 0, "average": 0},
        "ppo": {"entropy": 0, "final_entropy": 0, "value_weight": 0.3, "margin_weight": 0.1},
    },
    ("best_response", "init_from"): {"optim": {"learning_rate": 1e-3, "muon_rate": 2e-3}},
}


def defaults_for(basis: Basis, table: dict[tuple[str, ...], Keys] = TABLE, weight: int = 1) -> Keys:
    """Return the rows of the table that apply, and what follows from the board's size.

    `weight` is that of a board of up to 25 boxes, beside 1 for the next smaller.
    """
    board = basis.board
    defaults = merged(*(row for needs, row in table.items() if basis.conditions >= set(needs)))
    if (larger := board.cell_count / _TUNED_BOXES) > 1:
        starts = StartsConfig(**defaults.get("starts", {})).scaled(larger)
        rounded = {key: round(getattr(starts, key), 3) for key in ("earliest", "share")}
        defaults = merged(defaults, {"starts": rounded})
    if not (basis.init_from or basis.algorithm == "imitation"):
        defaults["boards"] = _with_smaller_boards(board, 3 if basis.teacher else weight)
    return defaults


def _with_smaller_boards(board: Board, weight: int) -> dict[str, float]:
    """Smaller boards teach the same lessons more cheaply."""
    names = ("tri5", "tri4", "tri3") if board.triangular else ("5x5", "4x4", "3x3")
    if board.cell_count > _TUNED_BOXES:
        return {board.name: 1, names[0]: 2, names[1]: 1}
    smaller = [name for name in names if make_board(name).cell_count < board.cell_count]
    return {board.name: weight, smaller[0]: 1} if smaller else {}


def inherited(source: str, board: Board) -> Keys:
    """The keys that go with the weights of a run, a checkpoint or a tier: its network and pruning.

    There are none if the file is missing.
    """
    path = network_path(source, board)
    if not (path.is_file() or checkpoints(path)):
        return {}
    header = latest_header(path)
    keys: Keys = {"network": header.network_shape.model_dump()}
    if header.sampling.narrow and board.classic:
        keys["rollout"] = {"prune": True}
    return keys | {"observation": header.raw_layout or "graph"}
