"""The sections of the training config."""

import math
import os
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from doublecross.agents.names import runs_code, split_name
from doublecross.core.errors import InputError
from doublecross.core.settings import Section, plain_key

HELD_OUT = ("doublecross", "chainrule", "solver", "perfect")  # the bots that judge our players
_MAX_PLAYERS = 64

# As `evaluate` has them.
Measure = Literal["blunder_rate", "regret", "elo", "exploitability", "exploitability_boxes"]


def as_list(given: Any) -> Any:
    """One name or path may stand for a list of one."""
    listed = given if isinstance(given, list | tuple) else [given] if given else []
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in listed]


def _listed(given: Any) -> Any:
    names = [given] if isinstance(given, str) else given or []
    return [plain_key(str(name)) for name in names] if isinstance(names, list | tuple) else names


def _player_names(given: Any) -> Any:
    names = [given] if isinstance(given, str | os.PathLike) else given or []
    if not isinstance(names, list | tuple):
        return names
    for name in map(str, names):
        if runs_code(name):
            raise InputError(f"{name!r} would run code, which no config is allowed to do.")
    return [_plain_name(name) if isinstance(name, str | os.PathLike) else name for name in names]


def _plain_name(name: str | os.PathLike[str]) -> str:
    head, options = split_name(name)
    return str(name).strip() if options else head


Lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
_BRITISH = BeforeValidator(lambda word: str(word).lower().replace("ized", "ised"))
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Strings = Annotated[int, Field(ge=0, le=30)]
Players = Annotated[tuple[str, ...], BeforeValidator(_player_names), Field(max_length=_MAX_PLAYERS)]


class ShapesConfig(Section):
    """Generated shapes, as an entry of `boards`. They share its weight."""

    count: int = Field(8, ge=1, le=64)
    boxes: tuple[int, int] = (15, 50)
    seed: int = Field(0, ge=0)
    weight: float = Field(1, gt=0)


class RolloutConfig(Section):
    """How the games of self-play are played."""

    games: int = Field(512, ge=1)
    """How many games each rank plays at once."""
    collectors: int = Field(1, ge=1, le=256)
    """Into how many parts those games are divided. On Linux each part can have a core of its own.
    The run depends on this number, and not on the cores.
    """
    length: int = Field(6, ge=1)
    """How many decisions each game contributes to an update."""
    whole_games: bool = False
    """Whether each update plays its games from their start to their last line instead. An algorithm
    that needs their results or owners sets this.
    """
    prune: bool = False
    """Whether the network chooses only among the pruned moves. That needs the classic rules."""
    overlap: bool = True
    """Whether the next batch is played during the update, by weights that are one update old."""
    overlap_after: int = Field(60, ge=0)
    """How many updates come first. The weights change too fast at the start for old ones to do."""
    resign_share: Share = 0.8
    """The share of games that end once the network's value is beyond ±0.9, with its estimate as the
    result. The rest are played out, which keeps that value true. Games against the pool all are.
    """
    box_reward: Weight = 0.05
    """What a box counts for in PPO's advantages, beside 1 for a win and −1 for a loss."""


