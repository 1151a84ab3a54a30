"""Getting a run ready: its config, ranks, network and algorithm. Nothing is written yet."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.mixture import Members, weighed
from doublecross.agents.names import as_player
from doublecross.agents.network.custom import Custom, listed
from doublecross.arena.entrants import enlist
from doublecross.core.errors import DoublecrossError, InputError
from doublecross.core.plugins import blaming, class_name, without_module
from doublecross.core.ranks import Ranks, join_ranks
from doublecross.core.types import PathLike
from doublecross.envs.board import make_board
from doublecross.train.algorithms.table import ALGORITHMS, CustomAlgorithm, find_algorithm
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import ConfigSource, class_overrides, load_config
from doublecross.train.run.networks import initialise, make_network, our_network
from doublecross.train.run.process import pick_device, using_threads
from doublecross.train.selfplay.pool import Matchmaker, Opponents


class Given(NamedTuple):
    """What only Python or a flag can give a run, since a config never runs code."""

    network: Custom | None = None
    algorithm: CustomAlgorithm | None = None
    opponents: Members = ()
    matchmaker: Matchmaker | None = None


@dataclass(frozen=True)
class Setup:
    """All that a run needs before its first update, once its arguments have been checked."""

    config: TrainConfig
    network: nn.Module
    algorithm: Any  # its class, or an object
    ranks: Ranks = Ranks()  # noqa: RUF009 (it is frozen)
    threads: int = 1
    path: Path = Path()
    resume: bool = False
    given: Given = Given()  # noqa: RUF009 (it is a tuple)

    def opponents_on(self, board: str) -> Opponents:
        """Load the pool's players for one of the run's boards."""
        variant, pool = make_board(board, **self.config.variant.rules), self.config.pool
        given, weights = weighed(self.given.opponents)
        if (weights < 0).any() or (len(weights) and not weights.any()):
            raise InputError("The opponents' weights must be 0 or more, with one that is above 0.")
        options = {"network": listed(self.given.network)}
        players = [as_player(who, variant, "flat", **options) for who in (*pool.players, *given)]
        fixed = list(pool.weights or [None] * len(pool.players))
        fixed += list(weights) if isinstance(self.given.opponents, Mapping) else [None] * len(given)
        return Opponents(players, fixed, self.given.matchmaker)

    def blaming_the_algorithm(self) -> contextlib.AbstractContextManager[None]:
        """If the algorithm is a user's, turn what it raises into an error that says where."""
        if (name := self.config.algorithm) in ALGORITHMS:
            return contextlib.nullcontext()
        return blaming(f"The algorithm {name} failed", unless=(DoublecrossError, OSError))

    def in_miniature(self) -> "Setup":
        """A run of a few positions that uses the same kernels, and none of a user's code."""
        config = self.config
        algorithm = config.algorithm if config.algorithm == "alphazero" else "ppo"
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
            self, config=small, network=network, algorithm=kind, ranks=Ranks(), given=Given()
        )


@contextlib.contextmanager
def prepare(
    source: ConfigSource,
    out: PathLike,
    overrides: Iterable[str],
    resume: bool,
    given: Given,
) -> Iterator[Setup]:
    """Join the other ranks, and refuse whatever is wrong with the arguments of `train`."""
    with join_ranks() as ranks:
        overrides = [overrides] if isinstance(overrides, str) else overrides
        network, algorithm, opponents, matchmaker = given
        if not isinstance(opponents, Sized):
            given = given._replace(opponents=weighed(opponents)[0])
        recorded = [*class_overrides(network, algorithm), *_pool_overrides(given)]
        config = load_config(source, [*overrides, *recorded], ranks)
        if (config.pool.given and not given.opponents) or (
            config.pool.matchmaker and not matchmaker
        ):
            raise InputError(
                "This run had opponents or a matchmaker from Python, and no file is allowed to run "
                "code. Give train the same opponents= and matchmaker= again."
            )
        config.check_memory()
        with using_threads(config.threads, config.rollout.overlap) as threads:
            path = Path(out).expanduser()
            fresh = ranks.from_leader(lambda: not (resume and checkpoints(path)))
            kind, config = find_algorithm(algorithm, config)
            module, config = make_network(network, config)
            device = pick_device(config.device, module)

            def first_weights() -> dict[str, Any]:
                if config.init_from and fresh:
                    initialise(module, config.init_from, config.variant)
                return module.state_dict()

            module.load_state_dict(ranks.from_leader(first_weights))
            torch.manual_seed(config.seed)  # for any networks of the algorithm's own
            yield Setup(config, module.eval().to(device), kind, ranks, threads, path, resume, given)


def _pool_overrides(given: Given) -> Iterator[str]:
    """The config records the names of a pool's players and matchmaker from Python."""
    if players := weighed(given.opponents)[0]:
        yield f"pool.given={json.dumps([name for name, _ in enlist(players)])}"
    if given.matchmaker is not None:
        if not callable(given.matchmaker):
            raise InputError("matchmaker is a function from the scores to the weights.")
        yield f"pool.matchmaker={without_module(class_name(given.matchmaker))}"
