"""Getting a run ready: its config, network, algorithm and opponents. Nothing is written yet."""

import contextlib
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.mixture import Members, weighed
from doublecross.agents.names import as_player
from doublecross.agents.network.custom import Custom, listed
from doublecross.agents.network.weights import latest_header
from doublecross.arena.entrants import enlist
from doublecross.core.errors import DoublecrossError, InputError
from doublecross.core.machine import cores
from doublecross.core.plugins import blaming, class_name, find_class, without_module
from doublecross.core.ranks import Ranks, join_ranks
from doublecross.core.settings import merged
from doublecross.envs.board import make_board
from doublecross.train.algorithms.table import BUILT_IN, CustomAlgorithm, find_algorithm
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import ConfigSource, read_source, resolve_config
from doublecross.train.run.networks import check_fit, initialise, make_network
from doublecross.train.run.process import is_faster_on_the_cpu, pick_device, using_threads
from doublecross.train.run.record import RunRecord
from doublecross.train.selfplay.pool import Matchmaker, Opponents


class Given(NamedTuple):
    """What only Python or a flag can give a run, since a config never runs code."""

    network: Custom | None = None
    algorithm: CustomAlgorithm | None = None
    opponents: Members = ()
    matchmaker: Matchmaker | None = None


def classes_of(config: TrainConfig) -> Given:
    """The classes that a config names, for a caller whose user has given them."""
    return Given(config.network_class, config.algorithm)


@dataclass(frozen=True)
class Setup:
    """All that a run needs before its first update, once its arguments have been checked."""

    config: TrainConfig
    network: nn.Module
    algorithm: Any  # its class, or an object
    given: Given = Given()  # noqa: RUF009 (it is a tuple)
    ranks: Ranks = Ranks()  # noqa: RUF009 (it is frozen)
    threads: int = 1

    @property
    def built_in(self) -> str | None:
        return getattr(self.algorithm, "built_in", None)

    def blaming_the_algorithm(self) -> contextlib.AbstractContextManager[None]:
        """If the algorithm is a user's, turn what it raises into an error that says where."""
        if (name := self.config.algorithm) in BUILT_IN:
            return contextlib.nullcontext()
        return blaming(f"The algorithm {name} failed", unless=(DoublecrossError, OSError))

    def in_miniature(self) -> "Setup":
        """A run of a few positions that uses the same kernels, and none of a user's code."""
        config = self.config
        algorithm = "alphazero" if self.built_in == "alphazero" else "ppo"
        starts = {"share": 1, "earliest": 0.1, "latest": 0.1, "safe_only": config.starts.safe_only}
        small = TrainConfig.model_validate(
            config.model_dump(include={"observation", "network", "alphazero"})
            | {"board": "2x2", "steps": 1, "algorithm": algorithm, "starts": starts}
            | {"rollout": {"games": 2, "prune": config.rollout.prune}}
            | {"solver": {"megabytes": 1, "cutoff_share": float(config.solver.cutoff_share > 0)}}
            | {"supervision": {"weight": config.supervision.weight, "strings": 6}}
        )
        return Setup(small, make_network(None, small).eval(), BUILT_IN[algorithm])


def load_opponents(config: TrainConfig, given: Given, board: str) -> Opponents:
    """Load the pool's players for one board. An object is made for one, so it gets the main one."""
    members, weights = weighed(given.opponents)
    if (weights < 0).any() or (len(weights) and not weights.any()):
        raise InputError("The opponents' weights must be 0 or more, with one that is above 0.")
    if board != config.board and not all(isinstance(x, str | os.PathLike) for x in members):
        return load_opponents(config, Given(given.network), board)
    if not config.pool.share:
        return Opponents()
    variant, pool = make_board(board, **config.variant.rules), config.pool
    options = {"network": listed(given.network)}
    players = [as_player(who, variant, "flat", **options) for who in (*pool.players, *members)]
    fixed = list(pool.weights or [None] * len(pool.players))
    fixed += list(weights) if isinstance(given.opponents, Mapping) else [None] * len(members)
    return Opponents(players, fixed, given.matchmaker)


def record_of(config: TrainConfig, given: Given) -> RunRecord:
    """Describe what would make this run now."""
    members = enlist(weighed(given.opponents)[0])
    names = [name for name, _ in members]
    config.pool.held_out(names)
    classes: list[Any] = [given.network] if config.network_class else []
    classes += [] if config.algorithm in BUILT_IN else [given.algorithm]
    code: list[Any] = [find_class(each) if isinstance(each, str) else each for each in classes]
    code += [who for _, who in members if not isinstance(who, str)]
    code += filter(None, [given.matchmaker])
    own = [each for each in code if not class_name(each).startswith("doublecross.")]
    players = load_opponents(config, given, config.board).players
    sources = {name: digest for player in players for name, digest in player.sources.items()}
    matchmaker = given.matchmaker and without_module(class_name(given.matchmaker))
    return RunRecord.of(config, own, sources, opponents=names, matchmaker=matchmaker)


@contextlib.contextmanager
def prepare(
    source: ConfigSource, out: Path, overrides: Iterable[str], resume: bool, given: Given
) -> Iterator[Setup]:
    """Join the other ranks, and refuse whatever is wrong with the arguments of `train`."""
    with join_ranks() as ranks:
        if not isinstance(given.opponents, Sized):
            given = given._replace(opponents=weighed(given.opponents)[0])
        config = _config_for(source, overrides, given, ranks)
        config.check_memory()
        with using_threads(config.threads or cores(config.useful_cores)) as threads:
            algorithm = find_algorithm(given.algorithm, config)
            check_fit(network := make_network(given.network, config), config)

            def first_weights() -> dict[str, Any]:
                if not (resume and checkpoints(out)):
                    _warn_unless_repeatable(source)
                    initialise(network, config)
                return network.state_dict()

            network.load_state_dict(ranks.from_leader(first_weights))
            if not is_faster_on_the_cpu(network.eval()):  # the games keep most of the cores
                torch.set_num_threads(max(1, threads // 4))
            network.to(pick_device(config.device, network, config.optim.minibatch))
            torch.manual_seed(config.seed)  # for any networks of the algorithm's own
            yield Setup(config, network, algorithm, given, ranks, threads)


def _config_for(
    source: ConfigSource, overrides: Iterable[str], given: Given, ranks: Ranks
) -> TrainConfig:
    if given.matchmaker is not None and not callable(given.matchmaker):
        raise InputError("matchmaker is a function from the scores to the weights.")
    own, name = read_source(source, ranks)
    # To give opponents is to ask for games against them: half, unless the config says how many.
    if asked := bool(given.opponents or given.matchmaker):
        own = merged({"pool": {"share": 0.5}}, own)
    config = resolve_config(own, name, overrides, ranks, given.network, given.algorithm)
    if asked and not config.pool.share:
        raise InputError("There are opponents, but pool.share is 0. Set it, such as to 0.5.")
    if given.matchmaker and (config.pool.weights or config.pool.sampling != "prioritised"):
        raise InputError("pool.sampling and pool.weights have no effect beside a matchmaker.")
    return config


def _warn_unless_repeatable(source: ConfigSource) -> None:
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else Path()
    run = path.parent if path.name == "config.yaml" else path
    if path != Path() and (checkpoints(run) or path.suffix.lower() == ".safetensors"):
        with contextlib.suppress(InputError):
            if why := (latest_header(run).card or {}).get("not_repeatable"):
                warnings.warn(f"This will not repeat the run of {source}. {why}", stacklevel=1)
