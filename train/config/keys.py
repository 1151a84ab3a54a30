"""The training config as a whole."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from doublecross.agents.network.model import Shape
from doublecross.agents.sampling import Plays, Sampling, sampling_for
from doublecross.arena.walk import MAX_LINES
from doublecross.configs.base import Settings
from doublecross.core.checks import MEMORY
from doublecross.core.errors import InputError
from doublecross.core.plugins import CLASS_NAME
from doublecross.core.settings import check_keys
from doublecross.envs.board import make_board
from doublecross.envs.shapes import random_shapes
from doublecross.train.config.sections import (
    AlphaZeroConfig,
    BestResponseConfig,
    CheckpointsConfig,
    HardExamplesConfig,
    ImitationConfig,
    Lower,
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
    as_list,
)

VERSION = 3
ALGORITHMS = ("ppo", "alphazero", "imitation")
_MAX_BOARDS = 64


def _boards_of(entry: Any) -> Iterator[tuple[Any, Any]]:
    for name, weight in entry.items() if isinstance(entry, Mapping) else [(entry, None)]:
        if str(name).strip().lower() == "shapes":
            shapes = check_keys(ShapesConfig, weight or {}, "boards.shapes")
            for board in random_shapes(shapes.count, shapes.boxes, shapes.seed):
                yield board, shapes.weight / shapes.count
        else:  # a config's keys are read with _ for -
            yield name.replace("_", "-") if isinstance(name, str) else name, weight


Arguments = Annotated[dict[str, JsonValue], BeforeValidator(lambda given: given or {})]


class TrainConfig(Settings):
    """A whole run. It needs only `steps` or `minutes`.

    The defaults here are those of PPO alone on 5x5. `load_config` changes some of them to suit the
    board and its rules, `teacher`, the built-in algorithm, `init_from` and `best_response.rounds`.
    """

    version: int = VERSION
    """The version of the file's format. A file that says 1 or 2 gets that version's defaults."""
    teacher: Annotated[Literal["none", "solver"], Lower, BeforeValidator(lambda x: x or "none")] = (
        "none"
    )
    """With `solver`, the solver and pruning help. A key that tunes one of those parts, such as
    `supervision.strings`, is refused without it.
    """
    boards: dict[str, Annotated[float, Field(gt=0, le=1e6)]] = Field({}, max_length=_MAX_BOARDS)
    """Up to 64 boards to train on, as a list or as a mapping to their weights. The main board is
    `board` if that is given too, and otherwise the heaviest. An override of either key drops the
    other from the file. By default smaller boards stand beside `board`, and `[]` leaves them out.
    """
    algorithm: str = "ppo"
    """`ppo`, `alphazero`, `imitation`, or the name of the class that `--algorithm` gives."""
    algorithm_arguments: Arguments = Field({})
    """The arguments for an algorithm class of your own."""
    data: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """The files that `imitation` learns from: any records of games, or datasets."""
    plays: Annotated[Plays | None, Lower] = None
    """How the network plays in evaluations, and once it is loaded or exported: by its `best` logit,
    by `sampling` its policy, or by the best of its `q_values`. By default the algorithm says, and
    ours all say `best`.
    """
    steps: Annotated[int, Field(ge=1)] | None = None
    """End after this many lines have been drawn in training, on all ranks together. The lines of
    starts and of scripted positions do not count.
    """
    minutes: Annotated[float, Field(gt=0)] | None = None
    """End after this much time, leaving out start-up and compiling. A run ends at `steps` or
    `minutes`, whichever comes first, so set one to `null` to use the other alone.
    """
    device: Annotated[Literal["auto", "cpu", "cuda"], Lower] = "auto"
    """Where the network runs: `cpu`, `cuda`, or `auto`, which takes a GPU if there is one and the
    network is likely to train faster there.
    """
    threads: int = Field(0, ge=0, le=1024)
    """The threads for each rank. With 0, the ranks share up to 8 cores, and one more for each
    further collector.
    """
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
    optim: OptimConfig = OptimConfig()
    ppo: PPOConfig = PPOConfig()
    alphazero: AlphaZeroConfig = AlphaZeroConfig()
    imitation: ImitationConfig = ImitationConfig()
    report: ReportConfig = ReportConfig()
    checkpoints: CheckpointsConfig = CheckpointsConfig()

    @field_validator("algorithm")
    @classmethod
    def _ours_in_lower_case(cls, name: str) -> str:
        name = name.strip()
        if not (re.match(CLASS_NAME, name) or (name := name.lower()) in ALGORITHMS):
            raise InputError(f"give {', '.join(ALGORITHMS)} or a module.Class, not {name!r}.")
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
    def _small_enough_to_walk(self) -> Self:
        lines = max(make_board(name).line_count for name in self.shares)
        if self.best_response.rounds and lines > MAX_LINES:
            raise InputError(f"best_response needs boards of at most {MAX_LINES} lines.")
        return self

    @property
    def sampling(self) -> Sampling:
        return sampling_for(self.plays or "best", self.rollout.prune)

    @property
    def useful_cores(self) -> int:
        return 7 + self.rollout.collectors

    @property
    def uses_solver(self) -> bool:
        cuts_off = self.solver.cutoff_share and not self.rollout.whole_games
        return bool(cuts_off or self.supervision.weight or self.alphazero.leaf_strings)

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
        length = line_count if self.rollout.whole_games else self.rollout.length
        samples = self.rollout.games * length
        sample_bytes = 30 * line_count + 100
        scripted = self.scripted_positions.games * min(line_count, 30)
        hard = self.hard_examples
        weights = 4 * net.rounds * net.width**2 + 3 * net.hidden**2
        needs = {
            "rollout.games or rollout.length": samples * sample_bytes,
            "scripted_positions.games": scripted * sample_bytes,
            "optim.minibatch, network.width or network.rounds": (
                min(self.optim.minibatch, samples) * line_count * net.width * (net.rounds + 2) * 24
            ),
            "network.width, network.hidden or pool.size": weights * 4 * (8 + 3 * self.pool.size),
            "solver.megabytes": self.uses_solver * self.solver.megabytes << 20,
            "hard_examples.replay": bool(hard.count) * hard.replay * sample_bytes,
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
