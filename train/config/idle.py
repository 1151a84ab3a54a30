"""The keys that cannot affect a run."""

from doublecross.core.settings import known_keys
from doublecross.envs.board import make_board
from doublecross.train.config.boards import SMALL_LINES
from doublecross.train.config.keys import TrainConfig


def _keys_in(names: str) -> list[str]:
    wanted = set(names.split())
    return [key for key in known_keys(TrainConfig) if wanted & {key, key.partition(".")[0]}]


# Each of these turns on one part of the teacher, and may do so without the rest.
SWITCHES = ("rollout.prune", "solver.cutoff_share", "supervision.weight", "alphazero.leaf_strings")
_SUPERVISION = "supervision scripted_positions hard_examples best_response"
TUNING = _keys_in(f"solver.cutoff_strings {_SUPERVISION}")
TUNING = [key for key in TUNING if key not in (*SWITCHES, "supervision.skip_test_set")]
_SELF_PLAY = f"teacher boards rollout starts pool solver {_SUPERVISION} ppo alphazero"
_ENDINGS = "rollout.length rollout.resign_share solver.cutoff_share solver.cutoff_strings"


def idle_keys(config: TrainConfig, algorithm: str | None) -> dict[str, str]:
    """Return each such key with the reason. `algorithm` is the built-in one that the run's is."""
    starts, pool, raw = config.starts, config.pool, config.observation
    raw = "graph" if config.init_from else raw  # whose file then gives the `network` keys
    small = [make_board(name).line_count <= SMALL_LINES for name in config.boards]
    reasons = [
        (algorithm == "imitation", "imitation plays no games", _SELF_PLAY),
        (algorithm != "imitation", "the algorithm is not imitation", "data imitation"),
        (algorithm == "ppo", "the algorithm is ppo", "alphazero"),
        (algorithm == "alphazero", "the algorithm is alphazero", "ppo rollout.box_reward"),
        (config.teacher != "solver", "the run has no teacher: solver", " ".join(TUNING)),
        (config.rollout.whole_games, "whole games are played", _ENDINGS),
        (pool.sampling != "nash", "pool.sampling is not nash", "pool.games"),
        (not pool.size and pool.weights, "all weights are fixed", "pool.sampling"),
        (raw != "graph", "the observation is not graph", "network.cycles"),
        (raw == "flat", "the observation is flat", "network.width"),
        (not config.variant.classic, "pruning needs the classic rules", "rollout.prune"),
        (not any(small), "boards has no small one", "supervision.small_boards"),
        (len(config.shares) == 1, "there is only one board", "pool.main_board"),
        (not config.uses_solver, "the run has no solver", "solver.megabytes"),
        (config.best_response.rounds, "each round has its own decay", "optim.schedule"),
        (starts.warmup, "starts.warmup takes its place", "starts.warmup_updates"),
        (config.alphazero.reuse == 1, "alphazero.reuse is 1", "alphazero.replay"),
        (config.hard_examples.reuse == 1, "hard_examples.reuse is 1", "hard_examples.replay"),
    ]
    switches = [
        (config.supervision.weight, "supervision.weight", _SUPERVISION),
        (config.solver.cutoff_share, "solver.cutoff_share", "solver.cutoff_strings"),
        (config.scripted_positions.games, "scripted_positions.games", "scripted_positions"),
        (config.hard_examples.count, "hard_examples.count", "hard_examples"),
        (config.best_response.rounds, "best_response.rounds", "best_response"),
        (starts.share, "starts.share", "starts.earliest starts.latest starts.warmup"),
        (starts.share, "starts.share", "starts.safe_only starts.warmup_updates"),
        (config.rollout.overlap, "rollout.overlap", "rollout.overlap_after"),
        (pool.share, "pool.share", "pool"),
        (pool.size, "pool.size", "pool.every"),
        (config.optim.muon_rate, "optim.muon_rate", "optim.weight_decay"),
    ]
    idle: dict[str, str] = {}
    for applies, why, names in reasons + [(not on, f"{key} is 0", x) for on, key, x in switches]:
        for key in _keys_in(names) if applies else ():
            if why != f"{key} is 0":
                idle.setdefault(key, why)
    return idle
