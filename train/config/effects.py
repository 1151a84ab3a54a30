"""Which keys can affect a run, and what the run learns from, in words."""

from collections.abc import Iterator

from doublecross.core.settings import known_keys
from doublecross.envs.board import make_board
from doublecross.train.config.boards import SMALL_LINES
from doublecross.train.config.keys import TrainConfig

_SELF_PLAY = """teacher boards rollout starts pool solver supervision scripted_positions
hard_examples best_response ppo alphazero"""


def idle_keys(config: TrainConfig) -> dict[str, str]:
    """Return the keys that cannot affect this run, each with the reason."""
    ours, starts, pool = config.alphazero, config.starts, config.pool
    imitates = config.algorithm == "imitation"
    small = [make_board(name).line_count <= SMALL_LINES for name in config.boards]
    reasons = [
        (imitates, "imitation plays no games", _SELF_PLAY),
        (not imitates, "the algorithm is not imitation", "data imitation"),
        (pool.matchmaker, "there is a matchmaker", "pool.sampling pool.weights"),
        (pool.sampling != "nash", "pool.sampling is not nash", "pool.games"),
        (
            not pool.size and pool.weights and not pool.given,
            "all weights are fixed",
            "pool.sampling",
        ),
        (config.algorithm == "ppo", "the algorithm is ppo", "alphazero"),
        (config.algorithm == "alphazero", "the algorithm is alphazero", "ppo rollout.box_reward"),
        (config.network_class, "the network is a class of your own", "network"),
        (config.observation != "graph", "the observation is not graph", "network.cycles"),
        (config.observation == "flat", "the observation is flat", "network.width"),
        (not config.variant.classic, "pruning needs the classic rules", "rollout.prune"),
        (not any(small), "boards has no small one", "supervision.small_boards"),
        (len(config.shares) == 1, "there is only one board", "pool.main_board"),
        (not config.uses_solver, "the run has no solver", "solver.megabytes"),
        (config.best_response.rounds, "each round has its own decay", "optim.schedule"),
        (ours.reuse == 1, "alphazero.reuse is 1", "alphazero.replay"),
        (config.hard_examples.reuse == 1, "hard_examples.reuse is 1", "hard_examples.replay"),
    ]
    switches = [
        (config.supervision.weight, "supervision.weight", "supervision scripted_positions"),
        (config.supervision.weight, "supervision.weight", "hard_examples best_response"),
        (config.solver.cutoff_share, "solver.cutoff_share", "solver.cutoff_strings"),
        (config.scripted_positions.games, "scripted_positions.games", "scripted_positions"),
        (config.hard_examples.count, "hard_examples.count", "hard_examples"),
        (config.best_response.rounds, "best_response.rounds", "best_response"),
        (starts.share, "starts.share", "starts.earliest starts.latest starts.warmup"),
        (starts.share, "starts.share", "starts.safe_only"),
        (pool.share, "pool.share", "pool"),
        (pool.size, "pool.size", "pool.every"),
        (config.optim.muon_rate, "optim.muon_rate", "optim.weight_decay"),
    ]
    idle: dict[str, str] = {}
    for applies, why, names in reasons + [(not on, f"{key} is 0", x) for on, key, x in switches]:
        for key in _keys_in(names) if applies else ():
            if not why.startswith(f"{key} is 0"):
                idle.setdefault(key, why)
    return idle


def _keys_in(names: str) -> Iterator[str]:
    wanted = set(names.split())
    return (key for key in known_keys(TrainConfig) if wanted & {key, key.partition(".")[0]})


def learns_from(config: TrainConfig) -> str:
    """Say all that goes into a run, in a line."""
    if config.data:
        whose = " and ".join(config.imitation.players) or "every player"
        won = ", in games that they won" * config.imitation.winners_only
        start = f"; the weights of {config.init_from}" * bool(config.init_from)
        return f"imitation of {whose} in {', '.join(config.data)}{won}{start}; no self-play."
    algorithm = {"ppo": "PPO", "alphazero": "AlphaZero"}.get(config.algorithm, config.algorithm)
    others, starts, pool = list(config.shares)[1:], config.starts, config.pool
    beside = " and ".join(others) if len(others) < 4 else f"{len(others)} other boards"
    opponents = [*pool.players, *pool.given, *["its past selves"] * bool(pool.size)]
    box_reward = config.rollout.box_reward * (config.algorithm != "alphazero")
    solver = {
        "ends games": config.solver.cutoff_share,
        "labels positions": config.supervision.weight,
        "labels scripted games": config.scripted_positions.games,
        "labels hard examples": config.hard_examples.count,
        "finds a best response": config.best_response.rounds,
        "values the search's leaves": config.algorithm != "ppo" and config.alphazero.leaf_strings,
    }
    parts = [
        f"{algorithm} self-play on {config.variant}" + f", with {beside} beside it" * bool(others),
        config.init_from and f"the weights of {config.init_from}",
        pool.share
        and f"{pool.share:.0%} of games"
        + " on the other boards" * (not pool.main_board)
        + f" against {', '.join(opponents) or 'nobody'}"
        + " until the safe lines run out" * pool.opening_only
        + f", by {pool.matchmaker or f'{pool.sampling} sampling'}"
        * bool(pool.size or pool.matchmaker),
        f"late starts in {starts.share:.0%} of games, from "
        + ("random safe lines" if starts.safe_only else "a script's lines")
        if starts.share
        else "no late starts",
        starts.border_share and f"Swedish or Icelandic starts in {starts.border_share:.0%}",
        config.rollout.resign_share and "its own value, to end games that it is sure of",
        f"a reward of {box_reward:g} for each box" if box_reward else "no box reward",
        "pruning by a script" if config.rollout.prune else "no pruning",
        "the solver, which " + ", ".join(what for what, on in solver.items() if on)
        if config.uses_solver
        else "no solver",
    ]
    return "; ".join(part for part in parts if part) + "."
