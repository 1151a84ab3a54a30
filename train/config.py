"""The training config as a whole, and how a file and its overrides make one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from doublecross.agents.network import Shape
from doublecross.arena.walk import MAX_LINES
from doublecross.configs.base import Settings, read_settings, validate
from doublecross.core.checks import MEMORY
from doublecross.core.errors import InputError
from doublecross.core.plugins import CLASS_NAME
from doublecross.core.ranks import Ranks
from doublecross.core.settings import Count, check_keys, typed, with_overrides
from doublecross.core.types import PathLike
from doublecross.envs.board import make_board
from doublecross.envs.shapes import random_shapes
from doublecross.train.finetune import GENTLE, architecture_of
from doublecross.train.migrations import (
    add_old_attributes,
    given_fields,
    refuse_both_spellings,
    with_alphazeros_own_keys,
    with_current_keys,
)
from doublecross.train.sections import (
    AlphaZeroConfig,
    BestResponseConfig,
    CheckpointsConfig,
    ExploiterConfig,
    HardExamplesConfig,
    OptimConfig,
    PoolConfig,
    PPOConfig,
    ReportConfig,
    RolloutConfig,
    ScriptedPositionsConfig,
    ShapesConfig,
    SolverConfig,
    StartsConfig,
    SupervisionConfig,
)

Lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
BUILT_IN = ("ppo", "alphazero")
_PATHS = ("init_from",)
_MAX_BOARDS = 64


def _arguments(given: Any) -> Any:
    return typed(given or {})


def _boards_of(entry: Any) -> Iterator[tuple[Any, Any]]:
    for name, weight in entry.items() if isinstance(entry, Mapping) else [(entry, None)]:
        if str(name).strip().lower() == "shapes":
            shapes = check_keys(ShapesConfig, weight or {}, "boards.shapes")
            for board in random_shapes(shapes.count, shapes.boxes, shapes.seed):
                yield board, shapes.weight / shapes.count
        else:  # a config's keys are read with _ for -
            yield name.replace("_", "-") if isinstance(name, str) else name, weight


Arguments = Annotated[dict[str, JsonValue], BeforeValidator(_arguments)]


class TrainConfig(Settings):
    """A whole run. It ends at `steps` or after `minutes`, whichever comes first."""

    boards: dict[str, Annotated[float, Field(gt=0, le=1e6)]] = Field({}, max_length=_MAX_BOARDS)
    """Up to 64 boards to train on, as a list or as a mapping to their weights. The main board is
    `board` if that is given too, and otherwise the heaviest. An override of either key drops the
    other from the file.
    """
    algorithm: str = "ppo"
    """`ppo`, `alphazero`, or the name of the class that `--algorithm` gives."""
    algorithm_arguments: Arguments = Field({})
    """The arguments for an algorithm class of your own."""
    steps: Annotated[Count, Field(ge=1)] | None = None
    """End after this many lines have been drawn in training, on all ranks together. The lines of
    starts and of scripted positions do not count.
    """
    minutes: Annotated[float, Field(gt=0)] | None = None
    """End after this much time, leaving out start-up and compiling. A run ends at `steps` or
    `minutes`, whichever comes first, so set one to `null` to use the other alone.
    """
    device: Annotated[Literal["auto", "cpu", "cuda"], Lower] = "auto"
    """Where the network runs: `auto`, `cpu` or `cuda`."""
    threads: int = Field(0, ge=0, le=1024)
    """The threads for each rank. With 0, the ranks share up to 8 cores."""
    init_from: str | None = None
    """A run, a checkpoint or a tier whose weights the run starts from."""
    observation: Annotated[Literal["graph", "flat", "planes"], Lower] = "graph"
    """What the network sees: `graph`, `flat` or `planes`."""
    network: Shape = Shape()
    network_class: str | None = Field(None, pattern=CLASS_NAME)
    """The name of the class that `--network` gives."""
    network_arguments: Arguments = Field({})
    """The arguments for a network class of your own."""
    rollout: RolloutConfig = RolloutConfig()
    starts: StartsConfig = StartsConfig()
    pool: PoolConfig = PoolConfig()
    solver: SolverConfig = SolverConfig()
    supervision: SupervisionConfig = SupervisionConfig()
    scripted_positions: ScriptedPositionsConfig = ScriptedPositionsConfig()
    hard_examples: HardExamplesConfig = HardExamplesConfig()
    best_response: BestResponseConfig = BestResponseConfig()
    exploiter: ExploiterConfig = ExploiterConfig()
    optim: OptimConfig = OptimConfig()
    ppo: PPOConfig = PPOConfig()
    alphazero: AlphaZeroConfig = AlphaZeroConfig()
    report: ReportConfig = ReportConfig()
    checkpoints: CheckpointsConfig = CheckpointsConfig()

    @model_validator(mode="before")
    @classmethod
    def _old_keys(cls, fields: Any) -> Any:
        known = isinstance(fields, Mapping)
        return with_alphazeros_own_keys(with_current_keys(fields)) if known else fields

    @model_validator(mode="after")
    def _old_attributes(self) -> Self:
        add_old_attributes(self)
        return self

    @field_validator("algorithm")
    @classmethod
    def _ours_or_a_class(cls, name: str) -> str:
        if (name := name.strip()).lower() in BUILT_IN:
            return name.lower()
        if not re.match(CLASS_NAME, name):
            raise InputError(f"Give 'ppo' or 'alphazero', or your own module.Class, not {name!r}.")
        return name

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.steps is None and self.minutes is None:
            raise InputError("The run has no end. Set steps or minutes.")
        return self

    @field_validator("boards", mode="before")
    @classmethod
    def _weighed(cls, boards: Any) -> Any:
        """Take a mapping of names to weights, or a list of names or of such pairs."""
        weights = {}
        for entry in boards if isinstance(boards, list | tuple) else [boards or {}]:
            for name, weight in _boards_of(entry):
                if (name := make_board(name).name) in weights:
                    raise InputError(f"{name} is listed twice. Give it a weight instead.")
                weights[name] = 1 if weight is None else weight
        return weights

    @model_validator(mode="after")
    def _main_board(self) -> Self:
        """Among `boards`, `board` is the main one: the heaviest, unless it is given."""
        for name in self.boards:
            _ = self.model_copy(update={"board": name}).variant
        if self.boards and "board" not in self.model_fields_set:
            vars(self)["board"] = max(self.boards, key=self.boards.__getitem__)
        if self.boards and self.board not in self.boards:
            raise InputError(f"board is {self.board}, which is not among boards. Leave it out.")
        return self

    @model_validator(mode="after")
    def _exploiters_can_work(self) -> Self:
        walks, searches = self.best_response.rounds, self.exploiter.games
        if (walks or searches) and not self.supervision.weight:
            section = "best_response" if walks else "exploiter"
            raise InputError(f"{section} adds to the supervision, whose weight is 0.")
        if walks and max(make_board(x).line_count for x in self.shares) > MAX_LINES:
            raise InputError(
                f"best_response needs boards of at most {MAX_LINES} lines. "
                "On a larger one, set exploiter.games instead."
            )
        if searches and self.exploiter.strings <= self.supervision.strings + 1:
            raise InputError("exploiter.strings must be at least 2 more than supervision.strings.")
        return self

    @property
    def shares(self) -> dict[str, float]:
        """Each board's share of the games, the main board first."""
        weights = {self.board: 1.0} | dict(sorted(self.boards.items()))
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}

    @field_validator("init_from", mode="before")
    @classmethod
    def _path_as_text(cls, source: Any) -> Any:
        return os.fspath(source) if isinstance(source, os.PathLike) else source

    def memory_needs(self) -> dict[str, int]:
        """About how many bytes the run takes, by the keys that they depend on."""
        line_count = max(make_board(name).line_count for name in self.shares)
        net = self.network
        samples = self.rollout.games * self.rollout.length
        sample_bytes = 30 * line_count + 100
        scripted = self.scripted_positions.games * min(line_count, 30)
        hard, exploiter = self.hard_examples, self.exploiter
        weights = 4 * net.rounds * net.width**2 + 3 * net.hidden**2
        needs = {
            "rollout.games or rollout.length": samples * sample_bytes,
            "scripted_positions.games": scripted * sample_bytes,
            "optim.minibatch, network.width or network.rounds": (
                min(self.optim.minibatch, samples) * line_count * net.width * (net.rounds + 2) * 24
            ),
            "network.width, network.hidden or pool.size": weights * 4 * (8 + 3 * self.pool.size),
            "solver.megabytes": self.solver.megabytes << 20,
            "hard_examples.replay": bool(hard.count) * hard.replay * sample_bytes,
            "exploiter.games or exploiter.replay": (
                exploiter.games * line_count**2 + bool(exploiter.games) * exploiter.replay
            )
            * sample_bytes,
        }
        if self.algorithm == "alphazero":
            rows = self.rollout.games * self.alphazero.visits + self.alphazero.replay
            needs["alphazero.visits or alphazero.replay"] = rows * sample_bytes
        return needs

    def check_memory(self) -> None:
        """Refuse a run that cannot fit, and name the keys that cost the most."""
        needs = self.memory_needs()
        needed = sum(needs.values())
        if needed > MEMORY:
            raise InputError(
                f"This run needs about {needed >> 30:,} GiB of memory, and the machine has "
                f"{MEMORY >> 30}. Lower {max(needs, key=needs.__getitem__)}."
            )


