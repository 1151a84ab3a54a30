"""Finding a run's algorithm. A config may name a user's class, but only its user may import it."""

from collections.abc import Callable
from typing import Any, get_args

from torch import nn

from doublecross.agents.sampling import Plays
from doublecross.core.errors import InputError, one_of
from doublecross.core.plugins import class_name, construct, find_class, needs_flag, without_module
from doublecross.train.algorithms.alphazero import AlphaZero
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.imitation import Imitation
from doublecross.train.algorithms.ppo import PPO
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig

CustomAlgorithm = Algorithm | Callable[..., Algorithm] | str  # an object, its class, or a name
ALGORITHMS: dict[str, Callable[..., Algorithm]] = {
    "ppo": PPO,
    "alphazero": AlphaZero,
    "imitation": Imitation,
}


def algorithm_name(given: CustomAlgorithm) -> str:
    """Return what a run records: one of our names, or `module.Class`."""
    kind = ALGORITHMS.get(given.strip().lower(), given) if isinstance(given, str) else given
    return next((name for name, ours in ALGORITHMS.items() if ours is kind), "") or class_name(kind)


def same_algorithm(one: str, other: str) -> bool:
    """Whether two recorded names are of one algorithm. A user's class may move between modules."""
    if one in ALGORITHMS or other in ALGORITHMS:
        return one == other
    return without_module(one) == without_module(other)


def find_algorithm(given: CustomAlgorithm | None, config: TrainConfig) -> tuple[Any, TrainConfig]:
    """Return the algorithm's class or object, and the config with its name noted."""
    if given is None:
        if config.algorithm not in ALGORITHMS or config.algorithm_arguments:
            raise needs_flag("algorithm", "This config", config.algorithm)
        given = config.algorithm
    name = algorithm_name(given)
    if isinstance(given, str):
        given = ALGORITHMS.get(name) or find_class(name)
    own = one_of("way to play", getattr(given, "plays", "best"), get_args(Plays))
    plays = config.plays or (None if own == "best" else own)
    return given, config.model_copy(update={"algorithm": name, "plays": plays})


def make_algorithm(
    kind: Any, config: TrainConfig, network: nn.Module, solvers: Solvers
) -> Algorithm:
    """Return an object as it is, and make one of a class."""
    made = kind
    if callable(kind) and not isinstance(kind, Algorithm):
        offers = {"config": config, "network": network, "solvers": solvers}
        with next(network.parameters()).device:  # for any tensors and networks that it makes
            made = construct(kind, config.algorithm_arguments, **offers)
    if not isinstance(made, Algorithm):
        raise InputError(f"{config.algorithm} must be a subclass of doublecross.train.Algorithm.")
    for method in ("targets", "loss")[bool(config.data) :]:
        if getattr(type(made), method) is getattr(Algorithm, method):
            raise InputError(f"{config.algorithm} needs a method {method}. See Algorithm.{method}.")
    return made
