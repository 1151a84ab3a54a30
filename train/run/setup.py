"""Getting a run ready: its config, ranks, network and algorithm. Nothing is written yet."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import load
from doublecross.agents.network.custom import Custom, listed
from doublecross.agents.player import Player
from doublecross.core.errors import DoublecrossError
from doublecross.core.plugins import blaming
from doublecross.core.ranks import Ranks, join_ranks
from doublecross.core.types import PathLike
from doublecross.envs.board import make_board
from doublecross.train.algorithms.table import ALGORITHMS, CustomAlgorithm, find_algorithm
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import ConfigSource, class_overrides, load_config
from doublecross.train.run.networks import initialise, make_network, our_network
from doublecross.train.run.process import pick_device, using_threads


@dataclass(frozen=True)
class Setup:
    """All that a run needs before its first update, once its arguments have been checked."""

    config: TrainConfig
    network: nn.Module
    algorithm: Any  # its class, or an object
    ranks: Ranks = Ranks()  # noqa: RUF009 (it is frozen)
    threads: int = 1
    custom_network: Custom | None = None  # as given, for any opponents' files
    path: Path = Path()
    resume: bool = False
    opponents: Sequence[Player] = ()  # for the pool, beside those that the config names

    def pool_players(self, board: str) -> list[Player]:
        """Load the pool's named players for one of the run's boards."""
        variant = make_board(board, **self.config.variant.rules)
        classes = listed(self.custom_network)
        named = (load(name, variant, network=classes) for name in self.config.pool.players)
        return [*named, *self.opponents]

    def blaming_the_algorithm(self) -> contextlib.AbstractContextManager[None]:
        """If the algorithm is a user's, turn what it raises into an error that says where."""
        if (name := self.config.algorithm) in ALGORITHMS:
            return contextlib.nullcontext()
        return blaming(f"The algorithm {name} failed", unless=(DoublecrossError, OSError))

    def in_miniature(self) -> "Setup":
        """A run of a few positions that uses the same kernels, and none of a user's code."""
        config = self.config
        algorithm = config.algorithm if config.algorithm in ALGORITHMS else "ppo"
        small = TrainConfig.model_validate(
            config.model_dump(include={"observation", "network", "alphazero"})
            | {"board": "2x2", "steps": 1, "algorithm": algorithm}
            | {"rollout": {"games": 2, "prune": config.rollout.prune}}
            | {
                "starts": {
                    "share": 1,
                    "earliest": 0.1,
                    "latest": 0.1,
                    "safe_only": config.starts.safe_only,
                }
            }
            | {"solver": {"megabytes": 1, "cutoff_share": float(config.solver.cutoff_share > 0)}}
            | {"supervision": {"weight": config.supervision.weight, "strings": 6}}
        )
        network = our_network(small).eval()
        kind = ALGORITHMS[algorithm]
        return replace(
            self, config=small, network=network, algorithm=kind, ranks=Ranks(), opponents=()
        )


@contextlib.contextmanager
def prepare(
    source: ConfigSource,
    out: PathLike,
    overrides: Iterable[str],
    resume: bool,
    network: Custom | None,
    algorithm: CustomAlgorithm | None,
) -> Iterator[Setup]:
    """Join the other ranks, and refuse whatever is wrong with the arguments of `train`."""
    with join_ranks() as ranks:
        overrides = [overrides] if isinstance(overrides, str) else overrides
        config = load_config(source, [*overrides, *class_overrides(network, algorithm)], ranks)
        config.check_memory()
        device = pick_device(config.device)
        with using_threads(config.threads, config.rollout.overlap) as threads:
            path = Path(out).expanduser()
            fresh = ranks.from_leader(lambda: not (resume and checkpoints(path)))
            kind, config = find_algorithm(algorithm, config)
            module, config = make_network(network, config)

            def first_weights() -> dict[str, Any]:
                if config.init_from and fresh:
                    initialise(module, config.init_from, config.variant)
                return module.state_dict()

            module.load_state_dict(ranks.from_leader(first_weights))
            torch.manual_seed(config.seed)  # for any networks of the algorithm's own
            yield Setup(
                config, module.eval().to(device), kind, ranks, threads, network, path, resume
            )