class StartsConfig(Section):
    """Where games begin. A game that begins in the middle has random safe lines drawn first."""

    share: Share = 0.97
    """The share of games that begin in the middle."""
    earliest: Share = 0.28
    """The smallest share of the lines that such a start has drawn."""
    latest: Share = 0.55
    """The largest share of the lines that such a start has drawn."""
    warmup_updates: int = Field(4000, ge=0)
    """A run begins with the later half of that range, and widens it over so many updates."""
    warmup: Share = 0.0
    """Above 0, it takes this share of the run instead, and at first no game begins empty."""
    safe_only: bool = True
    """Whether a start stops when the safe lines run out. Otherwise `greedy` plays on."""
    border_share: Share = 0.0
    """The share of games that have the Swedish or the Icelandic start's lines drawn first."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.earliest > self.latest:
            raise InputError("earliest must not be above latest.")
        return self

    def scaled(self, larger: float) -> Self:
        """Return the starts for a board with so many times the boxes.

        A game is decided in the last safe moves, which are a smaller share of a larger board's.
        """
        earliest = max(0, self.latest - (self.latest - self.earliest) / math.sqrt(larger))
        from_empty = (1 - self.share) / max(1, larger) if self.share else 1
        return self.model_copy(update={"earliest": earliest, "share": 1 - from_empty})


class PoolConfig(Section):
    """Opponents other than the learner itself."""

    share: Share = 0.0
    """The share of games that are played against the pool."""
    sampling: Annotated[Literal["prioritised", "uniform", "nash"], Lower, _BRITISH] = "prioritised"
    """How a game's opponent is drawn. `prioritised` goes by the square of the learner's losing rate
    against each. `uniform` is fictitious self-play. `nash` draws from the equilibrium of the pool's
    own table of scores, as PSRO does.
    """
    games: int = Field(200, ge=2, le=100_000)
    """With `nash`, how many games each pair of the pool plays for that table."""
    size: int = Field(8, ge=0, le=64)
    """How many past versions of the learner are kept. A full pool drops the one that is drawn
    least, or with `uniform` keeps an even sample of them all.
    """
    every: int = Field(50, ge=1)
    """How many updates pass before another past version is added."""
    players: Players = ()
    """Up to 64 named players to add to the pool, as a list or as a mapping to their `weights`."""
    weights: tuple[Weight, ...] = ()
    """A fixed weight for each of `players`, beside 1 for all the rest of the pool together."""
    opening_only: bool = False
    """Whether an opponent plays only while there are safe lines. The learner then takes its seat
    too, so that an opening against a weak player is judged by strong play.
    """
    main_board: bool = True
    """Whether the main board has games against the pool, as the other `boards` do."""
    allow_held_out: bool = False
    """Whether the pool may have `doublecross`, `chainrule`, `solver` and `perfect`."""

    def held_out(self, given: Sequence[str] = ()) -> list[str]:
        """Return the held-out bots among `players` and these, or refuse them if not allowed."""
        members = (x for name in given for x in name.removeprefix("mixture of ").split(" and "))
        found = [name for name in (*self.players, *members) if split_name(name)[0] in HELD_OUT]
        if found and not self.allow_held_out:
            raise InputError(
                f"{found[0]} is held out, so that a score against it stays a fair test. "
                "To train against it all the same, set pool.allow_held_out=true."
            )
        return found

    @model_validator(mode="before")
    @classmethod
    def _weighed(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and isinstance(players := fields.get("players"), dict):
            return fields | {"players": [*players], "weights": [*players.values()]}
        return fields

    @model_validator(mode="after")
    def _fair_and_used(self) -> Self:
        self.held_out()
        if self.weights and (len(self.weights) != len(self.players) or not any(self.weights)):
            raise InputError("Give a weight for each of players, and one that is above 0.")
        return self


class SolverConfig(Section):
    """The solver that ends games early and labels positions."""

    cutoff_share: Share = 0.0
    """The share of games that end as soon as they are small, with the exact result as the
    reward.
    """
    cutoff_strings: Strings = 12
    """Such a game ends when it has this many strings left."""
    megabytes: int = Field(256, ge=1, le=65_536)
    """The size of the solver's table, on each rank."""


class SupervisionConfig(Section):
    """The solver's exact answers, as targets for the network."""

    weight: Weight = 0.0
    """The weight of the supervised loss. At 0 there is no supervision of any kind."""
    strings: Strings = 14
    """The solver labels positions with up to this many strings."""
    margin: int = Field(7, ge=1, le=1024)
    """The labels tell final margins apart up to this many boxes. At 1 they say only who wins."""
    skip_test_set: bool = True
    """Whether the positions of the test set get no labels. A best response's rounds still teach
    every position in which the network errs.
    """
    small_boards: bool | None = None
    """Whether it labels every position of those `boards` that have up to 24 lines. By default it
    does beside a larger main board, if the rules are classic or its table holds them all.
    """


class ScriptedPositionsConfig(Section):
    """Small positions from games of random safe lines, which the solver labels."""

    games: int = Field(0, ge=0)
    """How many such games each rank plays for an update."""
    smallest: Strings = 8
    """The fewest strings in a position that is taken. The most is `supervision.strings`."""


class HardExamplesConfig(Section):
    """Larger positions that the network is unsure of. The solver says only who wins them."""

    count: int = Field(0, ge=0)
    """How many new ones each rank solves for an update."""
    largest: Strings = 19
    """The most strings in one. Each has more than `supervision.strings`."""
    reuse: float = Field(2, ge=1, le=1000)
    """How often each is learnt from, on average."""
    replay: int = Field(30_000, ge=0)
    """How many are kept."""


class BestResponseConfig(Section):
    """Positions that a best response can reach, on boards of up to 24 lines."""

    rounds: int = Field(0, ge=0, le=1000)
    """How many times the run works out the exact best response to its network. The learning rates
    fall to zero within each round.
    """
    rows: int = Field(3900, ge=1, le=1_000_000)
    """How many of the positions found are added to each update."""
    error_share: Share = 0.4
    """The share of those rows that are positions in which the network has erred."""


class OptimConfig(Section):
    """The optimisers: Muon for the hidden linear layers, and Adam for the rest."""

    minibatch: int = Field(360, ge=2)
    """The rows in one gradient step."""
    epochs: int = Field(1, ge=1, le=100)
    """How many passes are made over an update's batch."""
    learning_rate: float = Field(0.012, gt=0, le=1)
    """Adam's rate at the start."""
    muon_rate: Share = 0.045
    """Muon's rate at the start. At 0, Adam trains every layer."""
    weight_decay: Share = 0.06
    """Muon's weight decay."""
    max_gradient: float = Field(1.0, gt=0)
    """The norm at which the gradient is clipped."""
    average: Share = 0.15
    """What is evaluated and saved is a running average of the weights, over about this share of the
    updates so far. At 0 it is the latest weights. Training itself never uses the average.
    """
    schedule: Annotated[Literal["sqrt", "constant", "decay"], Lower] = "sqrt"
    """With `sqrt`, both rates are divided by √(1 + updates / 8). With `constant` they stay level.
    With `decay` they fall to zero over the run's second half, so it is weaker until then.
    """