Source = PathLike | Mapping[str, Any] | TrainConfig


def load_config(
    source: Source,
    overrides: Iterable[str] = (),
    ranks: Ranks | None = None,
) -> TrainConfig:
    """Return a training config, with every key checked.

    Args:
        source: A YAML file, a shipped config's name, a run's folder, a dict or a `TrainConfig`.
        overrides: Changes to it, like `"ppo.clip=0.1"`.
        ranks: The processes that share a run. Only their leader needs the file.

    Raises:
        InputError: Some keys or values are wrong. The message has a line for each.
    """
    ranks = ranks or Ranks()
    if isinstance(source, TrainConfig):
        source = given_fields(source)
    if isinstance(source, Mapping):
        fields, name = source, "the config"
    else:
        fields, name = ranks.from_leader(partial(_read, source)), str(source)
    overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    fields = _without_moot(with_current_keys(fields), with_overrides({}, overrides, _PATHS))
    for override in overrides:
        fields = with_current_keys(with_overrides(fields, [override], _PATHS))
    config = validate(TrainConfig, fields, name)
    if not config.init_from:
        return config
    defaults = ranks.from_leader(partial(_fine_tuning, config))
    given = given_fields(config)
    sections = [key for key, values in defaults.items() if isinstance(values, dict)]
    merged = {key: defaults[key] | given.get(key, {}) for key in sections}
    return validate(TrainConfig, defaults | given | merged, name)


def _read(source: PathLike) -> dict[str, Any]:
    stored = Path(source).expanduser() / "config.yaml"
    fields = read_settings(stored if stored.is_file() else source, "train")
    refuse_both_spellings(fields, source)
    return fields


def _without_moot(fields: Mapping[str, Any], overridden: Mapping[str, Any]) -> dict[str, Any]:
    """Drop a file's boards if others are asked for, and what suits only untrained weights."""
    kept = dict(fields)
    if "board" in overridden or "boards" in overridden:
        kept.pop("boards", None)
    if overridden.get("boards"):
        kept.pop("board", None)
    if overridden.get("init_from") and not kept.get("init_from"):
        kept.pop("network", None)
        for key, keys in GENTLE.items():
            if isinstance(section := kept.get(key), Mapping):
                kept[key] = {name: value for name, value in section.items() if name not in keys}
    return kept


def _fine_tuning(config: TrainConfig) -> dict[str, Any]:
    """The defaults of a run that starts from trained weights."""
    # A stored config spells out its network, and resumes whatever has become of those weights.
    spelt_out = config.network.model_fields_set >= {"width", "rounds", "hidden"}
    return GENTLE | ({} if spelt_out else architecture_of(str(config.init_from), config.variant))
