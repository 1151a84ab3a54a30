"""The training config. `docs/training.md` explains each key."""

import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from doublecross.agents.network import Shape
from doublecross.configs.base import Settings, read_settings, validate
from doublecross.core.checks import MEMORY
from doublecross.core.errors import InputError, one_of
from doublecross.core.ranks import Ranks
from doublecross.core.settings import Count, Section, with_overrides
from doublecross.core.types import PathLike

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
SPARRING_BOTS = ("random", "careless", "greedy")
EXAM_BOTS = ("doublecross", "chainrule", "solver")
_PATHS = ("init_from",)


class RolloutConfig(Section):
    games: Count = Field(384, ge=1)
    length: Count = Field(8, ge=1)
    narrow: bool = True
    overlap: bool = True
    box_reward: Weight = 0.03


class StartsConfig(Section):
    share: Share = 0.92
    earliest: Share = 0.3
    latest: Share = 0.6
    warmup: Share = 0.3

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.earliest > self.latest:
            raise InputError("earliest must not be above latest.")
        return self


class SolverConfig(Section):
    cutoff_share: Share = 0.9
    cutoff_size: int = Field(10, ge=0, le=30)
    teacher_weight: Weight = 5.0
    teacher_size: int = Field(15, ge=0, le=30)
    teacher_margin: int = Field(1, ge=1, le=1024)
    megabytes: Count = Field(256, ge=1, le=65_536)


class DrillsConfig(Section):
    games: Count = Field(0, ge=0)
    smallest: int = Field(6, ge=0, le=30)


class PoolConfig(Section):
    share: Share = 0.0
    size: int = Field(8, ge=0, le=64)
    every: Count = Field(50, ge=1)
    bots: tuple[str, ...] = ()

    @field_validator("bots", mode="before")
    @classmethod
    def _sparring_only(cls, names: Any) -> Any:
        names = [names] if isinstance(names, str) else names or []
        if not isinstance(names, list | tuple):
            return names
        if exam := [name for name in names if str(name).lower() in EXAM_BOTS]:
            raise InputError(f"{exam[0]} is the exam. Train against {', '.join(SPARRING_BOTS)}.")
        return [one_of("bot", name, SPARRING_BOTS) for name in names]

    @model_validator(mode="after")
    def _used(self) -> Self:
        if self.bots and not self.share:
            raise InputError("bots are named, but share is 0. Set pool.share, for example to 0.2.")
        return self


class PPOConfig(Section):
    minibatch: Count = Field(256, ge=2)
    epochs: int = Field(1, ge=1, le=100)
    clip: float = Field(0.2, gt=0, le=1)
    gae_lambda: Share = 0.8
    entropy: Weight = 0.01
    final_entropy: Weight = 0.003
    value_weight: Weight = 1.5
    learning_rate: float = Field(5e-3, gt=0, le=1)
    muon_rate: Share = 0.01
    weight_decay: Share = 0.03
    max_gradient: float = Field(1.0, gt=0)


class ReportConfig(Section):
    seconds: float = Field(30, gt=0)
    games: Count = Field(100, ge=0, le=100_000)


class CheckpointsConfig(Section):
    seconds: float = Field(30, ge=0)
    keep: int = Field(40, ge=3, le=10_000)


class TrainConfig(Settings):
    """A whole run. It ends at `steps` or after `minutes`, whichever comes first."""

    steps: Annotated[Count, Field(ge=1)] | None = None
    minutes: Annotated[float, Field(gt=0)] | None = None
    device: Annotated[Literal["auto", "cpu", "cuda"], Lower] = "auto"
    threads: int = Field(0, ge=0, le=1024)
    init_from: str | None = None
    network: Shape = Shape()
    rollout: RolloutConfig = RolloutConfig()
    starts: StartsConfig = StartsConfig()
    solver: SolverConfig = SolverConfig()
    drills: DrillsConfig = DrillsConfig()
    pool: PoolConfig = PoolConfig()
    ppo: PPOConfig = PPOConfig()
    report: ReportConfig = ReportConfig()
    checkpoints: CheckpointsConfig = CheckpointsConfig()

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.steps is None and self.minutes is None:
            raise InputError("The run has no end. Set steps or minutes.")
        return self

    @field_validator("init_from", mode="before")
    @classmethod
    def _path_as_text(cls, source: Any) -> Any:
        return os.fspath(source) if isinstance(source, os.PathLike) else source

    def check_memory(self) -> None:
        """Refuse a run that cannot fit, and name the keys that cost the most."""
        line_count = self.variant.line_count
        net = self.network
        samples = self.rollout.games * self.rollout.length
        sample_bytes = 20 * line_count + 100
        weights = 4 * net.rounds * net.width**2 + 3 * net.hidden**2
        needs = {
            "rollout.games or rollout.length": samples * sample_bytes,
            "drills.games": self.drills.games * min(line_count, 30) * sample_bytes,
            "ppo.minibatch, network.width or network.rounds": (
                min(self.ppo.minibatch, samples) * line_count * net.width * (net.rounds + 2) * 24
            ),
            "network.width, network.hidden or pool.size": weights * 4 * (8 + 3 * self.pool.size),
            "solver.megabytes": self.solver.megabytes << 20,
        }
        needed = sum(needs.values())
        if needed > MEMORY:
            raise InputError(
                f"This run needs about {needed >> 30:,} GiB of memory, and the machine has "
                f"{MEMORY >> 30}. Lower {max(needs, key=needs.__getitem__)}."
            )


def load_config(
    source: PathLike | Mapping[str, Any] | TrainConfig,
    overrides: Iterable[str] = (),
    ranks: Ranks | None = None,
) -> TrainConfig:
    """Return the config in a file, a shipped name or a mapping, with `key=value` overrides.

    Among `ranks`, only the leader needs the file.
    """
    if isinstance(source, TrainConfig):
        source = source.model_dump()
    if isinstance(source, Mapping):
        return validate(TrainConfig, with_overrides(source, overrides, _PATHS), "the config")
    fields = (ranks or Ranks()).from_leader(lambda: read_settings(source, "train"))
    return validate(TrainConfig, with_overrides(fields, overrides, _PATHS), source)