class PPOConfig(Section):
    """The settings of `algorithm: ppo`."""

    clip: float = Field(0.3, gt=0, le=1)
    """How far the probability ratio may move from 1 before it is clipped."""
    gamma: Share = 1.0
    """The discount from one decision to the next. What the solver proves is not discounted."""
    gae_lambda: Share = 0.75
    """The λ of generalised advantage estimation."""
    exploration: Share = 0.08
    """The share of lines that are drawn at random at the start, and not from the policy. It fades
    toward 0.
    """
    advantage_filter: Share = 0.6
    """The share of decisions, those with the smallest advantages, that an update leaves out. It
    grows from 0 toward this.
    """
    entropy: Weight = 0.09
    """The weight of the entropy bonus at the start."""
    final_entropy: Weight = 0.005
    """The weight that it fades toward."""
    half_life: int = Field(120, ge=0)
    """After u updates, those three have gone u / (u + this) of their way. At 0 they go evenly over
    the run's length instead.
    """
    value_weight: Weight = 2.0
    """The weight of the value head's squared error."""
    margin_weight: Weight = 2.0
    """The weight of the margin head's squared error. The margin is a share of the boxes left."""


class AlphaZeroConfig(Section):
    """The settings of `algorithm: alphazero`."""

    visits: int = Field(8, ge=2, le=100_000)
    """The most visits that the search makes for one decision."""
    candidates: int = Field(8, ge=2, le=10_000)
    """How many lines the search starts with."""
    leaf_strings: Strings = 0
    """The solver values a leaf with up to this many strings. At 0 the search has no solver."""
    value_scale: float = Field(0.2, gt=0, le=1000)
    """How far the search may overrule the policy. A line's logit gains its value, times this, times
    50 plus the most visits to any line.
    """
    gae_lambda: Share = 0.8
    """The λ of the returns over the search's values."""
    policy_weight: Weight = 1.0
    """The weight of the cross-entropy with the search's policy."""
    value_weight: Weight = 1.5
    """The weight of the value head's squared error."""
    margin_weight: Weight = 1.5
    """The weight of the margin head's squared error."""
    reuse: float = Field(2, ge=1, le=1000)
    """How often each decision is learnt from, on average."""
    replay: int = Field(50_000, ge=0)
    """How many decisions each rank keeps."""


class ImitationConfig(Section):
    """The settings of `algorithm: imitation`."""

    players: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """Whose moves to copy, by their names in the records. By default, everyone's."""
    winners_only: bool = False
    """Whether to copy only the moves of each game's winner."""
    validation: float = Field(0.05, ge=0, lt=1)
    """The share of each file's games that is held out, for the curves under `validation/`."""
    rows: int = Field(2048, ge=1, le=1_000_000)
    """How many moves each rank draws for an update. Each counts as a step."""
    value_weight: Weight = 0.5
    """The weight of the value head's squared error from the game's result."""
    margin_weight: Weight = 0.5
    """The weight of the margin head's squared error."""


class ReportConfig(Section):
    """The periodic evaluation, which never affects training."""

    seconds: float = Field(30, gt=0)
    """The time between evaluations, or more if they would take over a tenth of the run."""
    steps: Annotated[int, Field(ge=1)] | None = None
    """Evaluate at every multiple of this many steps instead, so that the curves of several seeds
    line up. With this or `measures`, evaluations take as long as they need.
    """
    games: int = Field(100, ge=0, le=100_000)
    """The games against each opponent, and fewer beyond 5x5. At 0 there are no evaluations."""
    opponents: Players = ()
    """Named players to meet, in place of `random`, `greedy`, `doublecross` and `chainrule`. The
    curves of mistakes and habits come from the games against the first. A player that searches gets
    a fifth of the games, and a network plays from random openings.
    """
    measures: Annotated[tuple[Measure, ...], BeforeValidator(_listed)] = ()
    """Any of `blunder_rate`, `regret`, `elo`, `exploitability` and `exploitability_boxes`, measured
    as `evaluate` does. The last two need a board of up to 24 lines, and can take minutes on 3x3.
    """

    @model_validator(mode="after")
    def _measures_need_evaluations(self) -> Self:
        if self.measures and not self.games:
            raise InputError("measures are taken at evaluations, so games cannot be 0.")
        return self


class CheckpointsConfig(Section):
    """How the run is saved."""

    seconds: float = Field(30, ge=0)
    """The longest time between checkpoints."""
    keep: int = Field(40, ge=3, le=10_000)
    """How many checkpoints are kept."""
