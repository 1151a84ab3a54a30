"""What a run learns from, in words. Its checkpoints carry this, and pass it on to its tiers."""

from operator import attrgetter
from typing import Any

from doublecross.train.config.idle import idle_keys
from doublecross.train.config.keys import TrainConfig
from doublecross.train.run.record import RunRecord

_SOLVER = {
    "solver.cutoff_share": "ends games",
    "supervision.weight": "labels positions",
    "scripted_positions.games": "labels scripted games",
    "hard_examples.count": "labels hard examples",
    "best_response.rounds": "finds a best response",
    "alphazero.leaf_strings": "values the search's leaves",
}


def card_for(config: TrainConfig, algorithm: str | None, record: RunRecord) -> dict[str, Any]:
    """`algorithm` is the built-in one that the run's is."""
    parts = _imitation(config) if config.data else _self_play(config, algorithm, record)
    turns = record.turns()
    card = {
        "learns_from": "; ".join(part for part in (*parts, *turns) if part) + ".",
        "trained_against": config.pool.held_out(record.opponents),
        "not_repeatable": turns and f"It was {turns[0]}.",
    }
    return {key: value for key, value in card.items() if value}


def _imitation(config: TrainConfig) -> list[Any]:
    whose = " and ".join(config.imitation.players) or "every player"
    won = ", in games that they won" if config.imitation.winners_only else ""
    start = config.init_from and f"the weights of {config.init_from}"
    return [f"imitation of {whose} in {', '.join(config.data)}{won}", start, "no self-play"]


def _self_play(config: TrainConfig, algorithm: str | None, record: RunRecord) -> list[Any]:
    idle = idle_keys(config, algorithm)

    def used(key: str) -> Any:
        return key not in idle and attrgetter(key)(config)

    name = {"ppo": "PPO", "alphazero": "AlphaZero"}.get(config.algorithm, config.algorithm)
    others, starts = list(config.shares)[1:], config.starts
    beside = " and ".join(others) if len(others) < 4 else f"{len(others)} other boards"
    lines = "random safe lines" if starts.safe_only else "a script's lines"
    late = starts.share and f"late starts in {starts.share:.0%} of games, from {lines}"
    explores = algorithm == "ppo" and config.ppo.exploration
    filters = algorithm == "ppo" and config.ppo.advantage_filter
    box_reward = used("rollout.box_reward")
    solver = ", ".join(what for key, what in _SOLVER.items() if used(key))
    return [
        f"{name} self-play on {config.variant}" + (f", with {beside} beside it" if others else ""),
        config.init_from and f"the weights of {config.init_from}",
        config.pool.share and _pool(config, record),
        late or "no late starts",
        starts.border_share and f"Swedish or Icelandic starts in {starts.border_share:.0%}",
        explores and f"random lines in {explores:.0%} of its first decisions",
        filters and f"a filter that drops up to {filters:.0%} of decisions, by their advantages",
        config.rollout.whole_games and "whole games",
        used("rollout.resign_share") and "its own value, to end games that it is sure of",
        f"a reward of {box_reward:g} for each box" if box_reward else "no box reward",
        "pruning by a script" if config.rollout.prune else "no pruning",
        f"the solver, which {solver}" if solver else "no solver",
    ]


def _pool(config: TrainConfig, record: RunRecord) -> str:
    pool = config.pool
    opponents = [*pool.players, *record.opponents, *(["its past selves"] if pool.size else [])]
    text = f"{pool.share:.0%} of games" + ("" if pool.main_board else " on the other boards")
    text += f" against {', '.join(opponents) or 'nobody'}"
    if pool.opening_only:
        text += " until the safe lines run out"
    if pool.size or record.matchmaker:
        text += f", by {record.matchmaker or f'{pool.sampling} sampling'}"
    return text
